// Device memory for code that does not include Kokkos. The backend is chosen by name.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "core/model/results.hpp"

namespace aktis {

/// A Buffer of bytes on any backend.
class DeviceBytes {
 public:
  static std::unique_ptr<DeviceBytes> make(const std::string& backend, const char* label);
  virtual ~DeviceBytes() = default;

  virtual void* reserve(std::size_t size) = 0;
  virtual void* zeros(std::size_t size) = 0;
  virtual void* upload(const void* bytes, std::size_t size) = 0;
  virtual const void* download(std::size_t size) = 0;
};

/// An array that only grows, and forgets its contents when it does. `reserve`, `zeros` and `upload`
/// return the address on the device.
template <class T>
class DeviceArray {
 public:
  DeviceArray(const std::string& backend, const char* label)
      : bytes_(DeviceBytes::make(backend, label)) {}

  T* reserve(std::size_t size) { return static_cast<T*>(bytes_->reserve(size * sizeof(T))); }
  T* zeros(std::size_t size) { return static_cast<T*>(bytes_->zeros(size * sizeof(T))); }

  T* upload(const std::vector<T>& values) {
    return static_cast<T*>(bytes_->upload(values.data(), values.size() * sizeof(T)));
  }

  /// The first `size` values on the host, until the next call.
  Column<T> download(std::size_t size) {
    return {static_cast<const T*>(bytes_->download(size * sizeof(T))), size};
  }

 private:
  std::unique_ptr<DeviceBytes> bytes_;
};

/// Uploads constant tables and keeps them on the device. The `view` functions of the geometry's and
/// the optics' tables take one of these, and return pointers into its memory.
class DeviceTables {
 public:
  explicit DeviceTables(std::string backend) : backend_(std::move(backend)) {}

  template <class T>
  const T* operator()(const char* label, const std::vector<T>& values) {
    DeviceBytes& table = *tables_.emplace_back(DeviceBytes::make(backend_, label));
    return static_cast<const T*>(table.upload(values.data(), values.size() * sizeof(T)));
  }

 private:
  std::string backend_;
  std::vector<std::shared_ptr<DeviceBytes>> tables_;
};

}  // namespace aktis
