#include "drivers/app/maps/predict.hpp"

#include "backends/maps/make/mapper.hpp"
#include "core/base/format.hpp"
#include "drivers/cli/progress.hpp"

namespace aktis::cli {
namespace {

/// Adds the rows of the events from `first_event` on to the digest, and returns their sum.
template <class T>
double take(const SparseRows<T>& rows, std::uint64_t first_event, std::uint64_t& digest) {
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

/// The share of an event's light that may be left out without a word.
constexpr double negligible_share = 1e-4;

std::string percent(double part, double all) { return format_number(100 * part / all, 3) + "%"; }

/// Refuses an event with light that the map does not describe, unless that is accepted.
void check_event(const MapCompatibility& compatibility, std::uint64_t event,
                 const EventDeposits& light, const MapCoverage& coverage) {
  const double all = coverage.photons + light.outside_region + light.cherenkov;
  const auto check = [&](Mismatch mismatch, double photons, const char* cause, const char* remedy) {
    if (photons <= negligible_share * all || compatibility.accepted().has(mismatch)) return;
    compatibility.accepted().refuse(
        mismatch, compatibility.name(),
        percent(photons, all) + " of the light of event " + std::to_string(event) + " " + cause,
        remedy);
  };
  check(Mismatch::cherenkov, light.cherenkov,
        "is Cherenkov light, which would be left out, as a map holds only isotropic light",
        R"(Use `aktis run`, give the steps "cherenkov": false)");
  check(Mismatch::unmapped, coverage.beyond_grid,
        "starts beyond the map's grid, and would be left out", "Map a larger grid");
  if (compatibility.medium()) {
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

void warn_of_light(const Predicted& sums, Warnings& warnings) {
  const double all = sums.photons + sums.cherenkov_photons;
  const auto add = [&](double photons, const char* words) {
    if (photons <= negligible_share * all) return;
    warnings.push_back(percent(photons, all) + " of the light " + words);
  };
  if (all == 0) {
    warnings.emplace_back(
        R"(The sources give no photons. Steps need a deposit in a material with "scintillation".)");
  }
  add(sums.cherenkov_photons, "is Cherenkov light, and is left out.");
  add(sums.unmapped_photons, "starts where none of the map's photons did, and is left out.");
  add(sums.mixed_photons, "is predicted from voxels that also hold media with other optics.");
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

std::vector<Source> light_around(const Config& config, const VoxelGrid& grid) {
  std::vector<Source> light = config.sources;
  light.push_back(grid_bounding_source(grid));
  return light;
}

Predicted predict_events(const std::string& backend, const LightMap& map,
                         const MapCompatibility& compatibility, const PredictionSettings& settings,
                         const PredictionReceiver& receive) {
  compatibility.check_detector(map.layout, false);
  const Config& config = compatibility.config();
  const Scene& scene = compatibility.scene();
  const VoxelGrid& grid = map.layout.grid;
  const HostLocator locator(scene, grid, count_steps(config.sources));
  const StartRegion region(scene.data(), grid, compatibility.medium());
  DepositFinder deposits(config.sources, scene, locator, region.view(InPlace{}),
                         [&](const auto&... light) { compatibility.check_spectrum(light...); });
  VoxelMedia media(scene, locator, region.view(InPlace{}), grid, compatibility.wavelength());
  Predictor predictor(backend, map, media, settings.lookup);
  const Stopwatch watch;
  Predicted sums;
  sums.backend = backend;
  sums.seed = compatibility.config().run.seed;
  sums.channels = map.layout.channels();
  if (settings.sampling) sums.sampled = 0;
  for (std::uint64_t event = 0; event < config.run.events; ++event) {
    if (settings.before_event) settings.before_event();
    const EventDeposits& light = deposits.of(event);
    const MapCoverage coverage = predictor.add_event(light.deposits);
    check_event(compatibility, event, light, coverage);
    sums.deposits += light.count;
    sums.photons += coverage.photons + light.outside_region;
    sums.unmapped_photons += light.outside_region + coverage.beyond_grid + coverage.in_empty_voxels;
    sums.mixed_photons += coverage.mixed;
    sums.cherenkov_photons += light.cherenkov;
    if (!predictor.full() && event + 1 < config.run.events) continue;

    const SparseRows<float> expected = predictor.take();
    sums.expected += take(expected, sums.events, sums.digest);
    SparseRows<std::uint64_t> sampled;
    if (sums.sampled) {
      sampled = sample_counts(expected, sums.events, config.run.seed);
      *sums.sampled += take(sampled, sums.events, sums.digest);
    }
    sums.events += expected.rows();
    receive(expected, sampled);
  }
  sums.seconds = watch.seconds();
  warn_of_light(sums, compatibility.warnings());
  return sums;
}

JsonOutput summary_object(const Predicted& predicted, double total_seconds,
                          const Warnings& warnings) {
  JsonOutput json = JsonOutput::object({{"backend", predicted.backend},
                                        {"seed", predicted.seed},
                                        {"events", predicted.events},
                                        {"channels", predicted.channels},
                                        {"deposits", predicted.deposits},
                                        {"photons", predicted.photons},
                                        {"unmapped_photons", predicted.unmapped_photons},
                                        {"mixed_photons", predicted.mixed_photons},
                                        {"cherenkov_photons", predicted.cherenkov_photons},
                                        {"expected", predicted.expected}});
  if (predicted.sampled) json.add("sampled", *predicted.sampled);
  json.add("seconds",
           JsonOutput::object({{"predict", predicted.seconds}, {"total", total_seconds}}));
  json.add("digest", hexadecimal(predicted.digest));
  json.add("warnings", warnings);
  return json;
}

}  // namespace aktis::cli
