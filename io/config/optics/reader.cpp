#include "io/config/optics/reader.hpp"

#include <algorithm>
#include <set>

#include "io/config/optics/builtin_materials.hpp"

namespace aktis::config {
namespace {

constexpr Range amount_range{0, 1e15};
constexpr Range duration_range{0, limits::time};

/// A list of `count` numbers, one for `each` energy or component.
std::vector<double> read_one_for(const char* each, const Node& list, Range range,
                                 std::size_t count) {
  std::vector<double> result = list.numbers(range);
  if (result.size() != count) list.fail("this needs one number for each {}, so {}", each, count);
  return result;
}

std::vector<double> read_energies(const Node& list, Range range) {
  std::vector<double> result = list.numbers(range);
  if (result.size() < 2 ||
      std::adjacent_find(result.begin(), result.end(), std::greater_equal<>()) != result.end()) {
    list.fail("this needs at least two energies, each above the one before");
  }
  return result;
}

ParticleRanges read_ranges(const Node& node) {
  constexpr Range length{1e-30, 1e30};
  node.allow({"energy", "electron", "recoil"});
  const std::vector<double> energy = read_energies(node.at("energy"), {1e-15, 1e15});
  return {energy, read_one_for("energy", node.at("electron"), length, energy.size()),
          read_one_for("energy", node.at("recoil"), length, energy.size())};
}

ParticleYield read_particle_yield(const Node& node, std::size_t components) {
  node.allow({"particle", "energy", "photons", "fractions", "decay_times"});
  ParticleYield yield;
  yield.particle = choose(node.at("particle"), "kind of particle", particle_names);
  yield.energy = read_energies(node.at("energy"), amount_range);
  yield.photons = read_one_for("energy", node.at("photons"), amount_range, yield.energy.size());
  if (const auto list = node.find("fractions"))
    yield.fractions = read_one_for("component", *list, amount_range, components);
  if (const auto list = node.find("decay_times"))
    yield.decay_times = read_one_for("component", *list, duration_range, components);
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
    components.push_back({read_spectrum(node.at("spectrum"), context),
                          node.at("fraction", "1").number(amount_range),
                          node.at("decay_time", "0").number(duration_range),
                          node.at("rise_time", "0").number(duration_range)});
    sum += components.back().fraction;
  }
  if (sum == 0) list.fail("this needs a component with a fraction above 0");
  return components;
}

Scintillation read_scintillation(const Node& node, Context& context) {
  node.allow({"yield", "resolution_scale", "birks", "binned", "components", "by_particle"});
  Scintillation result{node.at("yield").number(amount_range),
                       node.at("resolution_scale", "1").number(amount_range),
                       node.at("birks", "0").number(amount_range),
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

/// A built-in material's scintillation, with the numbers that `node` gives. A new yield also scales
/// the yields by particle.
Scintillation adjust_builtin(Scintillation builtin, const Node& node) {
  node.allow({"yield", "resolution_scale", "birks"});
  if (const auto yield = node.find("yield")) {
    const double factor = yield->number({0, 1e9}) / builtin.yield;
    builtin.yield = yield->number(amount_range);
    for (ParticleYield& own : builtin.by_particle) {
      for (double& photons : own.photons) photons *= factor;
    }
  }
  if (const auto scale = node.find("resolution_scale")) {
    builtin.resolution_scale = scale->number(amount_range);
  }
  if (const auto birks = node.find("birks")) builtin.birks = birks->number(amount_range);
  return builtin;
}

Material base_material(const std::string& name, const Node& node) {
  if (const auto builtin = node.find("builtin")) {
    builtin->choice("built-in material", builtin_material_names());
    return *builtin_material(builtin->name());
  }
  if (node.find("refractive_index")) return {};
  const std::string advice = R"(; to extend the built-in material, add "builtin": )" + quote(name);
  node.fail(R"(the key "refractive_index" is missing{})", builtin_material(name) ? advice : "");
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
  if (const auto mie = node.find("mie")) {
    read_fields(*mie, context, fields_of(material.mie.emplace()));
  }
  if (const auto scintillation = node.find("scintillation")) {
    material.scintillation = material.scintillation && !scintillation->find("components")
                                 ? adjust_builtin(*material.scintillation, *scintillation)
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
      Reemission& shifter = material.reemission.emplace_back();
      read_fields(component, context, [&](FieldVisitor& f) { shifter.fields(f, true); });
    }
  }
  return material;
}

}  // namespace

Curve read_spectrum(const Node& node, Context& context) {
  Curve spectrum = context.curve(node, Quantity::spectrum);
  const std::vector<double> wavelengths = spectrum.wavelengths();
  if (wavelengths.front() < limits::min_wavelength || wavelengths.back() > limits::max_wavelength) {
    node.fail("a spectrum must lie within {} to {} nm", limits::min_wavelength,
              limits::max_wavelength);
  }
  return spectrum;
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
