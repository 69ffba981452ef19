#include "backends/maps/pdf/pdfs.hpp"

#include <cmath>
#include <numeric>

#include "backends/readout/readout_tally.hpp"

namespace aktis {
namespace {

/// The logarithm of the density at `value`, or of the probability of lying beyond the bins if it
/// does.
double log_density(const std::uint64_t* counts, std::uint64_t total, const Binning& binning,
                   double value) {
  const std::uint32_t bin = binning.bin(value);
  const bool within = bin < binning.bins;
  const std::uint64_t count =
      within ? counts[bin] : total - std::accumulate(counts, counts + bin, std::uint64_t{0});
  const double probability =
      (static_cast<double>(count) + 1.0 / (binning.bins + 1)) / (static_cast<double>(total) + 1);
  return std::log(within ? probability / binning.width() : probability);
}

}  // namespace

PdfRun accumulate_pdfs(Simulation& simulation, const SensorTables& sensors,
                       const PdfSettings& settings, const Simulation::Receiver& progress) {
  const DeviceScene& device = simulation.device_scene();
  const auto digitizer = make_digitizer(device.backend, sensors, device.seed);
  const auto histograms =
      make_histograms(device.backend, settings, static_cast<std::uint32_t>(sensors.channels()));
  ReadoutTally tally(*digitizer, simulation.emitter(),
                     [&](const Digitized& result) { histograms->add(result.device_signals); });
  digitizer->start(0, false, {});
  PdfRun run;
  run.totals = simulation.run({}, progress, &tally);
  tally.end_events(simulation.emitter().events());
  run.pdfs = histograms->counts();
  run.pdfs.events = simulation.emitter().events();
  return run;
}

double log_likelihood(const ChannelPdfs& pdfs, const ObservedEvent& event) {
  const auto& [time, charge] = pdfs.settings;
  auto signal = event.signals.begin();
  double sum = 0;
  for (std::size_t channel = 0; channel < pdfs.hits.size(); ++channel) {
    const std::uint64_t hits = pdfs.hits[channel];
    const double probability =
        (static_cast<double>(hits) + 0.5) / static_cast<double>(pdfs.events + 1);
    if (signal == event.signals.end() || signal->channel != channel) {
      sum += std::log1p(-probability);
      continue;
    }
    sum += std::log(probability) +
           log_density(&pdfs.time[channel * time.bins], hits, time, signal->time) +
           log_density(&pdfs.charge[channel * charge.bins], hits, charge, signal->charge);
    ++signal;
  }
  return sum;
}

}  // namespace aktis
