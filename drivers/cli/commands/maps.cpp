// aktis export and predict: the commands that read a light map.
#include <fmt/format.h>

#include "core/base/format.hpp"
#include "drivers/app/maps/predict.hpp"
#include "drivers/cli/console.hpp"
#include "drivers/cli/setup.hpp"
#include "io/results/maps/map_file.hpp"
#include "io/results/maps/sparse_writer.hpp"

namespace aktis::cli {
namespace {

std::string prediction_text(const app::Prediction& sums, double seconds) {
  std::vector<TextRow> rows{{"Photons", format_number(sums.photons, 6)},
                            {"Expected hits", format_number(sums.expected, 6)}};
  if (sums.sampled) rows.push_back({"Sampled hits", fmt::format("{:.0f}", *sums.sampled)});
  rows.push_back(
      {"Seconds", fmt::format("{:.3f} in all: predicting {:.3f}", seconds, sums.seconds)});
  rows.push_back({"Digest", hexadecimal(sums.digest)});
  return fmt::format("{} in {} on {}\n\n{}", counted(sums.deposits, "deposit"),
                     counted(sums.events, "event"), sums.backend, text_table("ll", rows));
}

}  // namespace

ExitStatus export_command(const Arguments& arguments) {
  arguments.required("output");
  const std::string& name = arguments.operands.at(0);
  const LightMap map = MapReader(name).whole(MapReader::Times::skip);
  const std::uint64_t voxels = map.layout.grid.voxels(), channels = map.layout.channels();
  if (channels == 0) throw InputError(name, "the map has no channels");
  OutputFile output(arguments, {name}, FileKind::dense_map);
  if (output) write_dense_map(*output, map);
  const std::uint64_t bytes = voxels * channels * sizeof(float);
  output.finish({json_object({{"voxels", voxels}, {"channels", channels}, {"bytes", bytes}}).text(),
                 fmt::format("{} by {}, {}\n", counted(voxels, "voxel"),
                             counted(channels, "channel"), byte_size(bytes)),
                 {}});
  return ExitStatus::done;
}

ExitStatus predict_command(const Arguments& arguments) {
  const app::Stopwatch watch;
  Warnings warnings;
  const std::string map_name = arguments.required("map");
  app::PredictRequest request{arguments.has("nearest") ? Lookup::nearest : Lookup::interpolated,
                              arguments.has("sample"),
                              app::mismatches_named(arguments.values("accept"))};
  Config config = load_run(arguments, warnings);
  const auto map = app::MemoryMap::load(map_name, MapReader::Times::skip);
  OutputFile output(arguments, config.inputs, FileKind::prediction);
  const Runtime runtime = start_runtime(arguments);
  const std::vector<Source> light = app::prediction_light(config, *map);
  app::LoadedDetector detector(std::move(config), &runtime, warnings, light);

  std::optional<SparseWriter<float>> expected;
  std::optional<SparseWriter<std::uint64_t>> sampled;
  if (output) expected.emplace(*output, "expected");
  if (output && request.sample) sampled.emplace(*output, "sampled");
  request.receive = [&](const SparseRows<float>& means, const SparseRows<std::uint64_t>& counts) {
    if (expected) expected->append(means);
    if (sampled) sampled->append(counts);
  };
  const app::Prediction sums = app::predict(detector, detector.config(), *map, request, warnings);
  if (expected) expected->close();
  if (sampled) sampled->close();
  report_warnings(warnings);
  output.finish("predict", detector.config(), app::summary_object(sums, watch.seconds(), warnings),
                prediction_text(sums, watch.seconds()));
  return ExitStatus::done;
}

}  // namespace aktis::cli
