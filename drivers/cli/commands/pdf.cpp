// aktis pdf
#include <numeric>

#include <fmt/format.h>
#include "backends/bvh/device_bvh_builder.hpp"
#include "backends/maps/pdf/pdfs.hpp"
#include "core/base/format.hpp"
#include "drivers/cli/console.hpp"
#include "drivers/cli/map_common.hpp"
#include "drivers/cli/progress.hpp"
#include "io/results/maps/observed_events.hpp"

namespace aktis::cli {
namespace {

constexpr std::size_t events_shown = 20;

const PdfSettings& pdf_of(const Config& config, const Arguments& arguments) {
  if (config.run.weighted) {
    throw InputError(*arguments.config + ": /run/weighted",
                     "weighted hits do not fluctuate as real ones do, so they give no PDFs");
  }
  if (config.maps->pdf) return *config.maps->pdf;
  throw InputError(*arguments.config,
                   R"(it needs a "pdf" such as {"time": {"upper": 100, "bins": 100}, )"
                   R"("charge": {"upper": 20, "bins": 40}})");
}

/// As densities, given that the channel has a signal.
void write_histograms(hdf5::Writer& file, const std::string& group, const Binning& binning,
                      const std::vector<std::uint64_t>& counts,
                      const std::vector<std::uint64_t>& hits, const std::string& units) {
  write_binning(file, group + "/edges", binning, units.c_str());
  hdf5::ColumnWriter column(file, group + "/density", array_row<float>(binning.bins),
                            units.empty() ? "" : "1/" + units);
  std::vector<float> row(binning.bins);
  for (std::size_t channel = 0; channel < hits.size(); ++channel) {
    const double norm = std::max(static_cast<double>(hits[channel]), 1.0) * binning.width();
    for (std::size_t bin = 0; bin < row.size(); ++bin) {
      row[bin] = static_cast<float>(static_cast<double>(counts[channel * row.size() + bin]) / norm);
    }
    column.append(row.data(), 1, row.size() * sizeof(float));
  }
  column.close();
}

void write_pdfs(hdf5::Writer& file, const ChannelPdfs& pdfs) {
  std::vector<double> chances;
  chances.reserve(pdfs.hits.size());
  for (const std::uint64_t hits : pdfs.hits) {
    chances.push_back(static_cast<double>(hits) / static_cast<double>(pdfs.events));
  }
  file.add_column("hit_probability", chances);
  write_histograms(file, "time", pdfs.settings.time, pdfs.time, pdfs.hits, "ns");
  write_histograms(file, "charge", pdfs.settings.charge, pdfs.charge, pdfs.hits, "");
}

std::uint64_t sum_of(const std::vector<std::uint64_t>& counts) {
  return std::accumulate(counts.begin(), counts.end(), std::uint64_t{0});
}

void warn_of_narrow_bins(const ChannelPdfs& pdfs, Warnings& warnings) {
  const std::uint64_t signals = sum_of(pdfs.hits);
  for (const auto& [name, within] :
       {std::pair("time", sum_of(pdfs.time)), std::pair("charge", sum_of(pdfs.charge))}) {
    if (signals - within <= signals / 20) continue;
    warnings.push_back(grouped(signals - within) + " of " + counted(signals, "signal") +
                       " lie beyond the bins of /pdf/" + name + ".");
  }
}

/// Adds them to the file and to the summary, and returns them as text.
std::string add_likelihoods(const ChannelPdfs& pdfs, const ObservedEvents& observed,
                            OutputFile& output, JsonOutput& json) {
  std::vector<std::uint32_t> events;
  std::vector<double> values;
  JsonOutput list = JsonOutput::array();
  std::vector<TextRow> rows{{"event", "log likelihood"}};
  for (const ObservedEvent& event : observed.events) {
    events.push_back(event.event);
    values.push_back(log_likelihood(pdfs, event));
    list.push(JsonOutput::object({{"event", event.event}, {"log_likelihood", values.back()}}));
    if (events.size() > events_shown) continue;
    rows.push_back({std::to_string(event.event), fmt::format("{:.3f}", values.back())});
  }
  if (events.size() > events_shown) rows.push_back({"..."});
  json.add("observed", list);
  if (output) {
    (*output).add_column("observed/event", events);
    (*output).add_column("observed/log_likelihood", values);
  }
  return "\n" + text_table("rr", rows);
}

ExitStatus pdf(const Arguments& arguments) {
  const Stopwatch watch;
  Warnings warnings;
  Config config = load_run(arguments, warnings);
  const PdfSettings& settings = pdf_of(config, arguments);
  OutputFile output(arguments, config.inputs, FileKind::pdf);
  const Runtime runtime = start_runtime(arguments);
  const Scene scene(std::move(config.detector), config.sources, warnings,
                    DeviceBvhBuilder(runtime.backend()));
  const SensorTables sensors = sensors_of(config, scene, warnings);
  std::optional<ObservedEvents> observed;
  if (const auto name = arguments.value("observed")) {
    observed = read_observed(*name, static_cast<std::uint32_t>(sensors.channels()));
    if (observed->seed == config.run.seed) {
      throw InputError(*name,
                       "it was simulated with this run's seed, so its events would be among those "
                       "of the PDFs; set another /run/seed");
    }
  }
  Simulation simulation(runtime.backend(), scene, config.sources, config.run, warnings);
  const auto [pdfs, totals] = [&] {
    ProgressBar progress(simulation.photons());
    return accumulate_pdfs(simulation, sensors, settings,
                           [&](const Batch& batch) { progress.show(batch.first + batch.count); });
  }();
  const std::string failure = review_fates(totals, config.run, warnings);
  warn_of_narrow_bins(pdfs, warnings);
  report_warnings(warnings);

  if (output) write_pdfs(*output, pdfs);
  JsonOutput json = JsonOutput::object(
      {{"backend", runtime.backend()},
       {"events", pdfs.events},
       {"photons", totals.photons},
       {"signals", sum_of(pdfs.hits)},
       {"seconds",
        JsonOutput::object({{"transport", totals.transport_seconds}, {"total", watch.seconds()}})},
       {"digest", hexadecimal(totals.digest)},
       {"warnings", warnings}});
  std::string text = counted(sum_of(pdfs.hits), "signal") + " from " +
                     counted(totals.photons, "photon") + " in " + counted(pdfs.events, "event") +
                     " on " + runtime.backend() + "\n";
  if (observed) text += add_likelihoods(pdfs, *observed, output, json);
  output.finish("pdf", config, json, text, failure);
  return ExitStatus::done;
}

}  // namespace

Command pdf_command() {
  return {"pdf",
          "find each channel's hit probability and time and charge PDFs for the sources",
          {{"output,o", "FILE", "the HDF5 file to write"},
           {"observed", "FILE", "also give the likelihood of each event in this file's /signals"},
           backend_option(),
           device_option()},
          pdf};
}

}  // namespace aktis::cli
