#include "drivers/app/loaded_detector.hpp"

#include <algorithm>
#include <set>
#include <stdexcept>
#include <tuple>

#include "backends/bvh/device_bvh_builder.hpp"
#include "core/physics/optics_tables.hpp"
#include "drivers/app/run/run_in_memory.hpp"
#include "drivers/app/scene_changes.hpp"
#include "drivers/app/seeds.hpp"
#include "drivers/cli/setup.hpp"
#include "drivers/geant4/gun.hpp"
#include "geometry/scene/placement/moves.hpp"
#include "io/config/geometry/imported.hpp"
#include "io/config/geometry/moves.hpp"
#include "io/config/live_config.hpp"
#include "io/text/read_file.hpp"

namespace aktis::library {
namespace {

/// All that a Simulation is made with, but for the seed.
auto key_of(const RunSettings& run) {
  return std::tuple(run.max_steps, run.max_lost_fraction, run.velocity, run.weighted, run.batch);
}

LiveConfig read_setup(const Setup& setup) {
  return {setup.text ? *setup.text : read_text(setup.file, limits::config_bytes), setup.file,
          setup.overrides, setup.in_memory};
}

bool sets_seed(const std::vector<std::string>& changes) {
  return std::any_of(changes.begin(), changes.end(),
                     [](const std::string& change) { return change.rfind("/run/seed=", 0) == 0; });
}

/// A warning without its remark on --set, which the next reading of the config lacks.
std::string gist(std::string warning) {
  for (const char* remark : {" (from --set", " (with --set"}) {
    const std::size_t start = warning.find(remark);
    if (start != std::string::npos) warning.erase(start, warning.find(')', start) + 1 - start);
  }
  return warning;
}

bool is_gun(const Source& source) { return std::holds_alternative<ParticleGun>(source.kind); }

/// Marks a detector as running while it lives.
class Running {
 public:
  explicit Running(bool& flag) : flag_(&flag) { flag = true; }
  Running(const Running&) = delete;
  Running& operator=(const Running&) = delete;
  ~Running() { *flag_ = false; }

 private:
  bool* flag_;
};

}  // namespace

class LoadedDetector::State {
 public:
  State(const Setup& setup, Warnings& warnings)
      : live(read_setup(setup)),
        device(setup.backend, setup.device, [this] { simulation_.reset(); }),
        trees_(device.runtime().backend()) {
    adopt(std::move(live), ChangeScope::solids, warnings);
  }

  ProcessLock turn() const {
    ProcessLock held = SharedRuntime::turn();
    if (running_) throw std::logic_error("a detector cannot be run or changed during its own run");
    return held;
  }

  void adopt(LiveConfig next, ChangeScope reach, Warnings& warnings) {
    if (reach != ChangeScope::run) simulation_.reset();
    if (reach == ChangeScope::solids) {
      auto built = std::make_unique<Scene>(std::move(next.config.detector), next.config.sources,
                                           next.warnings, trees_);
      wire(next, *built);
      scene = std::move(built);
    } else if (reach == ChangeScope::optics) {
      change_optics(next);
    } else {
      wire(next, *scene);
    }
    keep_only_optics(next.config);
    add_news(next.warnings, warnings);
    standing_.clear();
    for (const std::string& warning : next.warnings) standing_.insert(gist(warning));
    live = std::move(next);
    if (!seeds.starts_with(live.config.run.seed, live.has_explicit_seed)) {
      seeds = {live.config.run.seed, live.has_explicit_seed};
    }
  }

  void move(const std::vector<Move>& moves, Warnings& warnings) {
    config::Document document("", live.config.resolved);
    LiveConfig next = live.with_recorded(
        config::overrides_for_moves(moves, reverse_moves(moves, scene->detector()),
                                    scene->detector(), config::Node(document).at("geometry")));
    simulation_.reset();
    scene->move(moves, warnings, trees_);
    adopt(std::move(next), ChangeScope::run, warnings);
  }

  void fit(const std::vector<Source>& light) {
    if (fit_world(*scene, light, trees_)) simulation_.reset();
  }

  Simulation& simulation(const std::vector<Source>& light, const RunSettings& settings) {
    fit(light);
    if (!simulation_ || key_of(settings) != key_of(settings_)) {
      simulation_.emplace(device.runtime().backend(), *scene, settings);
      settings_ = settings;
    }
    simulation_->restart(settings.seed);
    return *simulation_;
  }

  Config config_with(const std::vector<std::string>& changes, const InMemoryInputs& in_memory,
                     Warnings& warnings) const {
    if (scope_of(changes, in_memory) != ChangeScope::run) {
      throw InputError(live.config.inputs.at(0).string(),
                       "a run cannot change the materials, the surfaces or the geometry; "
                       "set them before it");
    }
    LiveConfig once = live.changed(changes, in_memory);
    keep_only_optics(once.config);
    add_news(once.warnings, warnings);
    return fire(std::move(once.config), warnings);
  }

  RunReport run(const RunRequest& request) {
    const cli::Stopwatch watch;
    const Running running(running_);
    Warnings warnings = request.earlier_warnings;
    const Config config = config_with(request.changes, request.in_memory, warnings);
    Warnings of_wiring;
    const Wiring own(config, *scene, of_wiring);
    add_news(of_wiring, warnings);
    // A caller's own rows may well be those of an event without light.
    if (request.in_memory.tables.empty()) cli::require_light(config);
    Simulation& ready = simulation(config.sources, config.run);
    ready.set_sources(config.sources, config.run.events, warnings);
    return run_in_memory(config, ready, own, device.runtime(), request, warnings, watch);
  }

  LiveConfig live;
  SharedRuntime device;
  std::unique_ptr<Scene> scene;
  std::optional<Wiring> wiring;
  Seeds seeds;

 private:
  /// The last step of a change that can fail.
  void wire(LiveConfig& next, const Scene& with) {
    const RunSettings& run = next.config.run;
    const OpticsTables checked(with.detector().materials, with.detector().surfaces, run.velocity,
                               run.weighted);
    wiring = Wiring(next.config, with, next.warnings);
  }

  void change_optics(LiveConfig& next) {
    try {
      swap_optics(*scene, next.config.detector, trees_);
      wire(next, *scene);
    } catch (const InputError&) {
      swap_optics(*scene, next.config.detector, trees_);
      Warnings known;
      wiring.emplace(live.config, *scene, known);
      throw;
    }
  }

  void keep_only_optics(Config& config) const {
    config.detector = {};
    config.detector.materials = scene->detector().materials;
    config.detector.surfaces = scene->detector().surfaces;
  }

  /// Each reading of the config gives its old warnings again.
  void add_news(const Warnings& all, Warnings& news) const {
    std::copy_if(
        all.begin(), all.end(), std::back_inserter(news),
        [this](const std::string& warning) { return standing_.count(gist(warning)) == 0; });
  }

  static Config fire(Config config, Warnings& warnings) {
    const auto gun = std::find_if(config.sources.begin(), config.sources.end(), is_gun);
    if (gun == config.sources.end()) return config;
    config::require_geant4_thread(gun->where);
    geant4::fire_guns(config, warnings);
    return config;
  }

  DeviceBvhBuilder trees_;
  std::optional<Simulation> simulation_;
  RunSettings settings_;            ///< of simulation_
  std::set<std::string> standing_;  ///< the gists of the live config's warnings
  bool running_ = false;
};

LoadedDetector::LoadedDetector(const Setup& setup, Warnings& warnings) {
  const ProcessLock turn = SharedRuntime::turn();
  state_ = std::make_unique<State>(setup, warnings);
}

LoadedDetector::~LoadedDetector() {
  const ProcessLock turn = lock_process();
  state_.reset();
}

void LoadedDetector::set(const std::vector<std::string>& changes, Warnings& warnings,
                         const InMemoryInputs& in_memory) {
  const ProcessLock turn = state_->turn();
  state_->adopt(state_->live.changed(changes, in_memory), scope_of(changes, in_memory), warnings);
  if (sets_seed(changes)) state_->seeds = {config().run.seed, true};
}

void LoadedDetector::move(const std::vector<Move>& moves, Warnings& warnings) {
  const ProcessLock turn = state_->turn();
  state_->move(moves, warnings);
}

std::uint32_t LoadedDetector::find_item(const std::string& name) const {
  const ProcessLock turn = lock_process();
  config::Document document("", config().resolved);
  return config::find_item(scene().detector(), config::Node(document).at("geometry"), name);
}

void LoadedDetector::with_seed(std::vector<std::string> changes, const Seeded& work) {
  const ProcessLock turn = state_->turn();
  if (sets_seed(changes)) return work(changes);
  changes.push_back("/run/seed=" + std::to_string(state_->seeds.current()));
  work(changes);
  state_->seeds.advance();
}

RunReport LoadedDetector::run(const RunRequest& request) {
  const ProcessLock turn = state_->turn();
  return state_->run(request);
}

Config LoadedDetector::config_with(const std::vector<std::string>& changes,
                                   const InMemoryInputs& in_memory, Warnings& warnings) const {
  const ProcessLock turn = lock_process();
  return state_->config_with(changes, in_memory, warnings);
}

const Config& LoadedDetector::config() const { return state_->live.config; }
const Scene& LoadedDetector::scene() const { return *state_->scene; }
const IndexNames& LoadedDetector::index_names() const { return state_->wiring->index_names; }
const Runtime& LoadedDetector::runtime() const { return state_->device.runtime(); }

Simulation& LoadedDetector::simulation(const std::vector<Source>& light) {
  return simulation(light, config().run);
}

Simulation& LoadedDetector::simulation(const std::vector<Source>& light,
                                       const RunSettings& settings) {
  const ProcessLock turn = state_->turn();
  return state_->simulation(light, settings);
}

const Scene& LoadedDetector::scene(const std::vector<Source>& light) {
  const ProcessLock turn = state_->turn();
  state_->fit(light);
  return *state_->scene;
}

}  // namespace aktis::library
