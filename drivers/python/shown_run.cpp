#include "drivers/python/shown_run.hpp"

#include "drivers/library/process.hpp"
#include "io/output/legend_file.hpp"
#include "io/output/run_file.hpp"

namespace aktis::python {

void write_shown_run(const std::filesystem::path& file, const ShownRun& run) {
  const library::Turn turn = library::take_turn();
  hdf5::File target(file.string(), file.string());
  Legend legend{{}, {}, {""}};
  for (const Vec3d& position : run.channel_positions)
    legend.channels.push_back({0, {{}, position}});
  write_legend(target, legend);
  for (const auto& [path, column] : run.numbers) target.add_column(path, column);
  for (const auto& [path, column] : run.points) target.add_column(path, column);
  target.add_attribute("format", run_file_format);
  target.add_text("summary", run.summary);
  target.close();
}

}  // namespace aktis::python
