// Where the photons of a map start.
#pragma once

#include <optional>
#include <vector>

#include "core/math/voxel_grid.hpp"
#include "geometry/navigation/locate/location.hpp"

namespace aktis {

struct SceneData;

struct StartView {
  const std::uint8_t* volumes = nullptr;  ///< by volume: 1 if photons may start in it
  std::uint32_t medium = none;            ///< none for any
  /// By medium, 1 if only sensors that are made of sheets hold it; null if there is no such medium.
  const std::uint8_t* barred_media = nullptr;

  AKTIS_FUNCTION bool holds(std::uint32_t volume, std::uint32_t its_medium) const {
    return (medium == none || its_medium == medium) && volumes[volume] != 0 &&
           (barred_media == nullptr || barred_media[its_medium] == 0);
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
            barred_media_.empty() ? nullptr : place("media of sensors", barred_media_)};
  }

 private:
  std::vector<std::uint8_t> volumes_, barred_media_;
  std::uint32_t medium_;
};

}  // namespace aktis
