#include "io/images/report/report.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/images/report/charts.hpp"
#include "io/images/report/markup.hpp"
#include "io/results/event_light.hpp"
#include "io/text/strings.hpp"

namespace aktis {
namespace {

using namespace markup;

constexpr const char* style =
#include "report.css.inc"
    ;

std::string note(const std::string& text) {
  return element("p", escaped(text), R"( class="note")");
}

std::string section(const std::string& heading, const std::string& content) {
  return element("h2", heading) + '\n' + content + '\n';
}

std::string overview(const RunReader& run, const StoredSummary& summary) {
  std::string text = counted(summary.photons, "photon");
  if (!summary.shard.empty()) text += ", shard " + summary.shard + " of those";
  text += " in " + counted(summary.events, "event") + ", on " + summary.backend;
  if (!summary.device.empty()) text += " (" + summary.device + ")";
  return note(fmt::format("{}, with {:.3g} s of transport. Aktis {}, seed {}, digest {}.", text,
                          summary.transport_seconds,
                          run.file().text_attribute("program_version").value_or(""),
                          run.file().count_attribute("seed").value_or(0), summary.digest));
}

std::string fate_row(const std::string& name, std::uint64_t count, double all,
                     const std::string& kind) {
  return fmt::format(R"(<tr class="{0}"><th>{1}</th><td>{2}</td><td>{3:.3f}%</td>)"
                     R"(<td><div class="bar" style="width:{3:.3f}%"></div></td></tr>)"
                     "\n",
                     kind, escaped(name), grouped(count),
                     all > 0 ? 100 * static_cast<double>(count) / all : 0);
}

std::string fate_table(const StoredSummary& summary) {
  double all = 0;
  for (const NamedCount& fate : summary.fates) all += static_cast<double>(fate.count);
  std::string rows;
  for (const auto& [fate, count] : summary.fates) {
    rows += fate_row(text::replaced(fate, "_", " "), count, all, "fate");
    std::vector<NamedCount> parts = fate == "detected"           ? summary.by_solid
                                    : fate == "surface_absorbed" ? summary.by_surface
                                    : fate == "bulk_absorbed"    ? summary.by_material
                                                                 : std::vector<NamedCount>{};
    std::stable_sort(parts.begin(), parts.end(),
                     [](const NamedCount& a, const NamedCount& b) { return a.count > b.count; });
    for (const NamedCount& part : parts) rows += fate_row(part.name, part.count, all, "part");
  }
  return element("table", rows);
}

/// Chooses round bins that hold all but the highest fraction `tail` of the values, judged from a
/// sample of them.
Histogram empty_histogram(const RunReader& run, const std::string& column, ColourScale axis,
                          double tail) {
  constexpr std::size_t stride = 101;
  const RunReader::Rows all{0, run.file().rows(column)};
  std::vector<double> sample;
  double lowest = 1e300, highest = -1e300;
  in_blocks(all, [&](const RunReader::Rows& rows) {
    const auto values = run.column<double>(column, rows);
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (!(std::abs(values[i]) < 1e30)) run.file().fail(column + " is damaged");
      lowest = std::min(lowest, values[i]);
      highest = std::max(highest, values[i]);
      if (all.count <= rows.count || i % stride == 0) sample.push_back(values[i]);
    }
  });
  std::sort(sample.begin(), sample.end());
  const double kept = (1 - tail) * static_cast<double>(sample.size());
  if (tail > 0) highest = sample[static_cast<std::size_t>(kept)];
  const bool one_value = highest - lowest <= 1e-9 * std::abs(lowest) + 1e-9;
  const double width =
      round_step(one_value ? 1 + 1e-9 * std::abs(lowest) : (highest - lowest) / 45);
  const double spare = one_value ? 10 : 0, first = std::floor(lowest / width) - spare;
  const double bins = std::floor(highest / width) + spare + 1 - first;
  axis.lower = first * width;
  axis.upper = (first + bins) * width;
  return {axis, std::vector<double>(static_cast<std::size_t>(bins))};
}

std::string histogram_of(const RunReader& run, const std::string& group, const std::string& name,
                         const ColourScale& axis, double tail) {
  const std::string column = group + "/" + name;
  if (!run.file().has(column) || run.file().rows(column) == 0) return "";
  Histogram histogram = empty_histogram(run, column, axis, tail);
  const auto bins = static_cast<double>(histogram.bins.size());
  const double lower = histogram.axis.lower, width = (histogram.axis.upper - lower) / bins;
  in_blocks({0, run.file().rows(column)}, [&](const RunReader::Rows& rows) {
    const auto values = run.column<double>(column, rows);
    const auto weights = group == "hits" ? run.column<float>("hits/weight", rows)
                                         : std::vector<float>(rows.count, 1);
    for (std::size_t i = 0; i < rows.count; ++i) {
      const double bin = std::max((values[i] - lower) / width, 0.0);
      (bin < bins ? histogram.bins[static_cast<std::size_t>(bin)] : histogram.overflow) +=
          weights[i];
    }
  });
  return histogram_svg(histogram, group);
}

std::string histograms(const RunReader& run) {
  constexpr double tail = 0.005;
  std::string figures = histogram_of(run, "hits", "time", {"time, ns"}, tail) +
                        histogram_of(run, "hits", "wavelength",
                                     {"wavelength, nm", ColourScale::Colours::spectrum}, 0);
  const std::string readout = run.file().has("signals/event") ? "signals" : "photoelectrons";
  figures += histogram_of(run, readout, "time", {"time, ns"}, tail) +
             histogram_of(run, readout, "charge", {"charge"}, tail);
  return figures.empty() ? note("The file holds no hits.")
                         : element("div", figures, R"( class="pair")");
}

std::string channel_map(const RunReader& run) {
  const std::vector<Channel>& channels = run.index_names().channels;
  if (channels.empty()) return note("The detector has no channels.");
  for (const Channel& channel : channels) {
    const double distance = norm(channel.placement.to_outer({}));
    if (!(distance < 1e30)) run.file().fail("channels/position is damaged");
  }
  std::optional<ChannelLight> light;
  if (run.file().has("channels/hits")) {
    light = {run.column<double>("channels/hits", {0, channels.size()}), {}};
  } else {
    light = read_channel_light(StoredRunColumns(run), {});
  }
  if (!light) return note("The file holds no hits.");
  const auto lit =
      std::count_if(light->charge.begin(), light->charge.end(), [](double x) { return x > 0; });
  return note(grouped(static_cast<std::uint64_t>(lit)) + " of " +
              counted(channels.size(), "channel") +
              " saw light, over all events. Each is drawn at the origin of its solid.") +
         channel_map_svg(channels, light->charge, light->digitized ? "charge" : "hits");
}

std::string warning_list(const StoredSummary& summary) {
  std::string items;
  for (const std::string& warning : summary.warnings) items += element("li", escaped(warning));
  return items.empty() ? note("None.") : element("ul", items);
}

}  // namespace

std::string report_page(const RunReader& run, const std::string& title) {
  const StoredSummary summary = read_stored_summary(run);
  const std::string head =
      R"(<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">)"
      R"(<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">)" +
      element("title", escaped(title)) + element("style", style);
  const std::string body =
      element("h1", escaped(title)) + overview(run, summary) +
      section("Where the light went", fate_table(summary)) + section("Hits", histograms(run)) +
      section("Channels", channel_map(run)) + section("Warnings", warning_list(summary)) +
      section("Config", element("pre", escaped(run.config())));
  return "<!DOCTYPE html>\n" +
         element("html", element("head", head) + element("body", body), R"( lang="en")") + '\n';
}

}  // namespace aktis
