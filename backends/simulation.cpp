#include "backends/simulation.hpp"

#include "backends/engine.hpp"
#include "geometry/scene/locate.hpp"

namespace aktis {
namespace {

// States and tracks take 80 bytes each, on the device and again on the host.
constexpr std::uint64_t most_states = 1 << 20;
constexpr std::uint64_t most_points = 1 << 21;

Location place(const SceneData& scene, const Source& source, Warnings& warnings) {
  if (scene.world.distance(source.position) > 0) {
    throw std::invalid_argument("a source lies outside the world that its scene was built for");
  }
  const Location location = locate(scene, source.position, source.direction);
  const std::string medium = '"' + scene.detector.materials[location.medium].name + '"';
  if (location.on_solid != none && !source.direction) {
    warnings.push_back(source.where + ": the source lies on a face of " +
                       scene.expansion.label(location.on_solid) + ", and is taken to be in " +
                       medium + ". Move it a little to the side that is meant.");
  }
  if (!location.unanimous) {
    warnings.push_back(source.where + ": the faces around the source disagree about its medium, " +
                       "which is taken to be " + medium +
                       ". Check `inside` and `outside` of the open meshes near it.");
  }
  return location;
}

/// The sums of a run, as its batches come in.
struct Progress {
  Totals totals;
  RunSums sums;

  void add(const Launch& launch) {
    const auto note = [&](std::optional<std::uint64_t>& first, std::uint32_t index) {
      if (!first && index != none) first = launch.batch.first + index;
    };
    note(totals.first_lost, launch.first_lost);
    note(totals.first_step_limit, launch.first_step_limit);
    totals.photons += launch.batch.count;
    totals.transport_seconds += launch.seconds;
    sums.add(launch.sums);
  }
};

/// A first pass over some photons tells the length of each track.
std::vector<std::uint32_t> track_lengths(Engine& engine, std::uint64_t first, std::uint32_t count) {
  std::vector<std::uint32_t> lengths;
  for (const PhotonState& state :
       engine.launch(first, count, {false, true, false}, {}).batch.final) {
    lengths.push_back(state.steps + 1);
  }
  engine.take_channel_counts();
  return lengths;
}

}  // namespace

Simulation::Simulation(const std::string& backend, const Scene& scene,
                       const std::vector<Source>& sources, const RunSettings& settings,
                       Warnings& warnings)
    : settings_(settings) {
  const Detector& detector = scene.detector();
  OpticsTables optics(detector.materials, detector.surfaces, settings.velocity);
  std::vector<SourceRecord> records;
  for (const Source& source : sources) {
    const Location location = place(scene.data(), source, warnings);
    const SpectrumRef spectrum = std::visit(
        [&](const auto& given) { return optics.add_spectrum(given); }, source.wavelength);
    photons_per_event_ += source.photons;
    source_materials_.push_back(location.medium);
    records.push_back({location.position, source.time, photons_per_event_, spectrum,
                       cast<float>(source.direction.value_or(Vec3d{})),
                       cast<float>(source.polarization.value_or(Vec3d{})), location.medium,
                       location.volume});
  }
  engine_ = make_engine(backend,
                        {scene.data().tables, optics, records, settings, scene.channels().size()});
  if (settings_.batch == 0) settings_.batch = engine_->preferred_batch();
}

Simulation::~Simulation() = default;

Totals Simulation::run(std::uint64_t first, std::uint64_t count, const Keep& keep,
                       const Receiver& receive) {
  if (first > photons() || count > photons() - first) {
    throw std::out_of_range("photons beyond the end of the run");
  }
  const Keep kept{keep.hits, keep.states || keep.tracks, keep.tracks};
  const std::uint64_t batch =
      kept.states ? std::min(settings_.batch, most_states) : settings_.batch;
  Progress progress;
  std::vector<std::uint64_t>& by_channel = progress.totals.detected_by_channel;
  by_channel.resize(engine_->take_channel_counts().size());  // drops those of an aborted run
  const auto count_channels = [&] {
    const std::vector<std::uint64_t> counts = engine_->take_channel_counts();
    for (std::size_t i = 0; i < counts.size(); ++i) by_channel[i] += counts[i];
  };
  const auto launch = [&](std::uint32_t size, const std::vector<std::uint32_t>& first_points) {
    const Launch result =
        engine_->launch(first + progress.totals.photons, size, kept, first_points);
    progress.add(result);
    if (receive) receive(result.batch);
  };

  while (progress.totals.photons < count) {
    const auto size = static_cast<std::uint32_t>(std::min(batch, count - progress.totals.photons));
    if (!kept.tracks) {
      launch(size, {});
      continue;
    }
    const auto lengths = track_lengths(*engine_, first + progress.totals.photons, size);
    for (std::size_t next = 0; next < size;) {
      std::vector<std::uint32_t> first_points{0};
      while (next < size && first_points.back() < most_points) {
        first_points.push_back(first_points.back() + lengths[next++]);
      }
      launch(static_cast<std::uint32_t>(first_points.size() - 1), first_points);
    }
    count_channels();
  }
  count_channels();
  progress.sums.report(progress.totals);
  return progress.totals;
}

}  // namespace aktis
