// Turns hits into photoelectrons and signals on the device. This header does not include Kokkos.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "backends/transport/simulation.hpp"
#include "core/model/readout.hpp"
#include "core/physics/sensor/sensor_tables.hpp"
#include "core/physics/sensor/signal_sum.hpp"

namespace aktis {

class Scene;

/// The name of each channel's solid, as SensorTables takes them.
std::vector<std::string_view> channel_names(const Scene& scene);

/// The rows from one pass of a Digitizer. They are valid until the receiver returns.
struct Digitized {
  Photoelectrons photoelectrons;  ///< on the host, if kept
  Signals signals;                ///< of whole events; on the host, if kept
  Signals device_signals;         ///< the same in device memory, always
};

/// What a Digitizer holds after its last hits.
struct ReadoutRemainder {
  ReadoutTotals totals;
  /// The sorted partial signals of an event that began before `start`, and of one that has not
  /// ended.
  std::vector<PartialSignal> open;
};

/// A digitizer's memory depends on a batch's hits and on the channels, not on the number of events.
class Digitizer {
 public:
  using Receiver = std::function<void(const Digitized&)>;

  virtual ~Digitizer() = default;

  /// Resets it to start at `event`. `begun` says that another shard has that event's first hits.
  virtual void start(std::uint64_t event, bool begun, const ReadoutKeep& keep) = 0;
  /// `hits` are in device memory, follow the earlier ones, and have no event beyond `ended`. Each
  /// event before `ended` is complete, and gets its dark counts now.
  virtual void add(const Hits& hits, std::uint64_t ended, const Receiver& receive) = 0;
  virtual ReadoutRemainder finish() = 0;
};

/// A Runtime must be alive.
std::unique_ptr<Digitizer> make_digitizer(const std::string& backend, const SensorTables& tables,
                                          std::uint64_t seed);

/// Start the digitizer first, and call `end_events` after the last photon.
class ReadoutTally final : public Tally {
 public:
  ReadoutTally(Digitizer& digitizer, const Emitter& emitter, Digitizer::Receiver receive)
      : digitizer_(digitizer), emitter_(emitter), receive_(std::move(receive)) {}

  void add(std::uint64_t first, std::uint64_t count, const Hits& hits) override {
    digitizer_.add(hits, emitter_.id(first + count - 1).event, receive_);
  }

  /// No more hits will come for the events before `event`.
  void end_events(std::uint64_t event) { digitizer_.add({}, event, receive_); }

 private:
  Digitizer& digitizer_;
  const Emitter& emitter_;
  Digitizer::Receiver receive_;
};

}  // namespace aktis
