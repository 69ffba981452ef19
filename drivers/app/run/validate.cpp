#include "drivers/app/run/validate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "backends/readout/digitizer.hpp"
#include "core/base/format.hpp"
#include "drivers/app/run/rows.hpp"

namespace aktis::app {
namespace {

using Fields = std::vector<FieldDifference>;

std::string spelled(std::uint32_t value) { return value == none ? "none" : std::to_string(value); }
std::string spelled(std::uint64_t value) { return std::to_string(value); }
std::string spelled(std::int32_t value) { return std::to_string(value); }
std::string spelled(float value) { return fmt::format("{:.9g}", value); }
std::string spelled(double value) { return fmt::format("{:.17g}", value); }

std::string spelled(Process process) {
  const auto index = static_cast<std::uint32_t>(process);
  return index < process_count ? process_names[index] : std::to_string(index);
}

template <class T>
std::string spelled(const Vec3<T>& v) {
  return fmt::format("({}, {}, {})", spelled(v.x), spelled(v.y), spelled(v.z));
}

/// Compares bits, so that -0 differs from 0 and a NaN equals itself.
template <class T>
void compare(const std::string& field, const T& value, const T& reference, Fields& fields) {
  // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison)
  if (std::memcmp(&value, &reference, sizeof(T)) == 0) return;
  fields.push_back({field, spelled(value), spelled(reference)});
}

void compare(const PhotonState& state, const PhotonState& reference, Fields& fields) {
  // The process comes first, since a difference in it explains the others.
  compare("process", state.process, reference.process, fields);
  for_each_state_column(StateGroup::final, [&](const ColumnInfo& column, auto member) {
    if constexpr (!std::is_same_v<decltype(member), decltype(&PhotonState::process)>) {
      compare(column.name, state.*member, reference.*member, fields);
    }
  });
}

using Hit = HitTable<SingleValue>;

struct History {
  PhotonState initial, final;
  std::vector<Hit> hits;  ///< its own and its secondaries'
};

void compare(const std::vector<Hit>& hits, const std::vector<Hit>& reference, Fields& fields) {
  Hit missing;
  missing.channel = none;
  const auto compare_column = [&](const ColumnInfo& column, const auto& value, const auto& other) {
    const std::string_view name = column.name;
    if (name != "event" && name != "photon")
      compare(fmt::format("hit {}", name), value, other, fields);
  };
  for (std::size_t i = 0; i < std::max(hits.size(), reference.size()) && fields.empty(); ++i) {
    Hit::for_each_column(compare_column, i < hits.size() ? hits[i] : missing,
                         i < reference.size() ? reference[i] : missing);
  }
}

/// The history of each photon, and the digest of all.
std::pair<std::vector<History>, std::uint64_t> histories(const Runner& runner, std::uint64_t first,
                                                         std::uint64_t count) {
  std::vector<History> all(count);
  const Totals totals = runner(first, count, {true, true, false}, [&](const Batch& batch) {
    const Hits& hits = batch.hits;
    std::size_t k = 0;
    for (std::uint64_t i = 0; i < batch.count; ++i) {
      History& history = all.at(batch.first - first + i) = {batch.initial[i], batch.final[i], {}};
      const PhotonId id = batch.ids[i];
      for (; k < hits.event.size && hits.event[k] == id.event && hits.photon[k] == id.photon; ++k) {
        copy_row(hits, k, history.hits.emplace_back());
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

/// Replays the photon in both runs, to find the first step that differs.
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

/// One of the two runs that are compared, with its readout if there are `sensors`.
class ComparedRun {
 public:
  ComparedRun(Simulation& simulation, const SensorTables* sensors) : simulation_(simulation) {
    if (sensors == nullptr) return;
    const DeviceScene& scene = simulation.device_scene();
    digitizer_ = make_digitizer(scene.backend, *sensors, scene.seed);
    digitizer_->start(0, false, {});
    readout_.emplace(*digitizer_, simulation.emitter(), nullptr);
  }

  /// Each photon's hits must be asked for once, and in order.
  Runner runner() {
    return [this](std::uint64_t first, std::uint64_t count, const Keep& keep,
                  const Simulation::Receiver& receive) {
      return simulation_.run(first, count, keep, receive,
                             keep.hits && readout_ ? &*readout_ : nullptr);
    };
  }

  std::uint64_t readout_digest() {
    readout_.value().end_events(simulation_.emitter().events());
    return digitizer_->finish().totals.digest;
  }

 private:
  Simulation& simulation_;
  std::unique_ptr<Digitizer> digitizer_;
  std::optional<ReadoutTally> readout_;
};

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

Validation validate(LoadedDetector& detector, const Progress& progress, Warnings& warnings) {
  constexpr std::uint64_t slice = 1U << 18U;  // photons whose results take about 110 MB
  const Config& config = detector.config();
  const SensorTables* sensors = config.readout ? &detector.sensors(warnings) : nullptr;
  ComparedRun tested(detector.start_run(config, warnings), sensors);
  RunSettings other_batches = config.run;
  other_batches.batch = config.run.batch == 1009 ? 1013 : 1009;
  Warnings repeated;
  Simulation serial("serial", detector.scene(), config.sources, other_batches, repeated);
  ComparedRun reference(serial, sensors);

  Validation result{detector.runtime().backend(), detector.runtime().device().name, 0, {}};
  if (result.backend == "serial") {
    warnings.push_back({"serial-only", "",
                        "the backend is serial, so there is no other backend to compare it with. "
                        "This shows only that the batch size does not change the results."});
  }
  const std::uint64_t photons = serial.photons();
  while (result.equal_photons < photons && !result.difference) {
    progress(result.equal_photons, photons);
    const std::uint64_t first = result.equal_photons, count = std::min(slice, photons - first);
    result.difference = first_difference(tested.runner(), reference.runner(), first, count);
    result.equal_photons = result.difference ? result.difference->photon : first + count;
  }
  if (result.difference) {
    result.differing_photon = serial.emitter().id(result.difference->photon);
  } else if (sensors != nullptr) {
    result.equal_readout = tested.readout_digest() == reference.readout_digest();
  }
  return result;
}

}  // namespace aktis::app
