#include "drivers/maps/fitting.hpp"

#include <algorithm>

#include "drivers/maps/common.hpp"
#include "drivers/progress.hpp"
#include "io/output/text.hpp"

namespace aktis::cli {

void check_channels(const std::string& name, const MapLayout& map, const Scene& scene) {
  constexpr double tolerance = 1e-3;  // mm
  const std::vector<Vec3d>& positions = map.channel_positions;
  if (positions.size() != scene.channels().size()) {
    throw InputError(name, "it has " + counted(positions.size(), "channel") +
                               ", but the config has " + grouped(scene.channels().size()));
  }
  for (std::size_t i = 0; i < positions.size(); ++i) {
    if (norm(positions[i] - scene.channels()[i].placement.position) <= tolerance) continue;
    throw InputError(name,
                     "its channel " + std::to_string(i) +
                         " does not lie where the config's does; it is a map of another detector");
  }
}

Fits fit_events(LightField& field, const std::vector<ObservedEvent>& events, const Config& config,
                const Scene& scene, Warnings& warnings,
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
  for (const ObservedEvent& event : events) {
    fits.rows.push_back(fitter.fit(event));
    progress(fits.rows.size());
  }
  fits.seconds = watch.seconds();
  return fits;
}

void warn_of_open_fits(const Fits& fits, Warnings& warnings) {
  const auto open = static_cast<std::uint64_t>(std::count_if(
      fits.rows.begin(), fits.rows.end(), [](const Fit& row) { return !row.converged; }));
  if (open > 0) warnings.push_back(counted(open, "fit") + " did not converge.");
}

}  // namespace aktis::cli
