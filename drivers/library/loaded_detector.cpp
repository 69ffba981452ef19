#include "drivers/library/loaded_detector.hpp"

#include <algorithm>
#include <set>
#include <stdexcept>
#include <tuple>

#include "backends/trees/device_trees.hpp"
#include "core/optics_tables.hpp"
#include "drivers/geant4/gun.hpp"
#include "drivers/library/run_in_memory.hpp"
#include "drivers/library/scene_changes.hpp"
#include "drivers/setup.hpp"
#include "io/config/imported.hpp"
#include "io/config/live_config.hpp"
#include "io/files/read_file.hpp"

namespace aktis::library {
namespace {

/// All that a Simulation is made with.
auto key_of(const RunSettings& run) {
  return std::tuple(run.seed, run.max_steps, run.velocity, run.weighted, run.batch);
}

LiveConfig read_setup(const Setup& setup) {
  return {setup.text ? *setup.text : read_text(setup.file, limits::config_bytes), setup.file,
          setup.overrides, setup.supplies};
}

/// The "name" of each item of the geometry's own list, or else nothing.
std::vector<std::string> item_names(const Config& config) {
  config::Document document("", config.resolved);
  std::vector<std::string> names;
  for (const config::Node& item : config::Node(document).at("geometry").at("items", "[]").list()) {
    names.push_back(item.find("name") ? item.at("name").name() : "");
  }
  return names;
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
    adopt(std::move(live), Reach::solids, warnings);
  }

  Turn turn() const {
    Turn held = DeviceUse::turn();
    if (running_) throw std::logic_error("a detector cannot be run or changed during its own run");
    return held;
  }

  void adopt(LiveConfig next, Reach reach, Warnings& warnings) {
    if (reach != Reach::run) simulation_.reset();
    if (reach == Reach::solids) {
      auto built = std::make_unique<Scene>(std::move(next.config.detector), next.config.sources,
                                           next.warnings, trees_);
      wire(next, *built);
      scene = std::move(built);
      if (std::exchange(moved_, false)) {
        warnings.emplace_back("the geometry was built anew from the config, which undid all moves");
      }
    } else if (reach == Reach::optics) {
      change_optics(next);
    } else {
      wire(next, *scene);
    }
    keep_only_optics(next.config);
    add_news(next.warnings, warnings);
    standing_.clear();
    for (const std::string& warning : next.warnings) standing_.insert(gist(warning));
    live = std::move(next);
    fired_.reset();
  }

  void move(const std::vector<Move>& moves, Warnings& warnings) {
    simulation_.reset();
    scene->move(moves, warnings, trees_);
    moved_ = moved_ || !moves.empty();
    Warnings known;
    wiring.emplace(live.config, *scene, known);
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
    return *simulation_;
  }

  Config config_with(const std::vector<std::string>& changes, const Supplies& supplies,
                     Warnings& warnings) const {
    if (reach_of(changes, supplies) != Reach::run) {
      throw InputError(live.config.inputs.at(0).string(),
                       "a run cannot change the materials, the surfaces or the geometry; "
                       "set them before it");
    }
    LiveConfig once = live.changed(changes, supplies);
    keep_only_optics(once.config);
    add_news(once.warnings, warnings);
    return fire(std::move(once.config), warnings);
  }

  RunReport run(const RunRequest& request) {
    const cli::Stopwatch watch;
    const Running running(running_);
    Warnings warnings = request.earlier_warnings;
    if (request.changes.empty() && request.supplies.empty()) {
      if (!fired_) fired_ = fire(live.config, warnings);
      return run(*fired_, *wiring, request, warnings, watch);
    }
    const Config config = config_with(request.changes, request.supplies, warnings);
    Warnings of_wiring;
    const Wiring own(config, *scene, of_wiring);
    add_news(of_wiring, warnings);
    return run(config, own, request, warnings, watch);
  }

  LiveConfig live;
  DeviceUse device;
  std::unique_ptr<Scene> scene;
  std::optional<Wiring> wiring;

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

  Config fire(Config config, Warnings& warnings) const {
    const auto gun = std::find_if(config.sources.begin(), config.sources.end(), is_gun);
    if (gun == config.sources.end()) return config;
    config::require_geant4_thread(gun->where);
    if (moved_ && scene->detector().tree) {
      warnings.push_back(gun->where +
                         ": its particles cross the volumes as they were before moves");
    }
    geant4::fire_guns(config, warnings);
    return config;
  }

  RunReport run(const Config& config, const Wiring& with, const RunRequest& request,
                Warnings& warnings, const cli::Stopwatch& watch) {
    // A caller's own rows may well be those of an event without light.
    if (request.supplies.tables.empty()) cli::require_light(config);
    Simulation& ready = simulation(config.sources, config.run);
    ready.set_sources(config.sources, config.run.events, warnings);
    return run_in_memory(config, ready, with, device.runtime(), request, warnings, watch);
  }

  DeviceTrees trees_;
  std::optional<Simulation> simulation_;
  RunSettings settings_;            ///< of simulation_
  std::optional<Config> fired_;     ///< the live one, with steps in place of guns
  std::set<std::string> standing_;  ///< the gists of the live config's warnings
  bool moved_ = false, running_ = false;
};

LoadedDetector::LoadedDetector(const Setup& setup, Warnings& warnings) {
  const Turn turn = DeviceUse::turn();
  state_ = std::make_unique<State>(setup, warnings);
}

LoadedDetector::~LoadedDetector() {
  const Turn turn = take_turn();
  state_.reset();
}

void LoadedDetector::set(const std::vector<std::string>& changes, Warnings& warnings,
                         const Supplies& supplies) {
  const Turn turn = state_->turn();
  state_->adopt(state_->live.changed(changes, supplies), reach_of(changes, supplies), warnings);
}

void LoadedDetector::move(const std::vector<Move>& moves, Warnings& warnings) {
  const Turn turn = state_->turn();
  state_->move(moves, warnings);
}

std::uint32_t LoadedDetector::find_item(const std::string& name) const {
  const Turn turn = take_turn();
  return library::find_item(scene().detector(), item_names(config()), name);
}

RunReport LoadedDetector::run(const RunRequest& request) {
  const Turn turn = state_->turn();
  return state_->run(request);
}

Config LoadedDetector::config_with(const std::vector<std::string>& changes,
                                   const Supplies& supplies, Warnings& warnings) const {
  const Turn turn = take_turn();
  return state_->config_with(changes, supplies, warnings);
}

const Config& LoadedDetector::config() const { return state_->live.config; }
const Scene& LoadedDetector::scene() const { return *state_->scene; }
const Legend& LoadedDetector::legend() const { return state_->wiring->legend; }
const Runtime& LoadedDetector::runtime() const { return state_->device.runtime(); }

Simulation& LoadedDetector::simulation(const std::vector<Source>& light) {
  return simulation(light, config().run);
}

Simulation& LoadedDetector::simulation(const std::vector<Source>& light,
                                       const RunSettings& settings) {
  const Turn turn = state_->turn();
  return state_->simulation(light, settings);
}

const Scene& LoadedDetector::scene(const std::vector<Source>& light) {
  const Turn turn = state_->turn();
  state_->fit(light);
  return *state_->scene;
}

}  // namespace aktis::library
