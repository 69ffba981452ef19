// Each channel's probability of a signal, and its PDFs of time and charge, for one hypothesis.
#pragma once

#include <memory>
#include <string>

#include "backends/readout/digitizer.hpp"
#include "backends/transport/simulation.hpp"
#include "core/model/light_map.hpp"

namespace aktis {

/// Histograms of signals on the device. This header does not include Kokkos.
class SignalHistograms {
 public:
  virtual ~SignalHistograms() = default;

  /// `signals` are in device memory.
  virtual void add(const Signals& signals) = 0;
  /// The histograms so far. The caller sets the number of events.
  virtual ChannelPdfs counts() = 0;
};

std::unique_ptr<SignalHistograms> make_histograms(const std::string& backend,
                                                  const PdfSettings& settings,
                                                  std::uint32_t channels);

struct PdfRun {
  ChannelPdfs pdfs;
  Totals totals;
};

/// Runs all events of the simulation's sources. Neither hits nor signals reach the host.
PdfRun accumulate_pdfs(Simulation& simulation, const SensorTables& sensors,
                       const PdfSettings& settings, const Simulation::Receiver& progress);

/// Channels count as independent, and so do a signal's time and charge. One pseudo-event is shared
/// evenly among all outcomes, so that none is impossible.
double log_likelihood(const ChannelPdfs& pdfs, const ObservedEvent& event);

}  // namespace aktis
