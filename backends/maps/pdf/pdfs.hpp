// Each channel's probability of a signal, and its PDFs of time and charge, for one hypothesis.
#pragma once

#include <string>

#include "backends/readout/digitizer.hpp"
#include "backends/transport/simulation.hpp"
#include "core/model/light_map.hpp"

namespace aktis {

/// Adds signals to histograms that are laid out as in ChannelPdfs. All are in device memory.
void count_signals(const std::string& backend, const Signals& signals, const PdfSettings& settings,
                   std::uint64_t* hits, std::uint64_t* time, std::uint64_t* charge);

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
