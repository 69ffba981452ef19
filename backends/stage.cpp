#include "backends/stage.hpp"

#include "backends/buffers.hpp"
#include "backends/kokkos_ext.hpp"

namespace aktis {

const void* DeviceTables::copy(const char* label, const void* bytes, std::size_t size) {
  return with_space(backend_, [&](auto space) -> const void* {
    const auto buffer = std::make_shared<Buffer<char, decltype(space)>>(label);
    copies_.push_back(buffer);
    return buffer->upload(space, static_cast<const char*>(bytes), size);
  });
}

}  // namespace aktis
