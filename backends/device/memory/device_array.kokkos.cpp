#include "backends/device/memory/device_array.hpp"

#include "backends/device/memory/buffers.hpp"

namespace aktis {
namespace {

template <class Space>
class KokkosBytes final : public DeviceBytes {
 public:
  explicit KokkosBytes(const char* label) : buffer_(label) {}

  void* reserve(std::size_t size) override { return buffer_.reserve(size); }

  void* zeros(std::size_t size) override {
    buffer_.reserve(size);
    buffer_.zero(space_, size);
    return buffer_.data();
  }

  void* upload(const void* bytes, std::size_t size) override {
    return buffer_.upload(space_, static_cast<const char*>(bytes), size);
  }

  const void* download(std::size_t size) override { return buffer_.download(space_, size).data; }

 private:
  Space space_;
  Buffer<char, Space> buffer_;
};

}  // namespace

std::unique_ptr<DeviceBytes> DeviceBytes::make(const std::string& backend, const char* label) {
  return with_space(backend, [&](auto space) -> std::unique_ptr<DeviceBytes> {
    return std::make_unique<KokkosBytes<decltype(space)>>(label);
  });
}

}  // namespace aktis
