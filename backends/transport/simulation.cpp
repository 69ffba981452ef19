#include "backends/transport/simulation.hpp"

#include <algorithm>

#include "backends/sources/make_emitter.hpp"
#include "backends/sources/point_emitter.hpp"
#include "backends/transport/engine.hpp"
#include "backends/transport/scoring/state_scorer.hpp"
#include "backends/transport/scoring/track_scorer.hpp"

namespace aktis {

/// They are kept between runs, so that their memory is allocated once.
struct Simulation::StateScorers {
  // A state takes 80 bytes, on the device and again on the host.
  static constexpr std::uint64_t max_batch = 1 << 20, max_track_points = 1 << 21;

  explicit StateScorers(const std::string& backend) : states(backend), tracks(backend) {}

  StateScorer states;
  TrackScorer tracks;
};

/// The batches of one call of Simulation::run.
class Simulation::BatchLoop {
 public:
  BatchLoop(Simulation& simulation, Emitter& emitter, const Keep& keep, const Receiver& receive,
            Tally* tally)
      : simulation_(simulation),
        engine_(*simulation.engine_),
        traps_(simulation.traps_),
        emitter_(emitter),
        keep_(keep),
        receive_(receive),
        tally_(tally) {
    engine_.clear_counts();  // an earlier run may have thrown
    if (traps_.found_trap()) traps_ = TrapDetector(simulation_.settings_);
  }

  Totals run(std::uint64_t first, std::uint64_t count, std::uint64_t batch) {
    while (totals_.photons < count) {
      const std::uint64_t next = first + totals_.photons;
      const auto size = static_cast<std::uint32_t>(
          std::min({batch, traps_.max_photons(), count - totals_.photons}));
      const Status status = keep_.tracks ? run_with_tracks(next, size)
                                         : run_batch(next, size, traps_.long_histories());
      if (status == Status::too_many_long_histories) {
        traps_.after_abandoned_launch();
      } else if (status == Status::too_many_secondaries) {
        batch = size / 2;
      } else if (status == Status::endless_secondaries) {
        throw InputError("/materials",
                         "one photon has more than a million secondaries: a shifter that absorbs "
                         "its own light multiplies it without end");
      } else if (traps_.found_trap()) {
        throw TrappedLight(simulation_.settings_.max_steps, finish());
      } else if (const auto warning = traps_.take_warning(); warning && simulation_.warn_) {
        simulation_.warn_(*warning);
      }
    }
    return finish();
  }

 private:
  using Status = BatchResult::Status;

  Totals finish() {
    Totals all = engine_.take_counts();  // first, so that its long lists are not copied
    add_totals(all, totals_);
    return all;
  }

  BatchRequest request_for(std::uint64_t first, std::uint32_t count,
                           const LongHistoryLimit& limit) const {
    return {first, count, simulation_.settings_.seed, traps_.max_steps(), limit};
  }

  BatchResult transport(const BatchRequest& request) {
    if (simulation_.before_launch_) simulation_.before_launch_();
    return engine_.run(emitter_, request);
  }

  Status run_batch(std::uint64_t first, std::uint32_t count, const LongHistoryLimit& limit) {
    BatchRequest request = request_for(first, count, limit);
    request.host_hits = keep_.hits;
    request.device_hits = tally_ != nullptr;
    request.scorers = simulation_.scorers_;
    if (keep_.states) request.scorers.push_back(&simulation_.state_scorers_->states);
    if (keep_.tracks) request.scorers.push_back(&simulation_.state_scorers_->tracks);
    BatchResult result = transport(request);
    if (result.status != Status::done) return result.status;

    Totals part = result.sums.totals();
    part.photons = count;
    part.secondaries = result.secondaries;
    if (result.first_lost != none) part.first_lost = first + result.first_lost;
    if (result.first_step_limit != none) part.first_step_limit = first + result.first_step_limit;
    part.transport_seconds = result.seconds;
    add_totals(totals_, part);
    traps_.after_launch(part);

    ids_.resize(keep_.states ? count : 0);
    for (std::size_t i = 0; i < ids_.size(); ++i) ids_[i] = emitter_.id(first + i);
    result.batch.ids = view_of(ids_);
    if (tally_ != nullptr) tally_->add(first, count, result.device_hits);
    if (receive_) receive_(result.batch);
    return Status::done;
  }

  /// A first pass finds the length of each track. The second runs as many photons at a time as
  /// there is room for their tracks.
  Status run_with_tracks(std::uint64_t first, std::uint32_t count) {
    add_totals(totals_, engine_.take_counts());
    BatchRequest request = request_for(first, count, traps_.long_histories());
    request.scorers = {&simulation_.state_scorers_->states};
    const BatchResult trial = transport(request);
    if (trial.status != Status::done) return trial.status;
    engine_.clear_counts();
    std::vector<std::uint32_t> lengths;
    for (const PhotonState& state : trial.batch.final) lengths.push_back(state.steps + 1);

    Status status = Status::done;
    for (std::uint32_t next = 0; next < count && status == Status::done;) {
      const std::uint32_t begin = next;
      std::vector<std::uint32_t> offsets{0};
      while (next < count && offsets.back() < StateScorers::max_track_points) {
        offsets.push_back(offsets.back() + lengths[next++]);
      }
      simulation_.state_scorers_->tracks.set_offsets(std::move(offsets));
      status = run_batch(first + begin, next - begin, {});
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

Simulation::Simulation(const std::string& backend, const Scene& scene, const RunSettings& settings,
                       const EngineFactory& engine)
    : settings_(settings),
      traps_(settings),
      tables_(backend),
      state_scorers_(std::make_unique<StateScorers>(backend)) {
  const Detector& detector = scene.detector();
  const OpticsTables optics(detector.materials, detector.surfaces, settings.velocity,
                            settings.weighted);
  device_scene_ = {backend, &scene, settings.seed, scene.data().tables.view(tables_),
                   optics.view(tables_)};

  EngineConfig config;
  config.geometry = device_scene_.geometry;
  config.optics = device_scene_.optics;
  config.channels = static_cast<std::uint32_t>(scene.channels().size());
  config.materials = static_cast<std::uint32_t>(detector.materials.size());
  config.surfaces = static_cast<std::uint32_t>(detector.surfaces.size());
  config.primitives = !scene.data().tables.primitives.empty();
  config.patches = !scene.data().tables.patches.empty();
  config.full_optics = optics.needs_full_optics();
  config.secondaries = optics.has_secondaries();
  engine_ = engine ? engine(config) : make_engine(backend, config);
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
  settings_.seed = device_scene_.seed = seed;
  traps_ = TrapDetector(settings_);
  emitter_.reset();
  scorers_.clear();
}

void Simulation::set_sources(const std::vector<Source>& sources, std::uint64_t events,
                             Warnings& warnings) {
  if (std::all_of(sources.begin(), sources.end(), is_prompt_point_or_beam)) {
    emitter_ = std::make_unique<PointEmitter>(device_scene_, sources, events, warnings);
  } else {
    emitter_ = make_emitter(device_scene_, sources, events, warnings);
  }
}

Totals Simulation::run(Emitter& emitter, std::uint64_t first, std::uint64_t count, const Keep& keep,
                       const Receiver& receive, Tally* tally) {
  if (first > emitter.photons() || count > emitter.photons() - first) {
    throw std::out_of_range("photons beyond the end of the run");
  }
  const Keep kept{keep.hits, keep.states || keep.tracks, keep.tracks};
  const std::uint64_t batch =
      kept.states ? std::min(settings_.batch, StateScorers::max_batch) : settings_.batch;
  return BatchLoop(*this, emitter, kept, receive, tally).run(first, count, batch);
}

}  // namespace aktis
