// The work of `aktis predict`, without its files.
#pragma once

#include <functional>
#include <optional>

#include "backends/maps/predictor.hpp"
#include "core/description.hpp"
#include "io/output/json.hpp"

namespace aktis::cli {

struct PredictionSettings {
  RunSettings run;
  Lookup lookup = Lookup::interpolated;
  bool sampling = false;
  std::function<void()> before_event{};  ///< optional; it may throw
};

/// Sums over all events.
struct Predicted {
  std::string backend;
  std::uint64_t events = 0, channels = 0, deposits = 0;
  double photons = 0, unmapped_photons = 0, expected = 0;
  std::optional<double> sampled;
  std::uint64_t digest = 0;
  double seconds = 0;
};

/// Takes consecutive events. Without sampling, `sampled` has no rows.
using PredictionReceiver = std::function<void(const SparseRows<float>& expected,
                                              const SparseRows<std::uint64_t>& sampled)>;

Predicted predict_events(const std::string& backend, const LightMap& map, Deposits& deposits,
                         const PredictionSettings& settings, Warnings& warnings,
                         const PredictionReceiver& receive);

JsonOutput summary_object(const Predicted& predicted, double total_seconds,
                          const Warnings& warnings);

}  // namespace aktis::cli
