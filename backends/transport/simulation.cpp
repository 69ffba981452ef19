#include "backends/transport/simulation.hpp"

#include <algorithm>

#include "backends/sources/make_emitter.hpp"
#include "backends/sources/point_emitter.hpp"
#include "backends/transport/engine.hpp"
#include "geometry/scene/scene_data.hpp"

namespace aktis {
namespace {

// States and tracks take 80 bytes each, on the device and again on the host.
constexpr std::uint64_t most_states = 1 << 20;
constexpr std::uint64_t most_points = 1 << 21;

using Status = Launch::Status;

}  // namespace

/// The batches of one call of Simulation::run.
class Simulation::Batches {
 public:
  Batches(Simulation& simulation, Emitter& emitter, const Keep& keep, const Receiver& receive,
          Tally* tally)
      : simulation_(simulation),
        engine_(*simulation.engine_),
        traps_(simulation.traps_),
        emitter_(emitter),
        keep_(keep),
        receive_(receive),
        tally_(tally) {
    engine_.clear_counts();  // those of an aborted run
    if (traps_.found_trap()) traps_ = TrapDetector(simulation_.settings_);
  }

  Totals run(std::uint64_t first, std::uint64_t count, std::uint64_t batch) {
    while (totals_.photons < count) {
      const std::uint64_t next = first + totals_.photons;
      const auto size = static_cast<std::uint32_t>(
          std::min({batch, traps_.most_photons(), count - totals_.photons}));
      const Status status =
          keep_.tracks ? run_tracks(next, size) : launch(next, size, {}, traps_.long_histories());
      if (status == Status::too_many_long_histories) {
        traps_.after_abandoned_launch();
      } else if (status == Status::too_many_secondaries) {
        if (size == 1) {
          throw InputError("/materials",
                           "one photon has more secondaries than memory holds: a "
                           "shifter that absorbs its own light multiplies it without end");
        }
        batch = size / 2;
      } else if (traps_.found_trap()) {
        throw TrappedLight(simulation_.settings_.max_steps, finish());
      } else if (const std::string warning = traps_.take_warning(); !warning.empty()) {
        if (simulation_.warn_) simulation_.warn_(warning);
      }
    }
    return finish();
  }

 private:
  Totals finish() {
    Totals all = engine_.take_counts();  // first, so that its long lists are not copied
    add_totals(all, totals_);
    return all;
  }

  Launch start(Job job) {
    if (simulation_.before_launch_) simulation_.before_launch_();
    job.seed = simulation_.settings_.seed;
    job.max_steps = traps_.max_steps();
    return engine_.launch(emitter_, job);
  }

  Status launch(std::uint64_t first, std::uint32_t count, std::vector<std::uint32_t> first_points,
                const LongHistoryLimit& long_histories) {
    Launch launch =
        start({first, count, keep_, tally_ != nullptr, std::move(first_points), long_histories});
    if (launch.status != Status::done) return launch.status;
    Totals part = launch.sums.totals();
    part.photons = count;
    part.secondaries = launch.secondaries;
    if (launch.first_lost != none) part.first_lost = first + launch.first_lost;
    if (launch.first_step_limit != none) part.first_step_limit = first + launch.first_step_limit;
    part.transport_seconds = launch.seconds;
    add_totals(totals_, part);
    traps_.after_launch(part);

    ids_.resize(keep_.states ? count : 0);
    for (std::size_t i = 0; i < ids_.size(); ++i) ids_[i] = emitter_.id(first + i);
    launch.batch.ids = {ids_.data(), ids_.size()};
    if (tally_ != nullptr) tally_->add(first, count, launch.device_hits);
    if (receive_) receive_(launch.batch);
    return Status::done;
  }

  /// A first pass tells the length of each track.
  Status run_tracks(std::uint64_t first, std::uint32_t count) {
    add_totals(totals_, engine_.take_counts());
    const Launch trial =
        start({first, count, {false, true, false}, false, {}, traps_.long_histories()});
    if (trial.status != Status::done) return trial.status;
    engine_.clear_counts();
    std::vector<std::uint32_t> lengths;
    for (const PhotonState& state : trial.batch.final) lengths.push_back(state.steps + 1);

    Status status = Status::done;
    for (std::uint32_t next = 0; next < count && status == Status::done;) {
      const std::uint32_t begin = next;
      std::vector<std::uint32_t> first_points{0};
      while (next < count && first_points.back() < most_points) {
        first_points.push_back(first_points.back() + lengths[next++]);
      }
      status = launch(first + begin, next - begin, std::move(first_points), {});
    }
    return status;
  }

  Simulation& simulation_;
  Engine& engine_;
  TrapDetector& traps_;
  Emitter& emitter_;
  Keep keep_;
  const Receiver& receive_;
  Tally* tally_;
  Totals totals_;
  std::vector<PhotonId> ids_;
};

Simulation::Simulation(const std::string& backend, const Scene& scene, const RunSettings& settings)
    : settings_(settings), traps_(settings), tables_(backend) {
  const Detector& detector = scene.detector();
  const OpticsTables optics(detector.materials, detector.surfaces, settings.velocity,
                            settings.weighted);
  stage_ = {backend, &scene, settings.seed, scene.data().tables.view(tables_),
            optics.view(tables_)};

  EngineConfig load;
  load.geometry = stage_.geometry;
  load.optics = stage_.optics;
  load.channels = static_cast<std::uint32_t>(scene.channels().size());
  load.materials = static_cast<std::uint32_t>(detector.materials.size());
  load.surfaces = static_cast<std::uint32_t>(detector.surfaces.size());
  load.primitives = !scene.data().tables.primitives.empty();
  load.full_optics = optics.needs_full_optics();
  load.multiplies = optics.has_secondaries();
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

void Simulation::restart(std::uint64_t seed) {
  settings_.seed = stage_.seed = seed;
  traps_ = TrapDetector(settings_);
  emitter_.reset();
}

void Simulation::set_sources(const std::vector<Source>& sources, std::uint64_t events,
                             Warnings& warnings) {
  if (std::all_of(sources.begin(), sources.end(), is_prompt_point_or_beam)) {
    emitter_ = std::make_unique<PointEmitter>(stage_, sources, events, warnings);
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
  return Batches(*this, emitter, kept, receive, tally)
      .run(first, count, kept.states ? std::min(settings_.batch, most_states) : settings_.batch);
}

}  // namespace aktis
