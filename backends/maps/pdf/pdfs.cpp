#include "backends/maps/pdf/pdfs.hpp"

#include <cmath>
#include <numeric>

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
  // One array holds the hits by channel, then the histograms of time, and then those of charge.
  const std::size_t channels = sensors.channels();
  const std::size_t time = channels, charge = time + channels * settings.time.bins;
  const std::size_t size = charge + channels * settings.charge.bins;
  DeviceArray<std::uint64_t> histograms(device.backend, "pdf counts");
  std::uint64_t* const counts = histograms.zeros(size);
  ReadoutTally tally(*digitizer, simulation.emitter(), [&](const Digitized& result) {
    count_signals(device.backend, result.device_signals, settings, counts, counts + time,
                  counts + charge);
  });
  digitizer->start(0, false, {});
  Totals totals = simulation.run({}, progress, &tally);
  const std::uint64_t events = simulation.emitter().events();
  tally.end_events(events);
  const std::uint64_t* all = histograms.download(size).data;
  return {
      {settings, events, {all, all + time}, {all + time, all + charge}, {all + charge, all + size}},
      std::move(totals)};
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
