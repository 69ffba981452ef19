#include "backends/sources/point_emitter.hpp"

#include "backends/sources/source_records.hpp"
#include "geometry/check/wavelength_coverage.hpp"

namespace aktis {

PointEmitter::PointEmitter(const DeviceScene& device, const std::vector<Source>& sources,
                           std::uint64_t events, Warnings& warnings)
    : events_(events), tables_(device.backend) {
  require_efficiencies(device.scene->detector(), sources);
  OpticsTables spectra = empty_spectrum_tables();
  std::vector<SourceRecord> records;
  for (const Source& source : sources) {
    records.push_back(source_record(device.scene->data(), source, spectra, warnings));
    records.back().end = primaries_.per_event += source.photons;
  }
  primaries_.sources = {tables_("sources", records), static_cast<std::uint32_t>(records.size())};
  primaries_.spectra = spectra.view(tables_).pieces;
}

PhotonId PointEmitter::id(std::uint64_t index) const {
  return {index % primaries_.per_event, static_cast<std::uint32_t>(index / primaries_.per_event)};
}

PrimaryBatch PointEmitter::emit(std::uint64_t first, std::uint32_t /*count*/) {
  primaries_.first = id(first);
  return primaries_;
}

}  // namespace aktis
