// Points and beams that are the same in every event.
#pragma once

#include "backends/device/device_scene.hpp"
#include "backends/transport/emitter.hpp"
#include "core/base/error.hpp"
#include "core/model/source.hpp"

namespace aktis {

/// Launches no kernel of its own: the transport kernel samples these sources.
class PointEmitter final : public Emitter {
 public:
  /// Finds each source's medium.
  PointEmitter(const DeviceScene& device, const std::vector<Source>& sources, std::uint64_t events,
               Warnings& warnings);

  std::uint64_t events() const override { return events_; }
  std::uint64_t first_of(std::uint64_t event) const override {
    return event * primaries_.per_event;
  }
  PhotonId id(std::uint64_t index) const override;
  PrimaryBatch emit(std::uint64_t first, std::uint32_t count) override;

 private:
  std::uint64_t events_;
  DeviceTables tables_;
  PrimaryBatch primaries_;
};

}  // namespace aktis
