// aktis predict
#include "backends/maps/predictor.hpp"
#include "drivers/console.hpp"
#include "drivers/maps/common.hpp"
#include "drivers/progress.hpp"
#include "io/output/text.hpp"

namespace aktis::cli {
namespace {

/// Takes the events in order.
class Predictions {
 public:
  Predictions(OutputFile& output, bool sampling, std::uint64_t seed)
      : sampling_(sampling), seed_(seed) {
    if (output) expected_columns_.emplace(*output, "expected");
    if (output && sampling) sampled_columns_.emplace(*output, "sampled");
  }

  void add(const SparseRows<float>& rows) {
    expected += take(rows, expected_columns_);
    if (sampling_) sampled += take(sample_counts(rows, events_, seed_), sampled_columns_);
    events_ += rows.rows();
  }

  void close() {
    if (expected_columns_) expected_columns_->close();
    if (sampled_columns_) sampled_columns_->close();
  }

  double expected = 0, sampled = 0;
  std::uint64_t digest = 0;

 private:
  /// Returns the sum.
  template <class T>
  double take(const SparseRows<T>& rows, std::optional<SparseColumns<T>>& columns) {
    double sum = 0;
    for (std::size_t row = 0; row < rows.rows(); ++row) {
      const auto event = static_cast<std::uint32_t>(events_ + row);
      for (std::uint64_t i = rows.indptr[row]; i < rows.indptr[row + 1]; ++i) {
        const auto value = static_cast<double>(rows.data[i]);
        const Words hash = philox({event, rows.indices[i], 0, 0}, bit_cast<std::uint64_t>(value));
        digest += std::uint64_t{hash.a} << 32U | hash.b;
        sum += value;
      }
    }
    if (columns) columns->append(rows);
    return sum;
  }

  bool sampling_;
  std::uint64_t seed_, events_ = 0;
  std::optional<SparseColumns<float>> expected_columns_;
  std::optional<SparseColumns<std::uint64_t>> sampled_columns_;
};

void warn_of_unmapped(const Predictor& predictor, Warnings& warnings) {
  if (predictor.unmapped_photons() == 0) return;
  warnings.push_back(with_digits(100 * predictor.unmapped_photons() / predictor.photons(), 3) +
                     "% of the light starts beyond the map's grid or in voxels without photons, "
                     "and is left out.");
}

ExitStatus predict(const Arguments& arguments) {
  const Stopwatch watch;
  Warnings warnings;
  const std::string map_name = required(arguments, "map");
  const Config config = load_run(arguments, warnings);
  const LightMap map = MapReader(map_name).whole(MapReader::Times::skip);
  Deposits deposits(config.sources, config.detector.materials,
                    config.maps->map ? config.maps->map->medium : std::nullopt, warnings);
  OutputFile output(arguments, config.inputs);
  const Runtime runtime = start_runtime(arguments);
  Predictor predictor(runtime.backend(), map,
                      arguments.has("nearest") ? Lookup::nearest : Lookup::interpolated);

  const Stopwatch predicting;
  Predictions results(output, arguments.has("sample"), config.run.seed);
  std::uint64_t deposit_count = 0;
  for (std::uint64_t event = 0; event < config.run.events; ++event) {
    const std::vector<Deposit>& own = deposits.of(event);
    deposit_count += own.size();
    predictor.add_event(own);
    if (predictor.full() || event + 1 == config.run.events) results.add(predictor.take());
  }
  results.close();
  const double seconds = predicting.seconds();
  warn_of_unmapped(predictor, warnings);
  report_warnings(warnings);

  JsonOutput json = JsonOutput::object({{"backend", runtime.backend()},
                                        {"events", config.run.events},
                                        {"channels", map.layout.channels()},
                                        {"deposits", deposit_count},
                                        {"photons", predictor.photons()},
                                        {"unmapped_photons", predictor.unmapped_photons()},
                                        {"expected", results.expected}});
  std::vector<TextRow> rows{{"Photons", with_digits(predictor.photons(), 6)},
                            {"Expected hits", with_digits(results.expected, 6)}};
  if (arguments.has("sample")) {
    json.add("sampled", results.sampled);
    rows.push_back({"Sampled hits", with_decimals(results.sampled, 0)});
  }
  json.add("seconds", JsonOutput::object({{"predict", seconds}, {"total", watch.seconds()}}));
  json.add("digest", hexadecimal(results.digest));
  json.add("warnings", warnings);
  rows.push_back({"Seconds", with_decimals(watch.seconds(), 3) + " in all: predicting " +
                                 with_decimals(seconds, 3)});
  rows.push_back({"Digest", hexadecimal(results.digest)});
  output.finish("predict", config, json,
                counted(deposit_count, "deposit") + " in " + counted(config.run.events, "event") +
                    " on " + runtime.backend() + "\n\n" + text_table("ll", rows));
  return ExitStatus::done;
}

}  // namespace

Command predict_command() {
  return {"predict",
          "turn the sources into hits for each event and channel, through a light map",
          {{"map", "FILE", "the light map"},
           {"output,o", "FILE", "the HDF5 file to write"},
           {"sample", "", "also draw Poisson counts"},
           {"nearest", "", "take each point's own voxel, without interpolation"},
           backend_option(),
           device_option()},
          predict};
}

}  // namespace aktis::cli
