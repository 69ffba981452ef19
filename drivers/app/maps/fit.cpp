#include "drivers/app/maps/fit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/base/format.hpp"
#include "drivers/app/maps/map.hpp"

namespace aktis::app {
namespace {

/// Checks the detector, and the spectra of the config's isotropic points. A map with other channels
/// cannot be accepted.
void check_map(const LoadedDetector& detector, const FitRequest& request, Warnings& warnings) {
  const MapCompatibility compatibility(*request.map, request.accepted, detector.config(),
                                       detector.scene(), warnings);
  const MapLayout& layout = request.map->map().layout;
  const std::string difference = channel_difference(layout, detector.scene());
  if (!difference.empty()) {
    throw InputError(request.map->name(), "it is a map of another detector: " + difference);
  }
  compatibility.check_detector(layout.time.bins > 0);
  for (const Source& source : detector.config().sources) {
    if (!std::holds_alternative<PointOrBeam>(source.kind) || source.direction) continue;
    compatibility.check_spectrum(source, nullptr, quantiles_of(source.wavelength));
  }
}

void warn_of_unconverged(const Fits& fits, Warnings& warnings) {
  std::uint64_t unconverged = 0, on_edge = 0;
  for (const Fit& row : fits.rows) {
    unconverged += row.converged ? 0 : 1;
    on_edge += row.on_edge ? 1 : 0;
  }
  if (unconverged == 0) return;
  std::string message = counted(unconverged, "fit") + " did not converge";
  if (on_edge > 0) {
    message += fmt::format(
        "; {} ended on the edge of the grid or of its voxels with photons, and the flash may lie "
        "beyond it",
        grouped(on_edge));
  }
  warnings.push_back({"fit-not-converged", "", message + "."});
}

Fits fit_events(LoadedDetector& detector, VisibilityField& field, const FitRequest& request,
                Warnings& warnings) {
  std::vector<ObservedEvent> events = request.observed(field.layout().channels());
  request.progress(0, events.size());
  const SensorTables& tables = detector.sensors(warnings);
  std::vector<const Sensor*> sensors;
  sensors.reserve(tables.channels());
  for (std::uint32_t i = 0; i < tables.channels(); ++i) sensors.push_back(&tables.sensor(i));
  const DetectorModel model(field, detector.config().readout.value_or(Readout{}), sensors);

  const Stopwatch watch;
  Fitter fitter(field, model, detector.callbacks.poll);
  Fits fits;
  fits.timed = field.layout().time.bins > 0;
  const auto is_below_threshold = [&](const Observation& signal) {
    const Sensor& sensor = *sensors[signal.channel];
    const double rounding = 1e-3 * std::abs(sensor.charge.mean);
    return sensor.threshold && signal.charge < *sensor.threshold - rounding;
  };
  for (ObservedEvent& event : events) {
    std::vector<Observation>& signals = event.signals;
    signals.erase(std::remove_if(signals.begin(), signals.end(), is_below_threshold),
                  signals.end());
    if (!signals.empty()) fits.rows.push_back(fitter.fit(event));
    request.progress(fits.rows.size(), events.size());
  }
  fits.seconds = watch.seconds();
  warn_of_unconverged(fits, warnings);
  return fits;
}

}  // namespace

Fits fit(LoadedDetector& detector, const FitRequest& request, Warnings& warnings) {
  if (request.map != nullptr) {
    check_map(detector, request, warnings);
    StoredField field(request.map->map());
    return fit_events(detector, field, request, warnings);
  }
  const Config& config = detector.config();
  Simulation& simulation = start_map(detector, config, warnings);
  const MapSettings& map = map_settings(config);
  LiveField field(simulation, map, layout_of(detector.scene(), map, config.run.velocity));
  Fits fits = fit_events(detector, field, request, warnings);
  fits.simulated_photons = field.totals().photons;
  fits.failure = review_fates(field.totals(), config.run, warnings);
  return fits;
}

}  // namespace aktis::app
