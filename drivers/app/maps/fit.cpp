#include "drivers/app/maps/fit.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/format.hpp"
#include "drivers/cli/map_common.hpp"
#include "drivers/cli/progress.hpp"

namespace aktis::cli {

void check_fit(const MapCompatibility& compatibility, const MapLayout& map) {
  const std::string difference = channel_difference(map, compatibility.scene());
  if (!difference.empty()) {
    throw InputError(compatibility.name(), "it is a map of another detector: " + difference);
  }
  compatibility.check_detector(map, map.time.bins > 0);
  for (const Source& source : compatibility.config().sources) {
    if (!std::holds_alternative<PointOrBeam>(source.kind) || source.direction) continue;
    compatibility.check_spectrum(source, nullptr, quantiles_of(source.wavelength));
  }
}

Fits fit_events(VisibilityField& field, const std::vector<ObservedEvent>& events,
                const Config& config, const Scene& scene, Warnings& warnings,
                const std::function<void(std::uint64_t)>& progress) {
  const SensorTables tables = sensors_of(config, scene, warnings);
  std::vector<const Sensor*> sensors;
  sensors.reserve(tables.channels());
  for (std::uint32_t i = 0; i < tables.channels(); ++i) sensors.push_back(&tables.sensor(i));
  const DetectorModel model(field, config.readout.value_or(Readout{}), sensors);

  const Stopwatch watch;
  Fitter fitter(field, model);
  Fits fits;
  fits.timed = field.layout().time.bins > 0;
  const auto is_silent = [&](const Observation& signal) {
    const Sensor& sensor = *sensors[signal.channel];
    const double rounding = 1e-3 * std::abs(sensor.charge.mean);
    return sensor.threshold && signal.charge < *sensor.threshold - rounding;
  };
  for (ObservedEvent event : events) {
    std::vector<Observation>& signals = event.signals;
    signals.erase(std::remove_if(signals.begin(), signals.end(), is_silent), signals.end());
    if (!signals.empty()) fits.rows.push_back(fitter.fit(event));
    progress(fits.rows.size());
  }
  fits.seconds = watch.seconds();
  return fits;
}

void warn_of_open_fits(const Fits& fits, Warnings& warnings) {
  std::uint64_t open = 0, on_edge = 0;
  for (const Fit& fit : fits.rows) {
    open += fit.converged ? 0 : 1;
    on_edge += fit.on_edge ? 1 : 0;
  }
  if (open == 0) return;
  warnings.push_back(counted(open, "fit") + " did not converge" +
                     (on_edge == 0 ? "."
                                   : "; " + grouped(on_edge) +
                                         " ended on the edge of the grid or of its voxels with "
                                         "photons, and the flash may lie beyond it."));
}

}  // namespace aktis::cli
