// The part of the detector in which the photons of a map start.
#pragma once

#include <optional>
#include <vector>

#include "core/base/assert.hpp"
#include "core/math/voxel_grid.hpp"
#include "geometry/navigation/locate/location.hpp"

namespace aktis {

struct SceneData;

struct StartView {
  const std::uint8_t* volumes = nullptr;  ///< by volume: 1 if photons may start in it
  std::uint32_t medium = none;            ///< none for any
  /// By medium: 1 if it lies only inside sensors made of open sheets. Null if no medium does.
  const std::uint8_t* excluded_media = nullptr;

  AKTIS_FUNCTION bool holds(std::uint32_t volume, std::uint32_t its_medium) const {
    AKTIS_EXPECT(volume != none);
    return (medium == none || its_medium == medium) && volumes[volume] != 0 &&
           (excluded_media == nullptr || excluded_media[its_medium] == 0);
  }
  AKTIS_FUNCTION bool holds(const Location& at) const { return holds(at.volume, at.medium); }
};

/// The map's medium or, without one, all that lies outside the sensors; never the space around a
/// GDML world. docs/reference/maps.md says which solids are sensors.
class StartRegion {
 public:
  StartRegion(const SceneData& scene, const VoxelGrid& grid, std::optional<std::uint32_t> medium);

  /// `place` takes an array and returns a pointer to where kernels will find it.
  template <class Place>
  StartView view(Place&& place) const {
    return {place("volumes in which photons start", volumes_), medium_,
            excluded_media_.empty() ? nullptr : place("media of sensors", excluded_media_)};
  }

 private:
  std::vector<std::uint8_t> volumes_, excluded_media_;
  std::uint32_t medium_;
};

}  // namespace aktis
