// The summary that a run's file holds, read back.
#pragma once

#include <string>
#include <vector>

#include "io/output/run_reader.hpp"

namespace aktis {

struct NamedCount {
  std::string name;
  std::uint64_t count = 0;
};

struct RunFacts {
  std::string backend, device, digest, shard;
  std::uint64_t events = 0, photons = 0;
  double transport_seconds = 0;
  std::vector<NamedCount> fates, by_solid, by_surface, by_material;
  std::vector<std::string> warnings;
};

/// Throws InputError if the summary is damaged.
RunFacts read_facts(const RunReader& run);

}  // namespace aktis
