// Reads the signals of measured or simulated events, which are the input of a fit.
#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "core/model/light_map.hpp"

namespace aktis {

struct ObservedEvents {
  std::vector<ObservedEvent> events;  ///< only those with a signal, in ascending order
  std::optional<std::uint64_t> seed;  ///< the run's seed, if the events are simulated
};

/// Rows in any order.
struct SignalColumns {
  std::vector<double> event, channel, time, charge;
};

/// Groups the rows by event. Throws InputError at `name` for a row that a detector with this many
/// channels cannot give.
std::vector<ObservedEvent> observed_events(const std::string& name, const SignalColumns& signals,
                                           std::uint32_t channels);

/// Reads /signals/{event, channel, time, charge} from HDF5, and checks them likewise.
ObservedEvents read_observed(const std::filesystem::path& path, std::uint32_t channels);

}  // namespace aktis
