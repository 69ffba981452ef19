#include "io/config/optics/reader.hpp"

#include <algorithm>
#include <functional>
#include <set>

#include "io/config/optics/builtin_materials.hpp"
#include "io/config/optics/choice_names.hpp"
#include "io/config/optics/extrapolation.hpp"
#include "io/config/optics/surface_reader.hpp"

namespace aktis::config {
namespace {

constexpr Range not_negative{0, 1e15};
constexpr Range duration{0, limits::time};

Mie read_mie(const Node& node, Context& context) {
  node.allow({"length", "forward", "backward", "forward_ratio"});
  return {context.curve(node.at("length"), Quantity::length), node.at("forward").number({-1, 1}),
          node.at("backward", "0").number({-1, 1}), node.at("forward_ratio", "1").number({0, 1})};
}

std::vector<double> numbers(const Node& list, Range range) {
  std::vector<double> result;
  for (const Node& element : list.list()) result.push_back(element.number(range));
  return result;
}

/// An optional list with one number for each component.
std::vector<double> by_component(const std::optional<Node>& list, Range range, std::size_t count) {
  if (!list) return {};
  std::vector<double> result = numbers(*list, range);
  if (result.size() != count) {
    list->fail("this needs one number for each component, so " + std::to_string(count));
  }
  return result;
}

std::vector<double> energies(const Node& list, Range range) {
  std::vector<double> result = numbers(list, range);
  if (result.size() < 2 ||
      std::adjacent_find(result.begin(), result.end(), std::greater_equal<>()) != result.end()) {
    list.fail("this needs at least two energies, each above the one before");
  }
  return result;
}

std::vector<double> by_energy(const Node& list, Range range, std::size_t count) {
  std::vector<double> result = numbers(list, range);
  if (result.size() != count) {
    list.fail("this needs one number for each energy, so " + std::to_string(count));
  }
  return result;
}

ParticleRanges read_ranges(const Node& node) {
  constexpr Range length{1e-30, 1e30};
  node.allow({"energy", "electron", "recoil"});
  const std::vector<double> energy = energies(node.at("energy"), {1e-15, 1e15});
  return {energy, by_energy(node.at("electron"), length, energy.size()),
          by_energy(node.at("recoil"), length, energy.size())};
}

ParticleYield read_particle_yield(const Node& node, std::size_t components) {
  node.allow({"particle", "energy", "photons", "fractions", "decay_times"});
  ParticleYield yield;
  yield.particle = choose(node.at("particle"), "kind of particle", particle_names);
  yield.energy = energies(node.at("energy"), not_negative);
  yield.photons = by_energy(node.at("photons"), not_negative, yield.energy.size());
  yield.fractions = by_component(node.find("fractions"), not_negative, components);
  yield.decay_times = by_component(node.find("decay_times"), duration, components);
  const std::vector<double>& fractions = yield.fractions;
  if (!fractions.empty() && *std::max_element(fractions.begin(), fractions.end()) == 0) {
    node.at("fractions").fail("at least one fraction must be above 0");
  }
  return yield;
}

std::vector<ScintillationComponent> read_components(const Node& list, Context& context) {
  std::vector<ScintillationComponent> components;
  double sum = 0;
  for (const Node& node : list.list()) {
    node.allow({"spectrum", "fraction", "decay_time", "rise_time"});
    components.push_back(
        {read_spectrum(node.at("spectrum"), context), node.at("fraction", "1").number(not_negative),
         node.at("decay_time", "0").number(duration), node.at("rise_time", "0").number(duration)});
    sum += components.back().fraction;
  }
  if (sum == 0) list.fail("this needs a component with a fraction above 0");
  return components;
}

Scintillation read_scintillation(const Node& node, Context& context) {
  node.allow({"yield", "resolution_scale", "birks", "binned", "components", "by_particle"});
  Scintillation result{node.at("yield").number(not_negative),
                       node.at("resolution_scale", "1").number(not_negative),
                       node.at("birks", "0").number(not_negative),
                       node.at("binned", "false").boolean(),
                       read_components(node.at("components"), context),
                       {}};
  std::set<Particle> seen;
  for (const Node& entry : node.at("by_particle", "[]").list()) {
    result.by_particle.push_back(read_particle_yield(entry, result.components.size()));
    if (!seen.insert(result.by_particle.back().particle).second) {
      entry.at("particle").fail("this kind of particle already has a yield");
    }
  }
  return result;
}

/// A built-in material's scintillation, with the numbers that `node` gives. A new yield scales
/// those of all particles.
Scintillation adjusted(Scintillation builtin, const Node& node) {
  node.allow({"yield", "resolution_scale", "birks"});
  if (const auto yield = node.find("yield")) {
    const double factor = yield->number({0, 1e9}) / builtin.yield;
    builtin.yield = yield->number(not_negative);
    for (ParticleYield& own : builtin.by_particle) {
      for (double& photons : own.photons) photons *= factor;
    }
  }
  if (const auto scale = node.find("resolution_scale")) {
    builtin.resolution_scale = scale->number(not_negative);
  }
  if (const auto birks = node.find("birks")) builtin.birks = birks->number(not_negative);
  return builtin;
}

Reemission read_component(const Node& node, Context& context) {
  node.allow({"absorption_length", "probability", "spectrum", "decay_time", "delay", "binned",
              "cut_off", "mean_photons", "beyond"});
  Curve length = context.curve(node.at("absorption_length"), Quantity::length);
  Reemission component = read_reemission(node, context);
  component.absorption_length = std::move(length);
  if (const auto mean = node.find("mean_photons")) {
    component.mean_photons = mean->number({0, limits::mean_photons});
  }
  return component;
}

Material base_material(const std::string& name, const Node& node) {
  if (const auto builtin = node.find("builtin")) {
    const std::vector<std::string> names = builtin_material_names();
    return *builtin_material(
        names[builtin->choice("built-in material", Words(names.begin(), names.end()))]);
  }
  if (!node.find("refractive_index")) {
    node.fail(R"(the key "refractive_index" is missing)" +
              (builtin_material(name)
                   ? R"(; to extend the built-in material, add "builtin": )" + quote(name)
                   : ""));
  }
  return {};
}

Material read_material(const std::string& name, const Node& node, Context& context) {
  node.allow({"builtin", "refractive_index", "group_velocity", "absorption_length",
              "rayleigh_length", "mie", "reemission", "scintillation", "ranges", "rules"});
  Material material = base_material(name, node);
  material.name = name;
  if (const auto index = node.find("refractive_index")) {
    material.has_index = index->is_object() || index->text() != "null";
    material.refractive_index =
        material.has_index ? context.curve(*index, Quantity::index) : Curve::constant(1);
  }
  if (const auto velocity = node.find("group_velocity")) {
    material.group_velocity = context.curve(*velocity, Quantity::amount);
    const std::vector<double>& values = material.group_velocity->y;
    if (*std::min_element(values.begin(), values.end()) < 1e-9 ||
        material.group_velocity->maximum() > 1e9) {
      velocity->fail("a group velocity must lie within 1e-9 to 1e9 mm/ns");
    }
  }
  if (const auto rules = node.find("rules")) material.rules = choose(*rules, "rules", rules_names);
  if (const auto mie = node.find("mie")) material.mie = read_mie(*mie, context);
  if (const auto scintillation = node.find("scintillation")) {
    material.scintillation = material.scintillation && !scintillation->find("components")
                                 ? adjusted(*material.scintillation, *scintillation)
                                 : read_scintillation(*scintillation, context);
  }
  if (const auto ranges = node.find("ranges")) material.ranges = read_ranges(*ranges);
  if (const auto length = node.find("absorption_length")) {
    material.absorption_length = context.curve(*length, Quantity::length);
  }
  if (const auto length = node.find("rayleigh_length")) {
    material.rayleigh_length = context.curve(*length, Quantity::length);
  }
  if (const auto components = node.find("reemission")) {
    for (const Node& component : components->list()) {
      material.reemission.push_back(read_component(component, context));
    }
  }
  return material;
}

}  // namespace

Curve read_spectrum(const Node& node, Context& context) {
  Curve spectrum = context.curve(node, Quantity::spectrum);
  const std::vector<double> wavelengths = spectrum.wavelengths();
  if (wavelengths.front() < limits::min_wavelength || wavelengths.back() > limits::max_wavelength) {
    node.fail("a spectrum must lie within " + format_number(limits::min_wavelength) + " to " +
              format_number(limits::max_wavelength) + " nm");
  }
  return spectrum;
}

Reemission read_reemission(const Node& node, Context& context) {
  Reemission r;
  r.probability = context.curve(node.at("probability", "1"), Quantity::probability);
  r.beyond = read_beyond(node, "probability", {&r.probability});
  r.spectrum = read_spectrum(node.at("spectrum"), context);
  r.decay_time = node.at("decay_time", "0").number(duration);
  r.delay = choose(node.at("delay", R"("exponential")"), "delay", delay_names);
  r.binned = node.at("binned", "false").boolean();
  r.cut_off = node.at("cut_off", "false").boolean();
  return r;
}

Optics::Optics(const Node& root, Context& context, Detector& detector) : detector_(&detector) {
  for (const auto& [name, node] : root.at("materials", "{}").named_members()) {
    materials_.add(name);
    detector.materials.push_back(read_material(name, node, context));
  }
  for (const auto& [name, node] : root.at("surfaces", "{}").named_members()) {
    surfaces_.add(name);
    detector.surfaces.push_back(read_surface(name, node, context));
  }
}

std::uint32_t Optics::material(const Node& name) {
  if (materials_.contains(name.name())) return materials_.at(name);
  std::optional<Material> builtin = builtin_material(name.name());
  if (!builtin) return materials_.at(name, builtin_material_names());
  detector_->materials.push_back(std::move(*builtin));
  return materials_.add(name.name());
}

}  // namespace aktis::config
