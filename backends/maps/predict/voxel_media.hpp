// Decides whether a voxel's visibility applies to light that starts in a given medium.
#pragma once

#include <optional>
#include <vector>

#include "backends/maps/predict/host_locator.hpp"
#include "backends/maps/start_region.hpp"

namespace aktis {

/// In a map without a medium, a voxel's visibility is the mean over all that lies in it. That says
/// little about light from one medium if the others refract or absorb light quite differently.
class VoxelMedia {
 public:
  /// `wavelength` is typical of the map's light. The locator and the arrays of `start` must outlive
  /// it.
  VoxelMedia(const Scene& scene, const HostLocator& locator, const StartView& start,
             const VoxelGrid& grid, double wavelength);

  /// Whether nine tenths of the voxel's photons start in `medium`, or in media much like it.
  bool represents(std::uint32_t voxel, std::uint32_t medium);

 private:
  struct Optics {
    double index;
    double survival;  ///< over half of a voxel's diagonal
  };

  bool probe(std::uint32_t voxel, std::uint32_t medium) const;

  const HostLocator* locator_;
  StartView start_;
  VoxelGrid grid_;
  std::vector<Optics> optics_;                             ///< by medium
  std::vector<std::vector<std::optional<bool>>> answers_;  ///< by medium and voxel
};

}  // namespace aktis
