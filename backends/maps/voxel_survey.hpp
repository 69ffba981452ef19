// The kernels that find what lies in voxels before their photons are made.
//
// A voxel that holds no face is located once. Any other is cut into parts, each located once, so
// that only the photons in a part with a face need a walk, and a short one.
#pragma once

#include <Kokkos_Core.hpp>

#include "backends/maps/voxel_light.hpp"
#include "geometry/navigation/whereabouts.hpp"

namespace aktis {

/// A voxel or a part of one. If light was found in it, that was at the anchor.
struct SurveyedBox {
  Whereabouts anchor;
  Site::Kind kind;
  bool lit;
  std::uint32_t halved = none;  ///< of a part that is cut into eighths, its place among those
};

/// What all these kernels know.
struct Survey {
  static constexpr std::uint32_t probes = 256;  ///< look for the medium in a voxel, at least

  GeometryView geometry;
  VoxelGrid grid;
  std::uint32_t medium;   ///< none for any
  std::uint32_t outside;  ///< the volume around a world that was given, or none
  std::uint32_t cuts;     ///< parts along each edge of a voxel; a power of 2
  bool halves;            ///< parts with a face are cut once more

  AKTIS_FUNCTION std::uint32_t parts() const { return cuts * cuts * cuts; }

  AKTIS_FUNCTION VoxelBox part(std::uint32_t voxel, std::uint32_t number) const {
    return piece(box_of(grid, voxel), cuts, number);
  }

  AKTIS_FUNCTION static VoxelBox piece(const VoxelBox& box, std::uint32_t edge,
                                       std::uint32_t number) {
    const VoxelGrid cut{box.corner, box.corner + box.size, {edge, edge, edge}};
    return {cut.corner(number), cut.voxel_size()};
  }

  AKTIS_FUNCTION bool accepts(const Whereabouts& at) const {
    return at.volume != outside && (medium == none || at.medium == medium);
  }

  AKTIS_FUNCTION SurveyedBox look(const Whereabouts& from, const VoxelBox& box) const {
    const Vec3d centre = fma(0.5, box.size, box.corner);
    const Whereabouts at = find_whereabouts(geometry, from, centre, any_heading());
    const bool lit = accepts(at);
    if (!holds_no_face(geometry, at.volume, centre, cast<float>(0.5 * box.size))) {
      return {at, Site::Kind::mixed, lit};
    }
    return {at, lit ? Site::Kind::clear : Site::Kind::dark, lit};
  }
};

struct SurveyVoxels {
  Survey survey;
  Whereabouts anchor;
  std::uint32_t first;
  SurveyedBox* voxels;

  AKTIS_FUNCTION void operator()(std::uint32_t i) const {
    voxels[i] = survey.look(anchor, box_of(survey.grid, first + i));
  }
};

struct SurveyParts {
  Survey survey;
  std::uint32_t first;
  const SurveyedBox* voxels;
  const std::uint32_t* mixed;  ///< counted from `first`
  SurveyedBox* parts;
  std::uint32_t* lit;                    ///< for each mixed voxel, whether any part is
  std::uint32_t *halved, *count_halved;  ///< the parts to be cut once more, in any order

  AKTIS_FUNCTION void operator()(std::uint32_t i) const {
    const std::uint32_t slot = i / survey.parts(), number = i % survey.parts();
    const VoxelBox own = survey.part(first + mixed[slot], number);
    SurveyedBox part = survey.look(voxels[mixed[slot]].anchor, own);
    const std::uint32_t probes =
        part.kind == Site::Kind::mixed ? max(Survey::probes / survey.parts(), 1U) : 0;
    AKTIS_NO_UNROLL
    for (std::uint32_t probe = 0; probe < probes && !part.lit; ++probe) {
      const Uniforms u = draw_uniforms(0, {number, 0}, 0, probe);
      const Whereabouts at = go_towards(survey.geometry, part.anchor, own.point(u));
      if (survey.accepts(at)) part = {at, Site::Kind::mixed, true};
    }
    if (survey.halves && part.kind == Site::Kind::mixed) {
      part.halved = Kokkos::atomic_fetch_add(count_halved, 1U);
      halved[part.halved] = i;
    }
    parts[i] = part;
    if (part.lit) Kokkos::atomic_fetch_or(&lit[slot], 1U);
  }
};

struct SurveyEighths {
  SurveyParts done;
  Site* eighths;

  AKTIS_FUNCTION void operator()(std::uint32_t i) const {
    const Survey& survey = done.survey;
    const std::uint32_t part = done.halved[i / 8];
    const VoxelBox box =
        survey.part(done.first + done.mixed[part / survey.parts()], part % survey.parts());
    const SurveyedBox eighth = survey.look(done.parts[part].anchor, Survey::piece(box, 2, i % 8));
    eighths[i] = {eighth.kind, eighth.anchor.volume, eighth.anchor.medium};
  }
};

}  // namespace aktis
