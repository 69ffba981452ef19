// aktis fit
#include "drivers/app/maps/fit.hpp"

#include <fmt/format.h>

#include "core/base/format.hpp"
#include "drivers/app/maps/map.hpp"
#include "drivers/app/reconstruction/minimize.hpp"
#include "drivers/cli/live_report.hpp"
#include "drivers/cli/output_file.hpp"
#include "io/results/maps/observed_events.hpp"

namespace aktis::cli {
namespace {

using app::Fits;

constexpr std::size_t fits_shown = 20;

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
  for (std::size_t i = 0; i < std::min(fits.rows.size(), fits_shown); ++i) {
    const Fit& fit = fits.rows[i];
    rows.push_back({std::to_string(fit.event), fmt::format("{:.1f}", fit.position.x),
                    fmt::format("{:.1f}", fit.position.y), fmt::format("{:.1f}", fit.position.z),
                    fits.timed ? fmt::format("{:.2f}", fit.time) : "-",
                    fmt::format("{:.0f}", fit.photons), fmt::format("{:.2f}", fit.log_likelihood),
                    fit.converged ? "yes" : "no"});
  }
  if (fits.rows.size() > fits_shown) rows.push_back({"..."});
  const std::string means =
      runtime
          ? fmt::format("{} on {}", counted(fits.simulated_photons, "photon"), runtime->backend())
          : "a map";
  return fmt::format("Fitted {} in {:.3f} s, from {}\n\n{}", counted(fits.rows.size(), "event"),
                     fits.seconds, means, text_table("rrrrrrrr", rows));
}

}  // namespace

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
