// Turns isotropic light into hits through a light map, without following photons.
#pragma once

#include <functional>
#include <optional>

#include "backends/maps/predict/predictor.hpp"
#include "drivers/app/loaded_detector.hpp"
#include "drivers/app/maps/compatibility.hpp"
#include "io/results/json.hpp"

namespace aktis::app {

struct PredictRequest {
  Lookup lookup = Lookup::interpolated;
  bool sample = false;  ///< also draw Poisson counts
  Mismatches accepted;
  /// Takes the rows of consecutive events. Without `sample`, `sampled` has none.
  std::function<void(const SparseRows<float>& expected, const SparseRows<std::uint64_t>& sampled)>
      receive{};
};

/// Sums over all events.
struct Prediction {
  std::string backend;
  std::uint64_t seed = 0, events = 0, channels = 0, deposits = 0;
  double photons = 0, unmapped_photons = 0, mixed_photons = 0;  ///< of isotropic light
  double cherenkov_photons = 0, expected = 0;
  std::optional<double> sampled;
  std::uint64_t digest = 0;
  double seconds = 0;
};

/// What the world must enclose for a prediction: the config's sources, and the map's grid.
std::vector<Source> prediction_light(const Config& config, const MemoryMap& map);

/// Throws MismatchError for a mismatch that is not accepted.
Prediction predict(LoadedDetector& detector, const Config& config, const MemoryMap& stored,
                   const PredictRequest& request, Warnings& warnings);

JsonOutput summary_object(const Prediction& prediction, double total_seconds,
                          const Warnings& warnings);

}  // namespace aktis::app
