#include "drivers/app/maps/predict.hpp"

#include <fmt/format.h>

#include "backends/maps/make/mapper.hpp"
#include "core/base/format.hpp"
#include "drivers/app/stopwatch.hpp"

namespace aktis::app {
namespace {

/// Adds the rows of the events from `first_event` on to the digest, and returns their sum.
template <class T>
double add_to_digest(const SparseRows<T>& rows, std::uint64_t first_event, std::uint64_t& digest) {
  double sum = 0;
  for (std::size_t row = 0; row < rows.rows(); ++row) {
    const auto event = static_cast<std::uint32_t>(first_event + row);
    for (std::uint64_t i = rows.indptr[row]; i < rows.indptr[row + 1]; ++i) {
      const auto value = static_cast<double>(rows.data[i]);
      const PhiloxWords hash =
          philox({event, rows.indices[i], 0, 0}, bit_cast<std::uint64_t>(value));
      digest += std::uint64_t{hash.a} << 32U | hash.b;
      sum += value;
    }
  }
  return sum;
}

/// The share of an event's light that may be left out without a warning.
constexpr double negligible_share = 1e-4;

std::string percent(double part, double all) { return format_number(100 * part / all, 3) + "%"; }

/// Refuses an event with light that the map does not describe, unless that is accepted.
void check_event(const std::string& map_name, bool has_medium, const Mismatches& accepted,
                 std::uint64_t event, const EventDeposits& light, const MapCoverage& coverage) {
  const double all = coverage.photons + light.outside_region + light.cherenkov;
  const auto check = [&](Mismatch mismatch, double photons, const char* cause, const char* remedy) {
    if (photons <= negligible_share * all || accepted.count(mismatch) > 0) return;
    throw MismatchError(
        mismatch, map_name,
        fmt::format("{} of the light of event {} {}", percent(photons, all), event, cause), remedy);
  };
  check(Mismatch::cherenkov, light.cherenkov,
        "is Cherenkov light, which would be left out, as a map holds only isotropic light",
        R"(Follow the photons in a run, give the steps "cherenkov": false)");
  check(Mismatch::unmapped, coverage.beyond_grid,
        "starts beyond the map's grid, and would be left out", "Map a larger grid");
  if (has_medium) {
    check(Mismatch::unmapped, light.outside_region,
          "starts outside the map's medium, and would be left out",
          "Make the map with another /map/medium or with none");
  } else {
    check(Mismatch::unmapped, light.outside_region,
          "starts inside a sensor or outside the world, and would be left out",
          "Make the map with a /map/medium");
  }
  check(Mismatch::unmapped, coverage.in_empty_voxels,
        "starts in voxels without photons, and would be left out", "Make the map again");
  check(Mismatch::mixed, coverage.mixed,
        "starts in voxels whose visibility is the mean over media with other optics",
        "Make the map with a /map/medium or with smaller voxels");
}

void warn_of_light(const Prediction& sums, Warnings& warnings) {
  const double all = sums.photons + sums.cherenkov_photons;
  const auto add = [&](const char* code, double photons, const char* words) {
    if (photons <= negligible_share * all) return;
    warnings.push_back({code, "", fmt::format("{} of the light {}", percent(photons, all), words)});
  };
  if (all == 0) {
    warnings.push_back(
        {"nothing-to-predict", "",
         R"(The sources give no photons. Steps need a deposit in a material with "scintillation".)"});
  }
  add("cherenkov-left-out", sums.cherenkov_photons, "is Cherenkov light, and is left out.");
  add("unmapped-light", sums.unmapped_photons,
      "starts where none of the map's photons did, and is left out.");
  add("mixed-voxels", sums.mixed_photons,
      "is predicted from voxels that also hold media with other optics.");
}

double count_steps(const std::vector<Source>& sources) {
  double rows = 0;
  for (const Source& source : sources) {
    if (const auto* steps = std::get_if<Steps>(&source.kind)) {
      rows += static_cast<double>(steps->rows->size());
    }
  }
  return rows;
}

}  // namespace

std::vector<Source> prediction_light(const Config& config, const MemoryMap& map) {
  std::vector<Source> light = config.sources;
  light.push_back(grid_bounding_source(map.map().layout.grid));
  return light;
}

Prediction predict(LoadedDetector& detector, const Config& config, const MemoryMap& stored,
                   const PredictRequest& request, Warnings& warnings) {
  detector.enclose(prediction_light(config, stored));
  const Scene& scene = detector.scene();
  const MapCompatibility compatibility(stored, request.accepted, config, scene, warnings);
  compatibility.check_detector(false);
  const std::string& backend = detector.runtime().backend();
  const LightMap& map = stored.map();
  const VoxelGrid& grid = map.layout.grid;
  const std::optional<std::uint32_t> medium = compatibility.medium();
  const HostLocator locator(scene, grid, count_steps(config.sources));
  const StartRegion region(scene.data(), grid, medium);
  DepositFinder deposits(config.sources, scene, locator, region.view(InPlace{}),
                         [&](const auto&... light) { compatibility.check_spectrum(light...); });
  VoxelMedia media(scene, locator, region.view(InPlace{}), grid, compatibility.wavelength());
  Predictor predictor(backend, map, media, request.lookup);
  const Stopwatch watch;
  Prediction sums;
  sums.backend = backend;
  sums.seed = config.run.seed;
  sums.channels = map.layout.channels();
  if (request.sample) sums.sampled = 0;
  for (std::uint64_t event = 0; event < config.run.events; ++event) {
    detector.callbacks.poll();
    const EventDeposits& light = deposits.of(event);
    const MapCoverage coverage = predictor.add_event(light.deposits);
    check_event(stored.name(), medium.has_value(), request.accepted, event, light, coverage);
    sums.deposits += light.count;
    sums.photons += coverage.photons + light.outside_region;
    sums.unmapped_photons += light.outside_region + coverage.beyond_grid + coverage.in_empty_voxels;
    sums.mixed_photons += coverage.mixed;
    sums.cherenkov_photons += light.cherenkov;
    if (!predictor.full() && event + 1 < config.run.events) continue;

    const SparseRows<float> expected = predictor.take();
    sums.expected += add_to_digest(expected, sums.events, sums.digest);
    SparseRows<std::uint64_t> sampled;
    if (sums.sampled) {
      sampled = sample_counts(expected, sums.events, config.run.seed);
      *sums.sampled += add_to_digest(sampled, sums.events, sums.digest);
    }
    sums.events += expected.rows();
    request.receive(expected, sampled);
  }
  sums.seconds = watch.seconds();
  deposits.check_plain_indices(warnings, request.accepted.count(Mismatch::cherenkov) > 0);
  warn_of_light(sums, warnings);
  return sums;
}

JsonOutput summary_object(const Prediction& prediction, double total_seconds,
                          const Warnings& warnings) {
  JsonOutput json = JsonOutput::object({{"backend", prediction.backend},
                                        {"seed", prediction.seed},
                                        {"events", prediction.events},
                                        {"channels", prediction.channels},
                                        {"deposits", prediction.deposits},
                                        {"photons", prediction.photons},
                                        {"unmapped_photons", prediction.unmapped_photons},
                                        {"mixed_photons", prediction.mixed_photons},
                                        {"cherenkov_photons", prediction.cherenkov_photons},
                                        {"expected", prediction.expected}});
  if (prediction.sampled) json.add("sampled", *prediction.sampled);
  json.add("seconds",
           JsonOutput::object({{"predict", prediction.seconds}, {"total", total_seconds}}));
  json.add("digest", hexadecimal(prediction.digest));
  json.add_warnings(warnings);
  return json;
}

}  // namespace aktis::app
