// A scene's tables on a device, as the kernels of sources, maps and readout need them.
#pragma once

#include <cstdint>
#include <string>

#include "backends/device/memory/device_array.hpp"
#include "core/physics/optics_view.hpp"
#include "geometry/navigation/geometry_view.hpp"

namespace aktis {

class Scene;

/// The views point into device memory that a Simulation owns.
struct DeviceScene {
  std::string backend;
  const Scene* scene = nullptr;
  std::uint64_t seed = 0;
  GeometryView geometry;
  OpticsView optics;
};

}  // namespace aktis
