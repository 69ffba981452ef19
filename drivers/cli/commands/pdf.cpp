// aktis pdf
#include "drivers/app/maps/pdf.hpp"

#include <fmt/format.h>

#include "core/base/format.hpp"
#include "drivers/cli/live_report.hpp"
#include "drivers/cli/output_file.hpp"
#include "io/results/maps/map_file.hpp"
#include "io/results/maps/observed_events.hpp"

namespace aktis::cli {
namespace {

constexpr std::size_t events_shown = 20;

/// Writes probability densities, given that the channel has a signal.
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

/// Adds each observed event's likelihood to the file and the summary, and returns a table of them.
std::string add_likelihoods(const ChannelPdfs& pdfs, const ObservedEvents& observed,
                            OutputFile& output, JsonOutput& json) {
  std::vector<std::uint32_t> events;
  std::vector<double> values;
  JsonOutput list = JsonOutput::array();
  std::vector<TextRow> rows{{"event", "log likelihood"}};
  for (const ObservedEvent& event : observed.events) {
    events.push_back(event.event);
    values.push_back(log_likelihood(pdfs, event));
    list.push(json_object({{"event", event.event}, {"log_likelihood", values.back()}}));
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

}  // namespace

ExitStatus pdf_command(const Arguments& arguments) {
  const app::Stopwatch watch;
  Warnings warnings;
  Config given = load_run(arguments, warnings);
  app::pdf_settings(given);
  OutputFile output(arguments, given.inputs, FileKind::pdf);
  const Runtime runtime = start_runtime(arguments);
  app::LoadedDetector detector(std::move(given), &runtime, warnings);
  const Config& config = detector.config();
  std::optional<ObservedEvents> observed;
  if (const auto name = arguments.value("observed")) {
    observed = read_observed(*name, static_cast<std::uint32_t>(detector.scene().channels().size()));
    if (observed->seed == config.run.seed) {
      throw InputError(*name,
                       "it was simulated with this run's seed, so its events would be among those "
                       "of the PDFs; set another /run/seed");
    }
  }
  LiveReport live(warnings);
  const auto [pdfs, totals, signals, failure] = app::make_pdfs(detector, std::ref(live), warnings);
  live.flush();

  if (output) write_pdfs(*output, pdfs);
  JsonOutput json = json_object({{"backend", runtime.backend()},
                                 {"events", pdfs.events},
                                 {"photons", totals.photons},
                                 {"signals", signals},
                                 {"seconds", json_object({{"transport", totals.transport_seconds},
                                                          {"total", watch.seconds()}})},
                                 {"digest", hexadecimal(totals.digest)}});
  json.add_warnings(warnings);
  std::string text = fmt::format("{} from {} in {} on {}\n", counted(signals, "signal"),
                                 counted(totals.photons, "photon"), counted(pdfs.events, "event"),
                                 runtime.backend());
  if (observed) text += add_likelihoods(pdfs, *observed, output, json);
  output.finish("pdf", config, json, text, failure);
  return ExitStatus::done;
}

}  // namespace aktis::cli
