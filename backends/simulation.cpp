#include "backends/simulation.hpp"

#include <algorithm>

#include "backends/engine.hpp"
#include "backends/light/make_emitter.hpp"
#include "backends/plain_emitter.hpp"
#include "geometry/scene/scene_data.hpp"

namespace aktis {
namespace {

// States and tracks take 80 bytes each, on the device and again on the host.
constexpr std::uint64_t most_states = 1 << 20;
constexpr std::uint64_t most_points = 1 << 21;

/// The batches of one call of Simulation::run.
class Batches {
 public:
  Batches(Engine& engine, Emitter& emitter, const Keep& keep, const Simulation::Receiver& receive,
          Tally* tally, const std::function<void()>& before_launch)
      : engine_(engine),
        emitter_(emitter),
        keep_(keep),
        receive_(receive),
        tally_(tally),
        before_launch_(before_launch) {
    engine_.clear_counts();  // those of an aborted run
  }

  Totals run(std::uint64_t first, std::uint64_t count, std::uint64_t batch) {
    while (totals_.photons < count) {
      const std::uint64_t next = first + totals_.photons;
      const auto size = static_cast<std::uint32_t>(std::min(batch, count - totals_.photons));
      if (keep_.tracks ? run_tracks(next, size) : launch(next, size, {})) continue;
      if (size == 1) {
        throw InputError("/materials",
                         "one photon has more secondaries than memory holds: a "
                         "shifter that absorbs its own light multiplies it without end");
      }
      batch = size / 2;
    }
    Totals all = engine_.take_counts();  // first, so that its long lists are not copied
    add_totals(all, totals_);
    return all;
  }

 private:
  std::optional<Launch> start(const Job& job) {
    if (before_launch_) before_launch_();
    return engine_.launch(emitter_, job);
  }

  /// False if there was no room for the secondaries.
  bool launch(std::uint64_t first, std::uint32_t count, std::vector<std::uint32_t> first_points) {
    std::optional<Launch> launch =
        start({first, count, keep_, tally_ != nullptr, std::move(first_points)});
    if (!launch) return false;
    Totals part = launch->sums.totals();
    part.photons = count;
    part.secondaries = launch->secondaries;
    if (launch->first_lost != none) part.first_lost = first + launch->first_lost;
    if (launch->first_step_limit != none) part.first_step_limit = first + launch->first_step_limit;
    part.transport_seconds = launch->seconds;
    add_totals(totals_, part);

    ids_.resize(keep_.states ? count : 0);
    for (std::size_t i = 0; i < ids_.size(); ++i) ids_[i] = emitter_.id(first + i);
    launch->batch.ids = {ids_.data(), ids_.size()};
    if (tally_ != nullptr) tally_->add(first, count, launch->device_hits);
    if (receive_) receive_(launch->batch);
    return true;
  }

  /// A first pass tells the length of each track.
  bool run_tracks(std::uint64_t first, std::uint32_t count) {
    add_totals(totals_, engine_.take_counts());
    const std::optional<Launch> trial = start({first, count, {false, true, false}, false, {}});
    if (!trial) return false;
    engine_.clear_counts();
    std::vector<std::uint32_t> lengths;
    for (const PhotonState& state : trial->batch.final) lengths.push_back(state.steps + 1);

    for (std::uint32_t next = 0; next < count;) {
      const std::uint32_t begin = next;
      std::vector<std::uint32_t> first_points{0};
      while (next < count && first_points.back() < most_points) {
        first_points.push_back(first_points.back() + lengths[next++]);
      }
      if (!launch(first + begin, next - begin, std::move(first_points))) return false;
    }
    return true;
  }

  Engine& engine_;
  Emitter& emitter_;
  Keep keep_;
  const Simulation::Receiver& receive_;
  Tally* tally_;
  const std::function<void()>& before_launch_;
  Totals totals_;
  std::vector<PhotonId> ids_;
};

}  // namespace

Simulation::Simulation(const std::string& backend, const Scene& scene, const RunSettings& settings)
    : settings_(settings), tables_(backend) {
  const Detector& detector = scene.detector();
  const OpticsTables optics(detector.materials, detector.surfaces, settings.velocity,
                            settings.weighted);
  stage_ = {backend, &scene, settings.seed, scene.data().tables.view(tables_),
            optics.view(tables_)};

  Load load;
  load.model.geometry = stage_.geometry;
  load.model.optics = stage_.optics;
  load.model.seed = settings.seed;
  load.model.max_steps = settings.max_steps;
  load.channels = static_cast<std::uint32_t>(scene.channels().size());
  load.materials = static_cast<std::uint32_t>(detector.materials.size());
  load.surfaces = static_cast<std::uint32_t>(detector.surfaces.size());
  load.primitives = !scene.data().tables.primitives.empty();
  load.full_optics = optics.needs_full();
  load.multiplies = optics.multiplies();
  engine_ = make_engine(backend, load);
  if (settings_.batch == 0) settings_.batch = engine_->preferred_batch();
}

Simulation::Simulation(const std::string& backend, const Scene& scene,
                       const std::vector<Source>& sources, const RunSettings& settings,
                       Warnings& warnings)
    : Simulation(backend, scene, settings) {
  set_sources(sources, settings.events, warnings);
}

Simulation::~Simulation() = default;

void Simulation::set_sources(const std::vector<Source>& sources, std::uint64_t events,
                             Warnings& warnings) {
  if (std::all_of(sources.begin(), sources.end(), is_plain)) {
    emitter_ = std::make_unique<PlainEmitter>(stage_, sources, events, warnings);
  } else {
    emitter_ = make_emitter(stage_, sources, events, warnings);
  }
}

Totals Simulation::run(Emitter& emitter, std::uint64_t first, std::uint64_t count, const Keep& keep,
                       const Receiver& receive, Tally* tally) {
  if (first > emitter.photons() || count > emitter.photons() - first) {
    throw std::out_of_range("photons beyond the end of the run");
  }
  const Keep kept{keep.hits, keep.states || keep.tracks, keep.tracks};
  return Batches(*engine_, emitter, kept, receive, tally, before_launch_)
      .run(first, count, kept.states ? std::min(settings_.batch, most_states) : settings_.batch);
}

}  // namespace aktis
