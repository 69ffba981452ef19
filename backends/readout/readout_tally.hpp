// The Tally that passes a Simulation's hits to a Digitizer on the device.
#pragma once

#include <utility>

#include "backends/readout/digitizer.hpp"
#include "backends/transport/simulation.hpp"

namespace aktis {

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
