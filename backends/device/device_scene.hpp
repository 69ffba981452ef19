// A scene on a device, for the kernels that run beside transport. No Kokkos is seen from here.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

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

/// Copies tables to a backend's device and keeps them there: the `place` that tables' views take.
class DeviceTables {
 public:
  explicit DeviceTables(std::string backend) : backend_(std::move(backend)) {}

  template <class T>
  const T* operator()(const char* label, const std::vector<T>& values) {
    return static_cast<const T*>(copy(label, values.data(), values.size() * sizeof(T)));
  }

 private:
  const void* copy(const char* label, const void* bytes, std::size_t size);

  std::string backend_;
  std::vector<std::shared_ptr<const void>> copies_;
};

}  // namespace aktis
