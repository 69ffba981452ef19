#include "io/results/summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "core/base/format.hpp"
#include "io/text/strings.hpp"

namespace aktis {
namespace {

std::string out_of_all(std::uint64_t count, const Totals& totals) {
  return grouped(count) + " of " + counted(totals.photons + totals.secondaries, "photon");
}

constexpr const char* lost_remedy =
    "The usual causes are solids that overlap, a gap between open meshes, and an "
    "\"inside\" or \"outside\" that is not the medium on that side.";
constexpr const char* step_limit_remedy =
    "Raise /run/max_steps or, if the light is trapped, give its medium an absorption_length.";

constexpr std::size_t solids_shown = 10;

using NamedCounts = std::vector<std::pair<std::string, std::uint64_t>>;

/// Adds up counts under the names that `name_of` gives their indices, in the order of appearance.
template <class NameOf>
NamedCounts by_name(std::size_t size, const std::vector<std::uint64_t>& values,
                    const NameOf& name_of) {
  NamedCounts counts;
  std::unordered_map<std::string, std::size_t> places;
  for (std::size_t i = 0; i < size; ++i) {
    const std::string name = as_utf8(name_of(i));
    const auto [place, is_new] = places.try_emplace(name, counts.size());
    if (is_new) counts.emplace_back(name, 0);
    if (i < values.size()) counts[place->second].second += values[i];
  }
  return counts;
}

/// Counts by the name of the solid, for every solid that is a channel.
NamedCounts by_solid(const std::vector<std::uint64_t>& by_channel, const IndexNames& index_names) {
  return by_name(index_names.channels.size(), by_channel, [&](std::size_t i) {
    return index_names.solids.at(index_names.channels[i].solid);
  });
}

/// Counts by name, without the zeros. An index beyond `names` stands for faces without a surface.
NamedCounts absorbed(const std::vector<std::uint64_t>& values,
                     const std::vector<std::string_view>& names) {
  NamedCounts counts = by_name(values.size(), values, [&](std::size_t i) {
    return i < names.size() ? names[i] : std::string_view("(bare)");
  });
  const auto is_zero = [](const auto& entry) { return entry.second == 0; };
  counts.erase(std::remove_if(counts.begin(), counts.end(), is_zero), counts.end());
  return counts;
}

/// The counts of a fate by solid, surface or material; empty for the other fates.
NamedCounts breakdown_of(Process fate, const Totals& totals, const IndexNames& index_names) {
  switch (fate) {
    case Process::detected:
      return by_solid(totals.detected_by_channel, index_names);
    case Process::surface_absorbed:
      return absorbed(totals.absorbed_by_surface, index_names.surfaces);
    case Process::bulk_absorbed:
      return absorbed(totals.absorbed_by_material, index_names.materials);
    default:
      return {};
  }
}

JsonOutput breakdown_json(Process fate, const Totals& totals, const IndexNames& index_names) {
  JsonOutput parts = JsonOutput::object();
  for (const auto& [name, count] : breakdown_of(fate, totals, index_names)) parts.add(name, count);
  return parts;
}

JsonOutput weights_json(const Totals& totals, const IndexNames& index_names) {
  JsonOutput solids = JsonOutput::object();
  for (const auto& [name, ticks] : by_solid(totals.weight_by_channel, index_names)) {
    solids.add(name, static_cast<double>(ticks) * 0x1p-24);
  }
  return JsonOutput::object(
      {{"sum", totals.weight}, {"sum_of_squares", totals.weight_squared}, {"by_solid", solids}});
}

/// The largest counts first, and the rest as one.
NamedCounts largest_counts(NamedCounts counts) {
  std::stable_sort(counts.begin(), counts.end(),
                   [](const auto& a, const auto& b) { return a.second > b.second; });
  if (counts.size() <= solids_shown + 1) return counts;
  std::uint64_t rest = 0;
  for (std::size_t i = solids_shown; i < counts.size(); ++i) rest += counts[i].second;
  const std::string others = counted(counts.size() - solids_shown, "other");
  counts.resize(solids_shown);
  counts.emplace_back(others, rest);
  return counts;
}

std::string fate_table(const Totals& totals, const IndexNames& index_names) {
  const auto all = static_cast<double>(totals.photons + totals.secondaries);
  std::vector<TextRow> rows;
  const auto add = [&](const std::string& label, std::uint64_t count) {
    const double percent = all > 0 ? 100 * static_cast<double>(count) / all : 0;
    rows.push_back({"  " + label, grouped(count), fmt::format("{:.3f}%", percent)});
  };
  for (int fate = 0; fate < fate_count; ++fate) {
    add(text::replaced(process_names[fate], "_", " "), totals.fates[fate]);
    for (const auto& [name, count] :
         largest_counts(breakdown_of(static_cast<Process>(fate), totals, index_names))) {
      add("  by " + name, count);
    }
  }
  return text_table("lrr", rows);
}

std::vector<TextRow> figure_rows(const Summary& summary, const IndexNames& index_names) {
  const Totals& totals = summary.totals;
  const auto photons = static_cast<double>(totals.photons);
  std::vector<TextRow> rows;
  if (totals.fates[static_cast<int>(Process::detected)] > 0) {
    rows.push_back({"Hit time", fmt::format("{:.6g} ns mean, {:.4g} ns standard deviation",
                                            totals.time_mean, totals.time_stddev)});
    rows.push_back({"Wavelength", fmt::format("{:.5g} nm mean of hits", totals.wavelength_mean)});
  }
  if (summary.weighted) {
    rows.push_back({"Weight", fmt::format("{:.7g} detected, +- {:.3g}", totals.weight,
                                          std::sqrt(totals.weight_squared))});
  }
  if (const auto& readout = summary.readout) {
    rows.push_back(
        {"Readout", fmt::format("{} ({} dark), {}, digest {}",
                                counted(readout->photoelectrons, "photoelectron"),
                                grouped(readout->dark_counts), counted(readout->signals, "signal"),
                                hexadecimal(readout->digest))});
  }
  if (totals.photons > 0) {
    rows.push_back(
        {"Steps", fmt::format("{:.2f} a photon", static_cast<double>(totals.steps) / photons)});
  }
  const auto& geometry = summary.geometry;
  rows.push_back(
      {"Geometry",
       fmt::format("{}, {} ({} placed), {}", counted(index_names.channels.size(), "channel"),
                   counted(geometry.triangles, "triangle"), grouped(geometry.placed_triangles),
                   byte_size(geometry.bytes))});
  std::string seconds = fmt::format(
      "{:.3f} in all: start-up {:.3f}, set-up {:.3f}, transport {:.3f}", summary.total_seconds,
      summary.startup_seconds, summary.setup_seconds, totals.transport_seconds);
  if (summary.merge_seconds > 0) seconds += fmt::format(", merging {:.3f}", summary.merge_seconds);
  rows.push_back({"Seconds", seconds});
  if (totals.photons > 0 && totals.transport_seconds > 0) {
    rows.push_back({"Speed", fmt::format("{:.4g} million photons/s in transport",
                                         photons / totals.transport_seconds / 1e6)});
  }
  rows.push_back({"Digest", hexadecimal(totals.digest)});
  return rows;
}

}  // namespace

std::string lost_light_failure(const Totals& totals, const RunSettings& settings) {
  const std::uint64_t lost = totals.fates[static_cast<int>(Process::lost)];
  const std::uint64_t stopped =
      settings.lowers_step_limit() ? 0 : totals.fates[static_cast<int>(Process::step_limit)];
  if (lost + stopped == 0) return "";
  const double share = static_cast<double>(lost + stopped) /
                       static_cast<double>(totals.photons + totals.secondaries);
  if (share <= settings.max_lost_fraction) return "";
  const std::string limit = "reached the limit of " + counted(settings.max_steps, "step");
  const std::string fate = stopped == 0 ? "got lost" : lost == 0 ? limit : "got lost or " + limit;
  return fmt::format(
      "{} {}, so the results lack light. {} To accept a share of {:.3g}, raise "
      "/run/max_lost_fraction.",
      out_of_all(lost + stopped, totals), fate, lost > stopped ? lost_remedy : step_limit_remedy,
      share);
}

Warnings lost_light_warnings(const Totals& totals, std::uint32_t max_steps,
                             const ReplayCommands& replays) {
  Warnings warnings;
  const auto add = [&](const char* code, Process fate, const std::string& what, const char* remedy,
                       const std::string& replay) {
    const std::uint64_t count = totals.fates[static_cast<int>(fate)];
    if (count == 0) return;
    std::string message = fmt::format("{} {}. {}", out_of_all(count, totals), what, remedy);
    if (!replay.empty()) {
      message += fmt::format(" To see the first one's steps{}:\n  {}",
                             totals.secondaries > 0 ? ", or those of its primary" : "", replay);
    }
    warnings.push_back({code, "", message});
  };
  add("lost-photons", Process::lost, "got lost", lost_remedy, replays.lost);
  add("step-limit", Process::step_limit, "reached the limit of " + counted(max_steps, "step"),
      step_limit_remedy, replays.step_limit);
  return warnings;
}

std::string Summary::failure() const {
  return trapped.empty() ? lost_light_failure(totals, settings) : trapped;
}

JsonOutput summary_object(const Summary& summary, const IndexNames& index_names) {
  const Totals& totals = summary.totals;
  JsonOutput fates = JsonOutput::object();
  for (int fate = 0; fate < fate_count; ++fate) fates.add(process_names[fate], totals.fates[fate]);

  const auto object = JsonOutput::object;
  JsonOutput seconds = object({{"startup", summary.startup_seconds},
                               {"setup", summary.setup_seconds},
                               {"transport", totals.transport_seconds}});
  if (summary.merge_seconds > 0) seconds.add("merge", summary.merge_seconds);
  seconds.add("total", summary.total_seconds);
  JsonOutput result = object(
      {{"backend", summary.backend},
       {"device", summary.device},
       {"seed", summary.settings.seed},
       {"events", summary.events},
       {"photons", totals.photons},
       {"secondaries", totals.secondaries},
       {"steps", totals.steps},
       {"fates", fates},
       {"detected_by_solid", breakdown_json(Process::detected, totals, index_names)},
       {"absorbed_by_surface", breakdown_json(Process::surface_absorbed, totals, index_names)},
       {"absorbed_by_material", breakdown_json(Process::bulk_absorbed, totals, index_names)},
       {"detected_time", object({{"mean", totals.time_mean}, {"stddev", totals.time_stddev}})},
       {"detected_wavelength", object({{"mean", totals.wavelength_mean}})},
       {"geometry", object({{"channels", index_names.channels.size()},
                            {"triangles", summary.geometry.triangles},
                            {"placed_triangles", summary.geometry.placed_triangles},
                            {"bytes", summary.geometry.bytes}})},
       {"seconds", seconds},
       {"digest", hexadecimal(totals.digest)}});
  if (summary.weighted) result.add("detected_weight", weights_json(totals, index_names));
  if (const auto& readout = summary.readout) {
    result.add("readout", object({{"photoelectrons", readout->photoelectrons},
                                  {"dark_counts", readout->dark_counts},
                                  {"signals", readout->signals},
                                  {"digest", hexadecimal(readout->digest)}}));
  }
  if (summary.shard) result.add("shard", summary.shard->text());
  if (!summary.failure().empty()) result.add("failure", summary.failure());
  result.add_warnings(summary.warnings);
  return result;
}

std::string summary_text(const Summary& summary, const IndexNames& index_names) {
  const Totals& totals = summary.totals;
  std::string heading = counted(totals.photons, "photon");
  if (totals.secondaries > 0) heading += " and " + counted(totals.secondaries, "secondary photon");
  if (summary.shard) heading += ", shard " + summary.shard->text() + " of those";
  heading += " in " + counted(summary.events, "event") + " on " + summary.backend;
  if (!summary.device.empty()) heading += " (" + printable(summary.device) + ")";
  return heading + "\n\n" + fate_table(totals, index_names) + '\n' +
         text_table("ll", figure_rows(summary, index_names));
}

}  // namespace aktis
