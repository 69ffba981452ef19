#include "drivers/python/shown_run.hpp"

#include "drivers/app/shared_runtime.hpp"
#include "io/results/index_names_file.hpp"
#include "io/results/run_writer.hpp"

namespace aktis::python {

void write_shown_run(const std::filesystem::path& file, const ShownRun& run) {
  const library::ProcessLock turn = library::lock_process();
  hdf5::Writer target(file.string(), file.string());
  IndexNames index_names{{}, {}, {""}};
  for (const Vec3d& position : run.channel_positions)
    index_names.channels.push_back({0, {{}, position}});
  write_index_names(target, index_names);
  for (const auto& [path, column] : run.numbers) target.add_column(path, column);
  for (const auto& [path, column] : run.points) target.add_column(path, column);
  target.add_attribute("format", run_file_format);
  target.add_text("summary", run.summary);
  target.close();
}

}  // namespace aktis::python
