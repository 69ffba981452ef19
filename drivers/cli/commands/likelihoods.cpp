// aktis pdf and fit: the commands that find how likely an observed event is.
#include <fmt/format.h>

#include "core/base/format.hpp"
#include "drivers/app/maps/fit.hpp"
#include "drivers/app/maps/map.hpp"
#include "drivers/app/maps/pdf.hpp"
#include "drivers/app/reconstruction/minimize.hpp"
#include "drivers/cli/live_report.hpp"
#include "drivers/cli/setup.hpp"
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

using app::Fits;

void write_fits(hdf5::Writer& file, const Fits& fits) {
  const auto add = [&](const char* name, auto member, const char* units) {
    std::vector<std::decay_t<decltype(Fit{}.*member)>> values;
    values.reserve(fits.rows.size());
    for (const Fit& fit : fits.rows) values.push_back(fit.*member);
    file.add_column(std::string("fits/") + name, values, units);
  };
  add("event", &Fit::event, "");
  add("position", &Fit::position, "mm");
  if (fits.timed) add("time", &Fit::time, "ns");
  add("photons", &Fit::photons, "");
  add("log_likelihood", &Fit::log_likelihood, "");
  std::vector<std::uint32_t> converged;
  converged.reserve(fits.rows.size());
  for (const Fit& fit : fits.rows) converged.push_back(fit.converged ? 1 : 0);
  file.add_column("fits/converged", converged);
}

JsonOutput fits_json(const Fits& fits) {
  JsonOutput list = JsonOutput::array();
  for (const Fit& fit : fits.rows) {
    list.push(json_object({{"event", fit.event},
                           {"position", fit.position},
                           {"time", fits.timed ? JsonOutput(fit.time) : JsonOutput()},
                           {"photons", fit.photons},
                           {"log_likelihood", fit.log_likelihood},
                           {"converged", fit.converged}}));
  }
  return list;
}

/// `runtime` is that of a live fit.
std::string fits_text(const Fits& fits, const std::optional<Runtime>& runtime) {
  std::vector<TextRow> rows{
      {"event", "x", "y", "z", "time", "photons", "log likelihood", "converged"}};
  for (std::size_t i = 0; i < std::min(fits.rows.size(), events_shown); ++i) {
    const Fit& fit = fits.rows[i];
    rows.push_back({std::to_string(fit.event), fmt::format("{:.1f}", fit.position.x),
                    fmt::format("{:.1f}", fit.position.y), fmt::format("{:.1f}", fit.position.z),
                    fits.timed ? fmt::format("{:.2f}", fit.time) : "-",
                    fmt::format("{:.0f}", fit.photons), fmt::format("{:.2f}", fit.log_likelihood),
                    fit.converged ? "yes" : "no"});
  }
  if (fits.rows.size() > events_shown) rows.push_back({"..."});
  const std::string means =
      runtime
          ? fmt::format("{} on {}", counted(fits.simulated_photons, "photon"), runtime->backend())
          : "a map";
  return fmt::format("Fitted {} in {:.3f} s, from {}\n\n{}", counted(fits.rows.size(), "event"),
                     fits.seconds, means, text_table("rrrrrrrr", rows));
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

ExitStatus fit_command(const Arguments& arguments) {
  require_minimizer();
  const app::Stopwatch watch;
  Warnings warnings;
  const std::string observed = arguments.required("observed");
  Config config = load_config(arguments, warnings);
  OutputFile output(arguments, config.inputs, FileKind::fit);
  std::shared_ptr<app::MemoryMap> map;
  std::optional<Runtime> runtime;
  std::vector<Source> light;
  if (const auto name = arguments.value("map")) {
    map = app::MemoryMap::load(*name, MapReader::Times::read);
  } else {
    light.push_back(grid_bounding_source(app::map_settings(config).grid));
    runtime.emplace(arguments.value("backend"), device_of(arguments));
  }
  app::LoadedDetector detector(std::move(config), runtime ? &*runtime : nullptr, warnings, light);
  const auto read_events = [&](std::uint32_t channels) {
    return read_observed(observed, channels).events;
  };
  LiveReport live(warnings, "event");
  const Fits fits = app::fit(
      detector,
      {map.get(), app::mismatches_named(arguments.values("accept")), read_events, std::ref(live)},
      warnings);
  live.flush();

  if (output) write_fits(*output, fits);
  JsonOutput json =
      json_object({{"events", fits.rows.size()},
                   {"simulated_photons", fits.simulated_photons},
                   {"seconds", json_object({{"fit", fits.seconds}, {"total", watch.seconds()}})}});
  json.add_warnings(warnings);
  json.add("fits", fits_json(fits));
  output.finish("fit", detector.config(), json, fits_text(fits, runtime), fits.failure);
  return ExitStatus::done;
}

}  // namespace aktis::cli
