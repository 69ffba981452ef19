#include "drivers/maps/predicting.hpp"

#include "drivers/progress.hpp"
#include "io/output/text.hpp"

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
      const Words hash = philox({event, rows.indices[i], 0, 0}, bit_cast<std::uint64_t>(value));
      digest += std::uint64_t{hash.a} << 32U | hash.b;
      sum += value;
    }
  }
  return sum;
}

void warn_of_unmapped(const Predicted& predicted, Warnings& warnings) {
  if (predicted.unmapped_photons == 0) return;
  warnings.push_back(with_digits(100 * predicted.unmapped_photons / predicted.photons, 3) +
                     "% of the light starts beyond the map's grid or in voxels without photons, "
                     "and is left out.");
}

}  // namespace

Predicted predict_events(const std::string& backend, const LightMap& map, Deposits& deposits,
                         const PredictionSettings& settings, Warnings& warnings,
                         const PredictionReceiver& receive) {
  Predictor predictor(backend, map, settings.lookup);
  const Stopwatch watch;
  Predicted sums;
  sums.backend = backend;
  sums.channels = map.layout.channels();
  if (settings.sampling) sums.sampled = 0;
  for (std::uint64_t event = 0; event < settings.run.events; ++event) {
    if (settings.before_event) settings.before_event();
    const std::vector<Deposit>& own = deposits.of(event);
    sums.deposits += own.size();
    predictor.add_event(own);
    if (!predictor.full() && event + 1 < settings.run.events) continue;

    const SparseRows<float> expected = predictor.take();
    sums.expected += take(expected, sums.events, sums.digest);
    SparseRows<std::uint64_t> sampled;
    if (sums.sampled) {
      sampled = sample_counts(expected, sums.events, settings.run.seed);
      *sums.sampled += take(sampled, sums.events, sums.digest);
    }
    sums.events += expected.rows();
    receive(expected, sampled);
  }
  sums.photons = predictor.photons();
  sums.unmapped_photons = predictor.unmapped_photons();
  sums.seconds = watch.seconds();
  warn_of_unmapped(sums, warnings);
  return sums;
}

JsonOutput summary_object(const Predicted& predicted, double total_seconds,
                          const Warnings& warnings) {
  JsonOutput json = JsonOutput::object({{"backend", predicted.backend},
                                        {"events", predicted.events},
                                        {"channels", predicted.channels},
                                        {"deposits", predicted.deposits},
                                        {"photons", predicted.photons},
                                        {"unmapped_photons", predicted.unmapped_photons},
                                        {"expected", predicted.expected}});
  if (predicted.sampled) json.add("sampled", *predicted.sampled);
  json.add("seconds",
           JsonOutput::object({{"predict", predicted.seconds}, {"total", total_seconds}}));
  json.add("digest", hexadecimal(predicted.digest));
  json.add("warnings", warnings);
  return json;
}

}  // namespace aktis::cli
