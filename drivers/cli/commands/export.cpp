// aktis export
#include <fmt/format.h>

#include "core/base/format.hpp"
#include "drivers/cli/output_file.hpp"
#include "io/results/maps/dense_map.hpp"
#include "io/results/maps/map_file.hpp"

namespace aktis::cli {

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

}  // namespace aktis::cli
