// The kernels that find what lies in voxels before their photons are made.
//
// A voxel that holds no face is located once. Any other is cut into parts, each located once, so
// that only the photons in a part with a face need a walk, and a short one. The parts also
// tell whether random points find the medium often enough; if not, see thin_voxels.hpp.
#pragma once

#include <Kokkos_Core.hpp>

#include "backends/maps/make/voxel_source.hpp"
#include "backends/maps/start_region.hpp"
#include "geometry/navigation/locate/location.hpp"

namespace aktis {

/// A voxel or a part of one. If light was found in it, that was at the anchor.
struct SurveyedBox {
  Location anchor;
  VoxelLocation::Kind kind;
  bool lit;
  std::uint32_t halved = none;  ///< of a part that is cut into eighths, its place among those
};

/// What all these kernels know.
struct Survey {
  static constexpr std::uint32_t least_probes = 256;  ///< in a voxel

  GeometryView geometry;
  VoxelGrid grid;
  StartView start;
  std::uint32_t cuts;  ///< parts along each edge of a voxel; a power of 2
  bool halves;         ///< parts with a face are cut once more

  AKTIS_FUNCTION std::uint32_t parts() const { return cuts * cuts * cuts; }

  /// The random points that look for the medium in each part.
  AKTIS_FUNCTION std::uint32_t probes() const { return max(least_probes / parts(), 1U); }
  /// If this many of a voxel's probes find the medium, it fills about 0.3% of the voxel or more.
  AKTIS_FUNCTION std::uint32_t enough_finds() const { return max(parts() * probes() / 320, 4U); }

  AKTIS_FUNCTION VoxelBox part(std::uint32_t voxel, std::uint32_t number) const {
    return piece(box_of(grid, voxel), cuts, number);
  }

  AKTIS_FUNCTION static VoxelBox piece(const VoxelBox& box, std::uint32_t edge,
                                       std::uint32_t number) {
    const VoxelGrid cut{box.corner, box.corner + box.size, {edge, edge, edge}};
    return {cut.corner(number), cut.voxel_size()};
  }

  AKTIS_FUNCTION SurveyedBox look(const Location& from, const VoxelBox& box) const {
    const Vec3d centre = fma(0.5, box.size, box.corner);
    const Location at = locate_from(geometry, from, centre, generic_direction());
    const bool lit = start.holds(at);
    if (!box_is_clear(geometry, at.volume, centre, cast<float>(0.5 * box.size))) {
      return {at, VoxelLocation::Kind::mixed, lit};
    }
    return {at, lit ? VoxelLocation::Kind::clear : VoxelLocation::Kind::dark, lit};
  }
};

struct SurveyVoxels {
  Survey survey;
  Location anchor;
  std::uint32_t first;
  SurveyedBox* voxels;

  AKTIS_FUNCTION void operator()(std::uint32_t i) const {
    voxels[i] = survey.look(anchor, box_of(survey.grid, first + i));
  }
};

/// What the parts of a mixed voxel hold.
struct PartCounts {
  std::uint32_t finds;     ///< probes in the medium; those beyond `enough_finds` may be left out
  std::uint32_t has_face;  ///< 1 if any part may have one
};

struct SurveyParts {
  Survey survey;
  std::uint32_t first;
  const SurveyedBox* voxels;
  const std::uint32_t* mixed;  ///< counted from `first`
  SurveyedBox* parts;
  PartCounts* counts;                    ///< for each mixed voxel
  std::uint32_t *halved, *count_halved;  ///< the parts to be cut once more, in any order

  AKTIS_FUNCTION void operator()(std::uint32_t i) const {
    const std::uint32_t slot = i / survey.parts(), number = i % survey.parts();
    const VoxelBox own = survey.part(first + mixed[slot], number);
    SurveyedBox part = survey.look(voxels[mixed[slot]].anchor, own);
    const bool has_face = part.kind == VoxelLocation::Kind::mixed;
    const std::uint32_t probes = has_face ? survey.probes() : 0;
    std::uint32_t finds = part.kind == VoxelLocation::Kind::clear ? survey.probes() : 0;
    AKTIS_NO_UNROLL
    for (std::uint32_t probe = 0; probe < probes && finds < survey.enough_finds(); ++probe) {
      const Uniforms u = draw_uniforms(0, {number, 0}, 0, probe);
      const Location at = move_towards(survey.geometry, part.anchor, own.point(u));
      if (!survey.start.holds(at)) continue;
      ++finds;
      if (!part.lit) part = {at, VoxelLocation::Kind::mixed, true};
    }
    if (survey.halves && has_face) {
      part.halved = Kokkos::atomic_fetch_add(count_halved, 1U);
      halved[part.halved] = i;
    }
    parts[i] = part;
    if (finds > 0) Kokkos::atomic_fetch_add(&counts[slot].finds, finds);
    if (has_face) Kokkos::atomic_fetch_or(&counts[slot].has_face, 1U);
  }
};

struct SurveyEighths {
  SurveyParts done;
  VoxelLocation* eighths;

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
