// aktis fit
#include "drivers/app/maps/fit.hpp"
#include <fmt/format.h>
#include "backends/bvh/device_bvh_builder.hpp"
#include "core/base/format.hpp"
#include "drivers/app/reconstruction/minimize.hpp"
#include "drivers/cli/console.hpp"
#include "drivers/cli/map_common.hpp"
#include "drivers/cli/progress.hpp"
#include "io/results/maps/observed_events.hpp"

namespace aktis::cli {
namespace {

constexpr std::size_t fits_shown = 20;

Fits fit_observed(VisibilityField& field, const Arguments& arguments, const Config& config,
                  const Scene& scene, Warnings& warnings) {
  const ObservedEvents observed =
      read_observed(*arguments.value("observed"), field.layout().channels());
  ProgressBar progress(observed.events.size(), "event");
  return fit_events(field, observed.events, config, scene, warnings,
                    [&](std::uint64_t done) { progress.show(done); });
}

Fits fit_from_map(const Arguments& arguments, Config& config, Warnings& warnings) {
  const MapReader map(*arguments.value("map"));
  const Scene scene(std::move(config.detector), {}, warnings);
  check_fit({map.file().name(), map.header(), Accepted(arguments), config, scene, warnings},
            map.layout());
  StoredField field(map.whole(MapReader::Times::read));
  return fit_observed(field, arguments, config, scene, warnings);
}

Fits fit_live(const Arguments& arguments, Config& config, Warnings& warnings) {
  const MapSettings& map = map_of(config, config.detector, *arguments.config, warnings);
  const Runtime runtime = start_runtime(arguments);
  const Scene scene = make_map_scene(std::move(config.detector), map.grid, warnings,
                                     DeviceBvhBuilder(runtime.backend()));
  Simulation simulation(runtime.backend(), scene, config.run);
  LiveField field(simulation, map, layout_of(scene, map, config.run.velocity));
  Fits fits = fit_observed(field, arguments, config, scene, warnings);
  fits.backend = runtime.backend();
  fits.simulated_photons = field.totals().photons;
  fits.failure = review_fates(field.totals(), config.run, warnings);
  return fits;
}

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
    list.push(JsonOutput::object({{"event", fit.event},
                                  {"position", fit.position},
                                  {"time", fits.timed ? JsonOutput(fit.time) : JsonOutput()},
                                  {"photons", fit.photons},
                                  {"log_likelihood", fit.log_likelihood},
                                  {"converged", fit.converged}}));
  }
  return list;
}

std::string fits_text(const Fits& fits) {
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
  const std::string means = fits.backend.empty()
                                ? "a map"
                                : counted(fits.simulated_photons, "photon") + " on " + fits.backend;
  return "Fitted " + counted(fits.rows.size(), "event") + " in " +
         fmt::format("{:.3f}", fits.seconds) + " s, from " + means + "\n\n" +
         text_table("rrrrrrrr", rows);
}

ExitStatus fit(const Arguments& arguments) {
  require_minimizer();
  const Stopwatch watch;
  Warnings warnings;
  required(arguments, "observed");
  Config config = load_config(arguments, warnings);
  OutputFile output(arguments, config.inputs, FileKind::fit);
  const Fits fits = arguments.has("map") ? fit_from_map(arguments, config, warnings)
                                         : fit_live(arguments, config, warnings);
  warn_of_open_fits(fits, warnings);
  report_warnings(warnings);

  if (output) write_fits(*output, fits);
  const auto object = JsonOutput::object;
  output.finish("fit", config,
                object({{"events", fits.rows.size()},
                        {"simulated_photons", fits.simulated_photons},
                        {"seconds", object({{"fit", fits.seconds}, {"total", watch.seconds()}})},
                        {"warnings", warnings},
                        {"fits", fits_json(fits)}}),
                fits_text(fits), fits.failure);
  return ExitStatus::done;
}

}  // namespace

Command fit_command() {
  return {"fit",
          "find the position, time and brightness of a flash in each observed event",
          {{"observed", "FILE", "an HDF5 file with /signals"},
           {"map", "FILE", "the light map; without it, points of the config's are simulated live"},
           {"accept", "WHAT", "use a map of another `detector` or `spectrum`; repeatable", true},
           {"output,o", "FILE", "the HDF5 file to write"},
           backend_option(),
           device_option()},
          fit};
}

}  // namespace aktis::cli
