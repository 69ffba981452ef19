#include "backends/sources/point_emitter.hpp"

#include "backends/sources/source_records.hpp"
#include "geometry/check/wavelength_coverage.hpp"

namespace aktis {

PointEmitter::PointEmitter(const DeviceScene& stage, const std::vector<Source>& sources,
                           std::uint64_t events, Warnings& warnings)
    : events_(events), tables_(stage.backend) {
  require_efficiencies(stage.scene->detector(), sources);
  OpticsTables spectra = empty_spectrum_tables();
  std::vector<SourceRecord> records;
  for (const Source& source : sources) {
    records.push_back(source_record(stage.scene->data(), source, spectra, warnings));
    records.back().end = births_.per_event += source.photons;
  }
  births_.sources = {tables_("sources", records), static_cast<std::uint32_t>(records.size())};
  births_.spectra = spectra.view(tables_).pieces;
}

PhotonId PointEmitter::id(std::uint64_t index) const {
  return {index % births_.per_event, static_cast<std::uint32_t>(index / births_.per_event)};
}

PrimaryBatch PointEmitter::emit(std::uint64_t first, std::uint32_t /*count*/) {
  births_.first = id(first);
  return births_;
}

}  // namespace aktis
