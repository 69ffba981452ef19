#include "io/output/summary.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "io/output/json.hpp"
#include "io/output/text.hpp"

namespace aktis {
namespace {

constexpr std::size_t solids_shown = 10;

using NamedCounts = std::vector<std::pair<std::string, std::uint64_t>>;

/// Every name that has a channel, in the order of its first channel.
NamedCounts detected_by_solid(const Totals& totals, const Legend& legend) {
  NamedCounts counts;
  std::unordered_map<std::string, std::size_t> places;
  for (std::size_t channel = 0; channel < legend.channels.size(); ++channel) {
    const std::string name = as_utf8(legend.solids.at(legend.channels[channel].solid));
    const auto [place, is_new] = places.try_emplace(name, counts.size());
    if (is_new) counts.emplace_back(name, 0);
    if (channel < totals.detected_by_channel.size()) {
      counts[place->second].second += totals.detected_by_channel[channel];
    }
  }
  return counts;
}

/// The largest counts first, and the rest as one.
NamedCounts leading(NamedCounts counts) {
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

std::string fate_table(const Totals& totals, const Legend& legend) {
  const auto all = static_cast<double>(totals.photons + totals.secondaries);
  std::vector<TextRow> rows;
  const auto add = [&](const std::string& label, std::uint64_t count) {
    const double percent = all > 0 ? 100 * static_cast<double>(count) / all : 0;
    rows.push_back({"  " + label, grouped(count), with_decimals(percent, 3) + "%"});
  };
  for (int fate = 0; fate < fate_count; ++fate) {
    std::string label = process_names[fate];
    std::replace(label.begin(), label.end(), '_', ' ');
    add(label, totals.fates[fate]);
    if (static_cast<Process>(fate) != Process::detected) continue;
    for (const auto& [name, count] : leading(detected_by_solid(totals, legend))) {
      add("  by " + name, count);
    }
  }
  return text_table("lrr", rows);
}

std::vector<TextRow> figure_rows(const Summary& summary, const Legend& legend) {
  const Totals& totals = summary.totals;
  const auto photons = static_cast<double>(totals.photons);
  std::vector<TextRow> rows;
  if (totals.fates[static_cast<int>(Process::detected)] > 0) {
    rows.push_back({"Hit time", with_digits(totals.time_mean, 6) + " ns mean, " +
                                    with_digits(totals.time_stddev, 4) + " ns standard deviation"});
    rows.push_back({"Wavelength", with_digits(totals.wavelength_mean, 5) + " nm mean of hits"});
  }
  if (totals.photons > 0) {
    rows.push_back(
        {"Steps", with_decimals(static_cast<double>(totals.steps) / photons, 2) + " a photon"});
  }
  rows.push_back({"Geometry", counted(legend.channels.size(), "channel") + ", " +
                                  counted(summary.geometry.triangles, "triangle") + " (" +
                                  grouped(summary.geometry.placed_triangles) + " placed), " +
                                  byte_size(summary.geometry.bytes)});
  rows.push_back({"Seconds", with_decimals(summary.total_seconds, 3) + " in all: start-up " +
                                 with_decimals(summary.startup_seconds, 3) + ", set-up " +
                                 with_decimals(summary.setup_seconds, 3) + ", transport " +
                                 with_decimals(totals.transport_seconds, 3)});
  if (totals.photons > 0 && totals.transport_seconds > 0) {
    rows.push_back({"Speed", with_digits(photons / totals.transport_seconds / 1e6, 4) +
                                 " million photons/s in transport"});
  }
  rows.push_back({"Digest", hexadecimal(totals.digest)});
  return rows;
}

}  // namespace

std::string summary_json(const Summary& summary, const Legend& legend) {
  const Totals& totals = summary.totals;
  JsonOutput fates = JsonOutput::object();
  for (int fate = 0; fate < fate_count; ++fate) fates.add(process_names[fate], totals.fates[fate]);
  JsonOutput by_solid = JsonOutput::object();
  for (const auto& [name, count] : detected_by_solid(totals, legend)) by_solid.add(name, count);

  const auto object = JsonOutput::object;
  return object({{"backend", summary.backend},
                 {"device", summary.device},
                 {"events", summary.events},
                 {"photons", totals.photons},
                 {"secondaries", totals.secondaries},
                 {"steps", totals.steps},
                 {"fates", fates},
                 {"detected_by_solid", by_solid},
                 {"detected_time",
                  object({{"mean", totals.time_mean}, {"stddev", totals.time_stddev}})},
                 {"detected_wavelength", object({{"mean", totals.wavelength_mean}})},
                 {"geometry", object({{"channels", legend.channels.size()},
                                      {"triangles", summary.geometry.triangles},
                                      {"placed_triangles", summary.geometry.placed_triangles},
                                      {"bytes", summary.geometry.bytes}})},
                 {"seconds", object({{"startup", summary.startup_seconds},
                                     {"setup", summary.setup_seconds},
                                     {"transport", totals.transport_seconds},
                                     {"total", summary.total_seconds}})},
                 {"digest", hexadecimal(totals.digest)},
                 {"warnings", summary.warnings}})
      .text();
}

std::string summary_text(const Summary& summary, const Legend& legend) {
  const Totals& totals = summary.totals;
  std::string heading = counted(totals.photons, "photon");
  if (totals.secondaries > 0) heading += " and " + counted(totals.secondaries, "secondary photon");
  heading += " in " + counted(summary.events, "event") + " on " + summary.backend;
  if (!summary.device.empty()) heading += " (" + printable(summary.device) + ")";
  return heading + "\n\n" + fate_table(totals, legend) + '\n' +
         text_table("ll", figure_rows(summary, legend));
}

}  // namespace aktis
