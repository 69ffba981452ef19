#include "io/results/run_reader.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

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

using OrderedJson = nlohmann::ordered_json;

/// The object of counts at `key`; empty if the summary lacks it, as those of early versions may.
std::vector<NamedCount> counts_in(const OrderedJson& summary, const char* key) {
  std::vector<NamedCount> counts;
  if (!summary.contains(key)) return counts;
  for (const auto& [name, count] : summary[key].items()) {
    counts.push_back({name, count.get<std::uint64_t>()});
  }
  return counts;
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

StoredSummary read_stored_summary(const RunReader& run) {
  try {
    const OrderedJson summary = OrderedJson::parse(run.summary());
    return {summary.at("backend"),
            summary.at("device"),
            summary.at("digest"),
            summary.value("shard", ""),
            summary.at("events"),
            summary.at("photons"),
            summary.at("seconds").at("transport"),
            counts_in(summary, "fates"),
            counts_in(summary, "detected_by_solid"),
            counts_in(summary, "absorbed_by_surface"),
            counts_in(summary, "absorbed_by_material"),
            summary.at("warnings")};
  } catch (const OrderedJson::exception& error) {
    run.file().fail(std::string("its summary is damaged: ") + error.what());
  }
}

}  // namespace aktis
