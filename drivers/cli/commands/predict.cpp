// aktis predict
#include "drivers/app/maps/predict.hpp"
#include <fmt/format.h>
#include "backends/bvh/device_bvh_builder.hpp"
#include "core/base/format.hpp"
#include "drivers/cli/console.hpp"
#include "drivers/cli/map_common.hpp"
#include "drivers/cli/progress.hpp"

namespace aktis::cli {
namespace {

ExitStatus predict(const Arguments& arguments) {
  const Stopwatch watch;
  Warnings warnings;
  const std::string map_name = required(arguments, "map");
  Accepted accepted(arguments);
  Config config = load_run(arguments, warnings);
  const MapReader stored(map_name);
  const LightMap map = stored.whole(MapReader::Times::skip);
  OutputFile output(arguments, config.inputs, FileKind::prediction);
  const Runtime runtime = start_runtime(arguments);
  const Scene scene(std::move(config.detector), light_around(config, map.layout.grid), warnings,
                    DeviceBvhBuilder(runtime.backend()));
  const MapCompatibility compatibility(map_name, stored.header(), std::move(accepted), config,
                                       scene, warnings);
  const bool sampling = arguments.has("sample");
  std::optional<SparseWriter<float>> expected;
  std::optional<SparseWriter<std::uint64_t>> sampled;
  if (output) expected.emplace(*output, "expected");
  if (output && sampling) sampled.emplace(*output, "sampled");
  const Predicted results =
      predict_events(runtime.backend(), map, compatibility,
                     {arguments.has("nearest") ? Lookup::nearest : Lookup::interpolated, sampling},
                     [&](const SparseRows<float>& means, const SparseRows<std::uint64_t>& counts) {
                       if (expected) expected->append(means);
                       if (sampled) sampled->append(counts);
                     });
  if (expected) expected->close();
  if (sampled) sampled->close();
  report_warnings(warnings);

  std::vector<TextRow> rows{{"Photons", format_number(results.photons, 6)},
                            {"Expected hits", format_number(results.expected, 6)}};
  if (sampling) rows.push_back({"Sampled hits", fmt::format("{:.0f}", *results.sampled)});
  rows.push_back({"Seconds", fmt::format("{:.3f}", watch.seconds()) + " in all: predicting " +
                                 fmt::format("{:.3f}", results.seconds)});
  rows.push_back({"Digest", hexadecimal(results.digest)});
  output.finish("predict", config, summary_object(results, watch.seconds(), warnings),
                counted(results.deposits, "deposit") + " in " +
                    counted(config.run.events, "event") + " on " + runtime.backend() + "\n\n" +
                    text_table("ll", rows));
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
           {"accept", "WHAT",
            "go on in spite of another `detector` or `spectrum`, or of light that is `cherenkov`, "
            "`unmapped`, from `mixed` voxels or `lost` from the map; repeatable",
            true},
           backend_option(),
           device_option()},
          predict};
}

}  // namespace aktis::cli
