#include "backends/device/device_scene.hpp"

#include "backends/device/buffers.hpp"
#include "backends/device/kokkos_ext.hpp"

namespace aktis {

const void* DeviceTables::copy(const char* label, const void* bytes, std::size_t size) {
  return with_space(backend_, [&](auto space) -> const void* {
    const auto buffer = std::make_shared<Buffer<char, decltype(space)>>(label);
    copies_.push_back(buffer);
    return buffer->upload(space, static_cast<const char*>(bytes), size);
  });
}

}  // namespace aktis
