// The summary that a run's file holds, read back.
#pragma once

#include <string>
#include <vector>

#include "io/results/run_reader.hpp"

namespace aktis {

struct NamedCount {
  std::string name;
  std::uint64_t count = 0;
};

struct StoredSummary {
  std::string backend, device, digest, shard;
  std::uint64_t events = 0, photons = 0;
  double transport_seconds = 0;
  std::vector<NamedCount> fates, by_solid, by_surface, by_material;
  std::vector<std::string> warnings;
};

/// Throws InputError if the summary is damaged.
StoredSummary read_stored_summary(const RunReader& run);

}  // namespace aktis
