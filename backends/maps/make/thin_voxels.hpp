// Thin voxels: those in which the map's medium is too thin for random points to find. This header
// does not include Kokkos.
//
// Each volume that may hold the medium gets boxes, which are halved and shrunk around its faces.
// Random lines through the boxes then measure the medium.
#pragma once

#include <string>
#include <vector>

#include "backends/maps/make/region_sampler.hpp"
#include "backends/maps/start_region.hpp"
#include "geometry/bvh/bounds.hpp"

namespace aktis {

struct SceneData;

/// What a kernel needs to draw points in the medium of one voxel.
struct ThinVoxel {
  LocatorCell anchor;                      ///< a located point of the voxel
  Location fallback;                       ///< a point in the medium, in case sampling fails
  std::uint32_t first_box = 0, boxes = 0;  ///< no boxes, if the voxel holds none of the medium
  double max_length = 0;                   ///< as in RegionSampler

  /// The sampler for this voxel, which points into this object.
  AKTIS_FUNCTION RegionSampler region(const GeometryView& geometry, const RegionBox* all_boxes,
                                      std::uint32_t medium) const {
    return {geometry,  {&anchor, {}, {}, {}, {1, 1, 1}}, all_boxes + first_box, boxes, medium,
            max_length};
  }
};

struct ThinVoxels {
  std::vector<ThinVoxel> voxels;
  std::vector<RegionBox> boxes;
};

/// Finds the medium in thin voxels. A voxel's result does not depend on the other candidates.
class ThinSearch {
 public:
  struct Candidate {
    Bounds box;
    Location anchor;
  };

  /// The scene and the arrays of `start` must outlive it. Throws InputError, at `where`, if no part
  /// of the detector is filled with the medium.
  ThinSearch(const SceneData& scene, const StartView& start, const std::string& where);

  /// One voxel for each candidate. It is fastest if neighbours in the list are near each other.
  ThinVoxels operator()(const std::vector<Candidate>& candidates) const;

 private:
  /// A box around the part of the medium that may lie in one volume.
  struct VolumeBox {
    Bounds box;
    std::uint32_t volume;
  };
  class Voxel;

  std::vector<std::vector<VolumeBox>> boxes_of(const std::vector<Candidate>& candidates) const;

  GeometryView geometry_;
  std::uint32_t medium_;
  std::vector<VolumeBox> volumes_;
};

}  // namespace aktis
