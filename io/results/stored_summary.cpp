#include "io/results/stored_summary.hpp"

#include <nlohmann/json.hpp>

namespace aktis {
namespace {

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
