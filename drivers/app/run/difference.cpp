#include "drivers/app/run/difference.hpp"

#include <algorithm>
#include <cstring>

#include <fmt/format.h>
#include "core/base/format.hpp"

namespace aktis::cli {
namespace {

using Fields = std::vector<FieldDifference>;

std::string spelled(std::uint32_t value) { return value == none ? "none" : std::to_string(value); }
std::string spelled(std::int32_t value) { return std::to_string(value); }
std::string spelled(float value) { return fmt::format("{:.{}g}", value, 9); }
std::string spelled(double value) { return fmt::format("{:.{}g}", value, 17); }

std::string spelled(Process process) {
  const auto index = static_cast<std::uint32_t>(process);
  return index < process_count ? process_names[index] : std::to_string(index);
}

template <class T>
std::string spelled(const Vec3<T>& v) {
  return "(" + spelled(v.x) + ", " + spelled(v.y) + ", " + spelled(v.z) + ")";
}

/// Compares bits, so that -0 differs from 0 and a NaN equals itself.
template <class T>
void compare(const char* field, const T& value, const T& reference, Fields& fields) {
  // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison)
  if (std::memcmp(&value, &reference, sizeof(T)) == 0) return;
  fields.push_back({field, spelled(value), spelled(reference)});
}

void compare(const PhotonState& state, const PhotonState& reference, Fields& fields) {
  compare("process", state.process, reference.process, fields);
  compare("position", state.position, reference.position, fields);
  compare("time", state.time, reference.time, fields);
  compare("direction", state.direction, reference.direction, fields);
  compare("polarization", state.polarization, reference.polarization, fields);
  compare("wavelength", state.wavelength, reference.wavelength, fields);
  compare("flags", state.flags, reference.flags, fields);
  compare("steps", state.steps, reference.steps, fields);
  compare("material", state.material, reference.material, fields);
  compare("solid", state.solid, reference.solid, fields);
}

struct Hit {
  std::uint32_t channel = none;
  std::uint32_t flags = 0;
  double time = 0;
  float wavelength = 0, weight = 0;
  Vec3f position, direction;
  std::uint32_t secondary = 0;
  std::int32_t track = 0;
};

void compare(const Hit& hit, const Hit& reference, Fields& fields) {
  compare("hit secondary", hit.secondary, reference.secondary, fields);
  compare("hit track", hit.track, reference.track, fields);
  compare("hit channel", hit.channel, reference.channel, fields);
  compare("hit flags", hit.flags, reference.flags, fields);
  compare("hit time", hit.time, reference.time, fields);
  compare("hit wavelength", hit.wavelength, reference.wavelength, fields);
  compare("hit weight", hit.weight, reference.weight, fields);
  compare("hit position", hit.position, reference.position, fields);
  compare("hit direction", hit.direction, reference.direction, fields);
}

struct History {
  PhotonState initial, final;
  std::vector<Hit> hits;  ///< its own and its secondaries'
};

void compare(const std::vector<Hit>& hits, const std::vector<Hit>& reference, Fields& fields) {
  for (std::size_t i = 0; i < std::max(hits.size(), reference.size()) && fields.empty(); ++i) {
    compare(i < hits.size() ? hits[i] : Hit{}, i < reference.size() ? reference[i] : Hit{}, fields);
  }
}

struct Histories {
  std::vector<History> photons;
  std::uint64_t digest = 0;
};

Histories histories(const Runner& runner, std::uint64_t first, std::uint64_t count) {
  std::vector<History> all(count);
  const Totals totals = runner(first, count, {true, true, false}, [&](const Batch& batch) {
    const Hits& hits = batch.hits;
    std::size_t k = 0;
    for (std::uint64_t i = 0; i < batch.count; ++i) {
      History& history = all.at(batch.first - first + i) = {batch.initial[i], batch.final[i], {}};
      const PhotonId id = batch.ids[i];
      for (; k < hits.event.size && hits.event[k] == id.event && hits.photon[k] == id.photon; ++k) {
        history.hits.push_back({hits.channel[k], hits.flags[k], hits.time[k], hits.wavelength[k],
                                hits.weight[k], hits.position[k], hits.direction[k],
                                hits.secondary[k], hits.track.size > 0 ? hits.track[k] : 0});
      }
    }
  });
  return {std::move(all), totals.digest};
}

/// Secondaries that make no hit show only in the digest. Finds their primary by halving.
Difference by_digest(const Runner& tested, const Runner& reference, std::uint64_t first,
                     std::uint64_t count) {
  const auto digest = [&first](const Runner& runner, std::uint64_t photons) {
    return hexadecimal(runner(first, photons, {}, [](const Batch&) {}).digest);
  };
  while (count > 1) {
    const std::uint64_t half = count / 2;
    const bool is_later = digest(tested, half) == digest(reference, half);
    first += is_later ? half : 0;
    count = is_later ? count - half : half;
  }
  return {first, {}, {{"digest with secondaries", digest(tested, 1), digest(reference, 1)}}};
}

std::vector<PhotonState> track(const Runner& runner, std::uint64_t photon) {
  std::vector<PhotonState> points;
  runner(photon, 1, {false, true, true},
         [&](const Batch& batch) { points.assign(batch.points.begin(), batch.points.end()); });
  return points;
}

/// Replays the photon on both sides to find where they part.
Difference explain(const Runner& tested, const Runner& reference, std::uint64_t photon,
                   const Fields& of_outcome) {
  const std::vector<PhotonState> points = track(tested, photon);
  const std::vector<PhotonState> expected = track(reference, photon);
  for (std::size_t step = 0; step < std::min(points.size(), expected.size()); ++step) {
    Fields fields;
    compare(points[step], expected[step], fields);
    if (!fields.empty()) return {photon, step, fields};
  }
  return {photon, {}, of_outcome};
}

}  // namespace

std::optional<Difference> first_difference(const Runner& tested, const Runner& reference,
                                           std::uint64_t first, std::uint64_t count) {
  const auto [found, digest] = histories(tested, first, count);
  const auto [expected, expected_digest] = histories(reference, first, count);
  for (std::uint64_t i = 0; i < count; ++i) {
    Fields fields;
    compare(found[i].initial, expected[i].initial, fields);
    if (fields.empty()) compare(found[i].final, expected[i].final, fields);
    if (fields.empty()) compare(found[i].hits, expected[i].hits, fields);
    if (!fields.empty()) return explain(tested, reference, first + i, fields);
  }
  if (digest != expected_digest) return by_digest(tested, reference, first, count);
  return {};
}

}  // namespace aktis::cli
