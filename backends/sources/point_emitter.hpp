// Points and beams that are the same in every event.
#pragma once

#include "backends/device/memory/device_scene.hpp"
#include "backends/sources/source_records.hpp"
#include "backends/transport/emitter.hpp"
#include "geometry/check/wavelength_coverage.hpp"

namespace aktis {

/// Launches no kernel of its own: the transport kernel samples these sources.
class PointEmitter final : public Emitter {
 public:
  PointEmitter(const DeviceScene& device, const std::vector<Source>& sources, std::uint64_t events,
               Warnings& warnings)
      : events_(events), tables_(device.backend) {
    require_efficiencies(device.scene->detector(), sources);
    OpticsTables spectra;
    std::vector<SourceRecord> records;
    for (const Source& source : sources) {
      records.push_back(source_record(device.scene->data(), source, spectra, warnings));
      records.back().end = primaries_.per_event += source.photons;
    }
    primaries_.sources = {tables_("sources", records), static_cast<std::uint32_t>(records.size())};
    primaries_.spectra = spectra.view(tables_).pieces;
  }

  std::uint64_t events() const override { return events_; }
  std::uint64_t first_of(std::uint64_t event) const override {
    return event * primaries_.per_event;
  }
  PhotonId id(std::uint64_t index) const override {
    return {index % primaries_.per_event, static_cast<std::uint32_t>(index / primaries_.per_event)};
  }
  /// Only notes the first id, since the transport kernel makes the photons.
  PrimaryBatch emit(std::uint64_t first, std::uint32_t /*count*/) override {
    primaries_.first = id(first);
    return primaries_;
  }

 private:
  std::uint64_t events_;
  DeviceTables tables_;
  PrimaryBatch primaries_;
};

}  // namespace aktis
