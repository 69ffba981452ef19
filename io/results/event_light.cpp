#include "io/results/event_light.hpp"

#include <limits>

namespace aktis {
namespace {

void add_light(const RunColumns& run, const std::string& group, const RunColumns::Rows& rows,
               ChannelLight& light) {
  const auto channels = run.numbers(group + "/channel", rows);
  const auto time = run.numbers(group + "/time", rows);
  const auto charge = run.numbers(group + (light.digitized ? "/charge" : "/weight"), rows);
  for (std::size_t i = 0; i < rows.count; ++i) {
    if (!(channels[i] >= 0 && channels[i] < static_cast<double>(light.charge.size()))) {
      run.fail(group + "/channel is damaged");
    }
    const auto channel = static_cast<std::size_t>(channels[i]);
    light.charge[channel] += charge[i];
    light.time[channel] = std::min(light.time[channel], time[i]);
  }
}

}  // namespace

StoredRunColumns::StoredRunColumns(const RunReader& run) : run_(run) {
  name = run.file().name();
  events = read_stored_summary(run).events;
  for (const Channel& channel : run.index_names().channels) {
    channel_positions.push_back(channel.placement.position);
  }
}

RunColumns::Rows StoredRunColumns::rows_of(const std::string& group,
                                           const EventChoice& chosen) const {
  return chosen ? run_.rows_of_event(group, *chosen) : Rows{0, run_.file().rows(group + "/event")};
}

std::optional<ChannelLight> read_channel_light(const RunColumns& run, const EventChoice& events) {
  const std::size_t channels = run.channel_positions.size();
  ChannelLight light{std::vector<double>(channels),
                     std::vector<double>(channels, std::numeric_limits<double>::infinity())};
  for (const std::string group : {"signals", "photoelectrons", "hits"}) {
    if (!run.has(group + "/event")) continue;
    light.digitized = group != "hits";
    in_blocks(run.rows_of(group, events),
              [&](const RunColumns::Rows& rows) { add_light(run, group, rows, light); });
    return light;
  }
  if (events || !run.has("channels/hits")) return {};
  light.charge = run.numbers("channels/hits", {0, channels});
  light.timed = false;
  return light;
}

std::vector<TrackSegment> read_tracks(const RunColumns& run, const EventChoice& events,
                                      std::uint64_t most) {
  const RunColumns::Rows photons = run.rows_of("photons", events);
  const std::uint64_t count = std::min<std::uint64_t>(most, photons.count);
  std::vector<TrackSegment> segments;
  for (std::uint64_t i = 0; i < count; ++i) {
    const RunColumns::Rows points = run.points_of(photons.first + i * photons.count / count);
    const auto position = run.vectors("tracks/position", points);
    const auto wavelength = run.numbers("tracks/wavelength", points);
    for (std::size_t j = 1; j < points.count; ++j) {
      if (!std::isfinite(norm(position[j] - position[j - 1]) + wavelength[j - 1])) continue;
      segments.push_back({position[j - 1], position[j], static_cast<float>(wavelength[j - 1])});
    }
  }
  return segments;
}

std::vector<Vec3d> read_lost(const RunColumns& run, const EventChoice& events, std::size_t most) {
  std::vector<Vec3d> places;
  in_blocks(run.rows_of("photons", events), [&](const RunColumns::Rows& rows) {
    const auto fates = run.numbers("photons/final/process", rows);
    for (std::size_t i = 0; i < rows.count && places.size() < most; ++i) {
      if (fates[i] != static_cast<double>(Process::lost)) continue;
      places.push_back(run.vectors("photons/final/position", {rows.first + i, 1})[0]);
    }
  });
  return places;
}

}  // namespace aktis
