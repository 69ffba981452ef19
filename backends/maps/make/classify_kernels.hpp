// The kernels that classify voxels before their photons are made.
//
// A voxel that holds no face is located once. Any other is divided into sub-voxels, each of which
// is located once. Only the photons in a sub-voxel with a face then need the navigator, and only
// for a short distance. The sub-voxels also tell whether random points find the medium often
// enough; if they do not, thin_voxels.hpp takes over.
#pragma once

#include <Kokkos_Core.hpp>

#include "backends/maps/make/voxel_source.hpp"
#include "backends/maps/start_region.hpp"
#include "geometry/navigation/locate/location.hpp"

namespace aktis {

/// A classified voxel or sub-voxel.
struct ClassifiedBox {
  Location anchor;
  VoxelLocation::Kind kind;
  bool in_region;                    ///< photons may start at the anchor
  std::uint32_t octant_slot = none;  ///< its index among the divided sub-voxels, if it is one
};

/// The inputs and helpers that these kernels share.
struct VoxelClassifier {
  static constexpr std::uint32_t min_probes = 256;  ///< in a voxel

  GeometryView geometry;
  VoxelGrid grid;
  StartView start;
  std::uint32_t per_edge;  ///< sub-voxels along each edge of a voxel; a power of 2
  bool has_octants;        ///< sub-voxels with a face are divided into octants

  AKTIS_FUNCTION std::uint32_t subvoxels() const { return per_edge * per_edge * per_edge; }

  /// The number of random points that look for the medium in each sub-voxel.
  AKTIS_FUNCTION std::uint32_t probes() const { return max(min_probes / subvoxels(), 1U); }
  /// If this many of a voxel's probes find the medium, it fills about 0.3% of the voxel or more.
  AKTIS_FUNCTION std::uint32_t enough_finds() const {
    return max(subvoxels() * probes() / 320, 4U);
  }

  AKTIS_FUNCTION VoxelBox subvoxel(std::uint32_t voxel, std::uint32_t number) const {
    return divide(box_of(grid, voxel), per_edge, number);
  }

  AKTIS_FUNCTION static VoxelBox divide(const VoxelBox& box, std::uint32_t edge,
                                        std::uint32_t number) {
    const VoxelGrid divided{box.corner, box.corner + box.size, {edge, edge, edge}};
    return {divided.corner(number), divided.voxel_size()};
  }

  AKTIS_FUNCTION ClassifiedBox classify(const Location& from, const VoxelBox& box) const {
    const Vec3d centre = fma(0.5, box.size, box.corner);
    const Location at = locate_from(geometry, from, centre, generic_direction());
    const bool in_region = start.holds(at);
    if (!box_is_clear(geometry, at.volume, centre, cast<float>(0.5 * box.size))) {
      return {at, VoxelLocation::Kind::mixed, in_region};
    }
    return {at, in_region ? VoxelLocation::Kind::clear : VoxelLocation::Kind::dark, in_region};
  }
};

struct ClassifyVoxels {
  VoxelClassifier classifier;
  Location anchor;
  std::uint32_t first;
  ClassifiedBox* voxels;

  AKTIS_FUNCTION void operator()(std::uint32_t i) const {
    voxels[i] = classifier.classify(anchor, box_of(classifier.grid, first + i));
  }
};

/// What the sub-voxels of a mixed voxel hold.
struct ProbeCounts {
  std::uint32_t finds;     ///< probes in the medium; those beyond `enough_finds` may be left out
  std::uint32_t has_face;  ///< 1 if any sub-voxel may hold a face
};

struct ClassifySubVoxels {
  VoxelClassifier classifier;
  std::uint32_t first;
  const ClassifiedBox* voxels;
  const std::uint32_t* mixed;  ///< counted from `first`
  ClassifiedBox* subvoxels;
  ProbeCounts* counts;                     ///< for each mixed voxel
  std::uint32_t *divided, *divided_count;  ///< the sub-voxels to be divided again, in any order

  AKTIS_FUNCTION void operator()(std::uint32_t i) const {
    const std::uint32_t slot = i / classifier.subvoxels(), number = i % classifier.subvoxels();
    const VoxelBox own = classifier.subvoxel(first + mixed[slot], number);
    ClassifiedBox subvoxel = classifier.classify(voxels[mixed[slot]].anchor, own);
    const bool has_face = subvoxel.kind == VoxelLocation::Kind::mixed;
    const std::uint32_t probes = has_face ? classifier.probes() : 0;
    std::uint32_t finds = subvoxel.kind == VoxelLocation::Kind::clear ? classifier.probes() : 0;
    AKTIS_NO_UNROLL
    for (std::uint32_t probe = 0; probe < probes && finds < classifier.enough_finds(); ++probe) {
      const Uniforms u = draw_uniforms(0, {number, 0}, 0, probe);
      const Location at = move_towards(classifier.geometry, subvoxel.anchor, own.point(u));
      if (!classifier.start.holds(at)) continue;
      ++finds;
      if (!subvoxel.in_region) subvoxel = {at, VoxelLocation::Kind::mixed, true};
    }
    if (classifier.has_octants && has_face) {
      subvoxel.octant_slot = Kokkos::atomic_fetch_add(divided_count, 1U);
      divided[subvoxel.octant_slot] = i;
    }
    subvoxels[i] = subvoxel;
    if (finds > 0) Kokkos::atomic_fetch_add(&counts[slot].finds, finds);
    if (has_face) Kokkos::atomic_fetch_or(&counts[slot].has_face, 1U);
  }
};

struct ClassifyOctants {
  ClassifySubVoxels pass;
  VoxelLocation* octants;

  AKTIS_FUNCTION void operator()(std::uint32_t i) const {
    const VoxelClassifier& classifier = pass.classifier;
    const std::uint32_t subvoxel = pass.divided[i / 8];
    const VoxelBox box =
        classifier.subvoxel(pass.first + pass.mixed[subvoxel / classifier.subvoxels()],
                            subvoxel % classifier.subvoxels());
    const ClassifiedBox octant = classifier.classify(pass.subvoxels[subvoxel].anchor,
                                                     VoxelClassifier::divide(box, 2, i % 8));
    octants[i] = {octant.kind, octant.anchor.volume, octant.anchor.medium};
  }
};

}  // namespace aktis
