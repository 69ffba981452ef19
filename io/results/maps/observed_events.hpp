// Events as a readout saw them.
#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "core/model/light_map.hpp"

namespace aktis {

struct ObservedEvents {
  std::vector<ObservedEvent> events;  ///< those with any signal, ascending
  std::optional<std::uint64_t> seed;  ///< of the run, if they are simulated
};

/// Rows in any order.
struct SignalColumns {
  std::vector<double> event, channel, time, charge;
};

/// Throws InputError, with the `name` of what holds them, for a row that a detector with this many
/// channels cannot give.
std::vector<ObservedEvent> observed_events(const std::string& name, const SignalColumns& signals,
                                           std::uint32_t channels);

/// Reads /signals/{event, channel, time, charge} from HDF5, and checks them likewise.
ObservedEvents read_observed(const std::filesystem::path& path, std::uint32_t channels);

}  // namespace aktis
