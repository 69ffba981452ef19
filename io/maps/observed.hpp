// Events as a readout saw them.
#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "core/light_map.hpp"

namespace aktis {

struct Observed {
  std::vector<ObservedEvent> events;  ///< those with any signal, ascending
  std::optional<std::uint64_t> seed;  ///< of the run, if they are simulated
};

/// Reads /signals/{event, channel, time, charge} from HDF5, with rows in any order. Throws
/// InputError for a row that a detector with this many channels cannot give.
Observed read_observed(const std::filesystem::path& path, std::uint32_t channels);

}  // namespace aktis
