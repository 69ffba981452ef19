#include "io/results/event_light.hpp"

#include <limits>

namespace aktis {
namespace {

RunReader::Rows rows_of(const RunReader& run, const std::string& group, const EventChoice& events) {
  if (events) return run.rows_of_event(group, *events);
  return {0, run.file().rows(group + "/event")};
}

void add_rows(const RunReader& run, const std::string& group, const RunReader::Rows& rows,
              ChannelLight& light) {
  const auto channel = run.column<std::uint32_t>(group + "/channel", rows);
  const auto time = run.column<double>(group + "/time", rows);
  const auto charge = run.column<double>(group + (light.digitized ? "/charge" : "/weight"), rows);
  for (std::size_t i = 0; i < rows.count; ++i) {
    if (channel[i] >= light.charge.size()) run.file().fail(group + "/channel is damaged");
    light.charge[channel[i]] += charge[i];
    light.time[channel[i]] = std::min(light.time[channel[i]], time[i]);
  }
}

}  // namespace

std::optional<ChannelLight> read_channel_light(const RunReader& run, const EventChoice& events) {
  const std::size_t channels = run.index_names().channels.size();
  ChannelLight light{std::vector<double>(channels),
                     std::vector<double>(channels, std::numeric_limits<double>::infinity())};
  for (const std::string group : {"signals", "photoelectrons", "hits"}) {
    if (!run.file().has(group + "/event")) continue;
    light.digitized = group != "hits";
    in_blocks(rows_of(run, group, events),
              [&](const RunReader::Rows& rows) { add_rows(run, group, rows, light); });
    return light;
  }
  if (events || !run.file().has("channels/hits")) return {};
  light.charge = run.column<double>("channels/hits", {0, channels});
  light.timed = false;
  return light;
}

std::vector<TrackSegment> read_tracks(const RunReader& run, const EventChoice& events,
                                      std::uint64_t most) {
  const RunReader::Rows photons = rows_of(run, "photons", events);
  const std::uint64_t count = std::min<std::uint64_t>(most, photons.count);
  std::vector<TrackSegment> pieces;
  for (std::uint64_t i = 0; i < count; ++i) {
    const RunReader::Rows points = run.points_of(photons.first + i * photons.count / count);
    const auto position = run.column<Vec3d>("tracks/position", points);
    const auto wavelength = run.column<float>("tracks/wavelength", points);
    for (std::size_t j = 1; j < points.count; ++j) {
      if (!std::isfinite(norm(position[j] - position[j - 1]) + wavelength[j - 1])) continue;
      pieces.push_back({position[j - 1], position[j], wavelength[j - 1]});
    }
  }
  return pieces;
}

std::vector<Vec3d> read_lost(const RunReader& run, const EventChoice& events, std::size_t most) {
  std::vector<Vec3d> places;
  in_blocks(rows_of(run, "photons", events), [&](const RunReader::Rows& rows) {
    const auto fates = run.column<std::uint32_t>("photons/final/process", rows);
    for (std::size_t i = 0; i < rows.count && places.size() < most; ++i) {
      if (fates[i] != static_cast<std::uint32_t>(Process::lost)) continue;
      places.push_back(run.column<Vec3d>("photons/final/position", {rows.first + i, 1})[0]);
    }
  });
  return places;
}

}  // namespace aktis
