#include "io/results/run_reader.hpp"

#include <fmt/format.h>

#include "core/base/search.hpp"
#include "io/results/run_writer.hpp"

namespace aktis {
namespace {

hdf5::Reader open_run(const std::filesystem::path& path) {
  hdf5::Reader file(path);
  const auto format = file.count_attribute("format");
  if (!format || file.text_attribute("kind") || !file.has("names/processes")) {
    file.fail("it is not the output of `aktis run`");
  }
  if (*format > run_file_format) {
    file.fail(fmt::format("it has format {}; use a newer Aktis", *format));
  }
  return file;
}

}  // namespace

RunReader::RunReader(const std::filesystem::path& path)
    : file_(open_run(path)), index_names_(file_) {}

RunReader::Rows RunReader::rows_of_event(const std::string& group, std::uint64_t event) const {
  const std::string path = group + "/event";
  if (!file_.has(path)) return {};
  const auto count_below = [&](std::uint64_t limit) {
    return partition_index(std::uint64_t{0}, file_.rows(path), [&](std::uint64_t row) {
      return file_.column<std::uint64_t>(path, row, 1)[0] < limit;
    });
  };
  const std::uint64_t first = count_below(event);
  return {first, event == UINT64_MAX ? 0 : count_below(event + 1) - first};
}

RunReader::Rows RunReader::points_of(std::uint64_t photon_row) const {
  const auto ends = file_.column<std::uint64_t>("tracks/indptr", photon_row, 2);
  if (ends[1] < ends[0]) file_.fail("tracks/indptr is damaged");
  return {ends[0], ends[1] - ends[0]};
}

}  // namespace aktis
