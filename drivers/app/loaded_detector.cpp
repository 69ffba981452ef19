#include "drivers/app/loaded_detector.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "core/base/assert.hpp"
#include "core/base/format.hpp"
#include "core/physics/optics_tables.hpp"
#include "geometry/scene/scene_data.hpp"
#include "io/config/json/document.hpp"

namespace aktis::app {
namespace {

/// The settings that a Simulation is built for.
auto fixed_settings(const RunSettings& run) {
  return std::tuple(run.max_steps, run.max_lost_fraction, run.velocity, run.weighted, run.batch);
}

/// As in `: 12 of "pmt", 4 of "sipm"`; empty if the channels have one name, or very many.
std::string channels_by_name(const Scene& scene) {
  std::map<std::string_view, std::uint64_t> counts;
  for (const std::string_view name : channel_names(scene)) ++counts[name];
  if (counts.size() < 2 || counts.size() > 10) return "";
  std::string text;
  for (const auto& [name, count] : counts) {
    text += fmt::format("{} {} of {}", text.empty() ? ':' : ',', grouped(count), quote(name));
  }
  return text;
}

IndexNames index_names_of(const Scene& scene, const std::optional<ChannelIds>& ids) {
  IndexNames names;
  names.channels = scene.channels();
  const Detector& detector = scene.detector();
  for (const Material& material : detector.materials) names.materials.emplace_back(material.name);
  for (const Surface& surface : detector.surfaces) names.surfaces.emplace_back(surface.name);
  for (std::uint32_t placed = 0; placed < scene.statistics().placed_solids; ++placed) {
    names.solids.emplace_back(scene.solid(placed).name);
  }
  if (!ids) return names;
  if (ids->ids.size() != names.channels.size()) {
    throw InputError(
        ids->where,
        fmt::format("it has {}, but the detector has {}{}", counted(ids->ids.size(), "id"),
                    counted(names.channels.size(), "channel"), channels_by_name(scene)));
  }
  names.channel_ids = ids->ids;
  return names;
}

/// Works out the world and the nesting again. That repeats warnings which the user has seen.
void arrange_again(Scene& scene, const BvhBuilder& builder) {
  Warnings known;
  scene.move({}, known, builder);
}

/// Exchanges values, and notes whether any two differed.
class Swapper {
 public:
  bool differed = false;

  template <class T>
  void values(T& a, T& b) {
    differed = differed || a != b;
    std::swap(a, b);
  }

  /// Two entries count as different only if their `trait` differs.
  template <class T, class Trait>
  void lists(std::vector<T>& a, std::vector<T>& b, const Trait& trait) {
    const auto agree = [&](const T& x, const T& y) { return trait(x) == trait(y); };
    differed = differed || !std::equal(a.begin(), a.end(), b.begin(), b.end(), agree);
    a.swap(b);
  }

  void items(std::vector<Item>& a, std::vector<Item>& b) {
    for (std::size_t i = 0; i < a.size(); ++i) {
      auto* solid = std::get_if<Solid>(&a[i].content);
      if (solid == nullptr) continue;
      auto& other = std::get<Solid>(b.at(i).content);
      values(solid->inside, other.inside);
      values(solid->outside, other.outside);
      values(solid->surface, other.surface);
    }
  }

  void hierarchies(VolumeTree& a, VolumeTree& b) {
    for (std::size_t i = 0; i < a.logical.size(); ++i) {
      values(a.logical[i].skin, b.logical.at(i).skin);
      values(a.logical[i].sensor, b.logical.at(i).sensor);
    }
    for (std::size_t i = 0; i < a.physical.size(); ++i) {
      values(a.physical[i].sensor, b.physical.at(i).sensor);
    }
    lists(a.borders, b.borders,
          [](const Border& border) { return std::tie(border.from, border.to, border.surface); });
  }
};

Bounds around(const std::vector<Source>& sources) {
  Bounds light;
  for (const Source& source : sources) {
    for (const Vec3d& corner : bounding_points(source)) light.add(corner);
  }
  return light;
}

bool is_same(const Bounds& a, const Bounds& b) { return a.lower == b.lower && a.upper == b.upper; }

/// Exchanges the materials and the surfaces, and which of them each solid has, with a detector that
/// has the same solids. So a second call undoes the first. The meshes keep their BVHs.
void swap_optics(Scene& scene, Detector& other, const BvhBuilder& builder) {
  Detector& own = scene.data().detector;
  Swapper swap;
  swap.lists(own.materials, other.materials, [](const Material& m) { return m.has_index; });
  swap.lists(own.surfaces, other.surfaces, can_detect);
  if (own.tree) {
    swap.hierarchies(*own.tree, other.tree.value());
  } else {
    swap.values(own.world, other.world);
    swap.items(own.items, other.items);
    for (std::size_t i = 0; i < own.parts.size(); ++i) {
      swap.items(own.parts[i].items, other.parts.at(i).items);
    }
  }
  if (swap.differed) arrange_again(scene, builder);
}

/// Gives the scene the world that a new Scene with `sources` would have. Returns whether that is a
/// change.
bool fit_world(Scene& scene, const std::vector<Source>& sources, const BvhBuilder& builder) {
  SceneData& data = scene.data();
  Bounds wanted = around(sources), had = std::exchange(data.light, wanted);
  for (std::uint32_t i = 0; i < data.expansion.solids.size() && !is_same(had, wanted); ++i) {
    const Bounds solid = data.world_bounds(i);
    had.add(solid);
    wanted.add(solid);
  }
  if (is_same(had, wanted)) return false;
  arrange_again(scene, builder);
  return true;
}

}  // namespace

void require_light(const Config& config) {
  if (std::any_of(config.sources.begin(), config.sources.end(), may_emit)) return;
  const auto is_noisy = [](const Sensor& sensor) { return sensor.dark_rate > 0; };
  const std::vector<Sensor> sensors = config.readout.value_or(Readout{}).sensors;
  if (std::any_of(sensors.begin(), sensors.end(), is_noisy)) return;
  throw InputError(config_name(config) + ": /sources",
                   R"(the run has no photons; it needs a source such as )"
                   R"({"type": "point", "photons": 1000, "wavelength": 400})");
}

LoadedDetector::LoadedDetector(Config config, const Runtime* runtime, Warnings& warnings,
                               const std::optional<std::vector<Source>>& light)
    : config_(std::move(config)), runtime_(runtime) {
  if (runtime != nullptr) device_bvh_builder_.emplace(runtime->backend());
  scene_ = std::make_unique<Scene>(std::move(config_.detector), light ? *light : config_.sources,
                                   warnings, bvh_builder());
  keep_optics();
}

const Runtime& LoadedDetector::runtime() const {
  AKTIS_EXPECT(runtime_ != nullptr);
  return *runtime_;
}

const IndexNames& LoadedDetector::index_names() const {
  if (!index_names_) index_names_ = index_names_of(*scene_, config_.channel_ids);
  return *index_names_;
}

const SensorTables& LoadedDetector::sensors(Warnings& warnings) {
  if (sensors_) return *sensors_;
  return sensors_.emplace(config_.readout.value_or(Readout{}), channel_names(*scene_), warnings);
}

void LoadedDetector::enclose(const std::vector<Source>& light) {
  if (fit_world(*scene_, light, bvh_builder())) simulation_.reset();
}

Simulation& LoadedDetector::restart(const RunSettings& settings) {
  if (!simulation_ || fixed_settings(settings) != fixed_settings(simulation_settings_)) {
    simulation_.emplace(runtime().backend(), *scene_, settings);
    simulation_settings_ = settings;
  }
  simulation_->restart(settings.seed);
  simulation_->before_launch(callbacks.poll);
  simulation_->on_warning(callbacks.warn);
  return *simulation_;
}

Simulation& LoadedDetector::start_run(const Config& config, Warnings& warnings) {
  enclose(config.sources);
  restart(config.run).set_sources(config.sources, config.run.events, warnings);
  return *simulation_;
}

Digitizer& LoadedDetector::digitizer(std::uint64_t seed, Warnings& warnings) {
  if (!digitizer_ || seed != digitizer_seed_) {
    digitizer_.reset();
    digitizer_ = make_digitizer(runtime().backend(), sensors(warnings), seed);
    digitizer_seed_ = seed;
  }
  return *digitizer_;
}

std::string LoadedDetector::recorded_config(const Config& config) const {
  if (config.run.seed == config_.run.seed) return config.resolved;
  return config::with_seed(config.resolved, config.run.seed);
}

void LoadedDetector::update(Config next, ChangeScope scope, Warnings& warnings) {
  if (scope != ChangeScope::run) release_device();
  if (scope == ChangeScope::solids) {
    auto built =
        std::make_unique<Scene>(std::move(next.detector), next.sources, warnings, bvh_builder());
    match(next, *built, warnings);
    scene_ = std::move(built);
  } else {
    scope == ChangeScope::optics ? change_optics(next, warnings) : match(next, *scene_, warnings);
    next.mesh_units = config_.mesh_units;  // the meshes were not read again
  }
  config_ = std::move(next);
  keep_optics();
}

void LoadedDetector::move(const std::vector<Move>& moves, Warnings& warnings) {
  simulation_.reset();
  scene_->move(moves, warnings, bvh_builder());
}

void LoadedDetector::release_device() {
  simulation_.reset();
  digitizer_.reset();
}

const BvhBuilder& LoadedDetector::bvh_builder() const {
  static const BvhBuilder on_host{};
  return device_bvh_builder_ ? *device_bvh_builder_ : on_host;
}

void LoadedDetector::match(const Config& config, const Scene& scene, Warnings& warnings) {
  const OpticsTables checked(scene.detector().materials, scene.detector().surfaces,
                             config.run.velocity, config.run.weighted);
  IndexNames names = index_names_of(scene, config.channel_ids);
  SensorTables sensors(config.readout.value_or(Readout{}), channel_names(scene), warnings);
  digitizer_.reset();
  index_names_ = std::move(names);
  sensors_ = std::move(sensors);
}

void LoadedDetector::change_optics(Config& next, Warnings& warnings) {
  try {
    swap_optics(*scene_, next.detector, bvh_builder());
    match(next, *scene_, warnings);
  } catch (const InputError&) {
    swap_optics(*scene_, next.detector, bvh_builder());
    Warnings known;
    validate(known);
    throw;
  }
}

/// The scene owns the detector, so the config gets back only its materials and surfaces.
void LoadedDetector::keep_optics() {
  config_.detector = {};
  config_.detector.materials = scene_->detector().materials;
  config_.detector.surfaces = scene_->detector().surfaces;
}

}  // namespace aktis::app
