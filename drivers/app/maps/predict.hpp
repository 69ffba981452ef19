// The work of `aktis predict`, without its files.
#pragma once

#include <functional>
#include <optional>

#include "backends/maps/predict/predictor.hpp"
#include "drivers/app/maps/compatibility.hpp"
#include "io/results/json.hpp"

namespace aktis::cli {

struct PredictionSettings {
  Lookup lookup = Lookup::interpolated;
  bool sampling = false;
  std::function<void()> before_event{};  ///< optional; it may throw
};

/// Sums over all events.
struct Predicted {
  std::string backend;
  std::uint64_t seed = 0, events = 0, channels = 0, deposits = 0;
  double photons = 0, unmapped_photons = 0, mixed_photons = 0;  ///< of isotropic light
  double cherenkov_photons = 0, expected = 0;
  std::optional<double> sampled;
  std::uint64_t digest = 0;
  double seconds = 0;
};

/// Takes consecutive events. Without sampling, `sampled` has no rows.
using PredictionReceiver = std::function<void(const SparseRows<float>& expected,
                                              const SparseRows<std::uint64_t>& sampled)>;

/// A config's sources, with those for which a Scene's world holds the map's grid too.
std::vector<Source> light_around(const Config& config, const VoxelGrid& grid);

/// The events of the agreement's config, whose scene is for `light_around`. Throws InputError for
/// each mismatch that is not accepted.
Predicted predict_events(const std::string& backend, const LightMap& map,
                         const MapCompatibility& compatibility, const PredictionSettings& settings,
                         const PredictionReceiver& receive);

JsonOutput summary_object(const Predicted& predicted, double total_seconds,
                          const Warnings& warnings);

}  // namespace aktis::cli
