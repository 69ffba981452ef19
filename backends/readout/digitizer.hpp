// Turns hits into photoelectrons and signals on the device. No Kokkos is seen from here.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "core/model/readout.hpp"
#include "core/physics/sensor/sensor_tables.hpp"
#include "core/physics/sensor/signal_sum.hpp"

namespace aktis {

/// Valid until the call that received it returns.
struct Digitized {
  Photoelectrons photoelectrons;  ///< on the host, if kept
  Signals signals;                ///< of whole events; on the host, if kept
  Signals device_signals;         ///< the same in device memory, always
};

/// What is left when the hits end.
struct ReadoutRemainder {
  ReadoutTotals totals;
  /// Those of an event that began before `start`, and of one that has not ended. Sorted.
  std::vector<PartialSignal> open;
};

/// Its memory follows the hits of a batch and the channels, and never the number of events.
class Digitizer {
 public:
  using Receiver = std::function<void(const Digitized&)>;

  virtual ~Digitizer() = default;

  /// Forgets everything, and goes to `event`, which has `begun` if others have its first hits.
  virtual void start(std::uint64_t event, bool begun, const ReadoutKeep& keep) = 0;
  /// `hits` are in device memory, follow the earlier ones, and have no event beyond `ended`. Each
  /// event before `ended` is complete, and gets its dark counts now.
  virtual void add(const Hits& hits, std::uint64_t ended, const Receiver& receive) = 0;
  virtual ReadoutRemainder finish() = 0;
};

/// A Runtime must be alive.
std::unique_ptr<Digitizer> make_digitizer(const std::string& backend, const SensorTables& tables,
                                          std::uint64_t seed);

}  // namespace aktis
