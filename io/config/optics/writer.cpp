#include "io/config/optics/writer.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/physics/surfaces/surface.hpp"
#include "io/config/optics/choice_names.hpp"

namespace aktis::config {
namespace {

using Json = nlohmann::json;

template <class Choice, std::size_t Count>
std::string word(const Names<Choice, Count>& names, Choice choice) {
  const auto is_it = [choice](const auto& entry) { return entry.second == choice; };
  return std::string(std::find_if(names.begin(), names.end(), is_it)->first);
}

Json curve(const Curve& c) {
  if (c.x.empty()) return c.y.front();
  return {{"axis", c.axis == Axis::energy ? "eV" : "nm"}, {"wavelength", c.x}, {"value", c.y}};
}

Json length(const Curve& c) {
  if (c.x.empty() && c.coefficient) return length({{500}, c.y, Axis::wavelength, true});
  Json json = curve(c);
  if (json.is_object()) json["unit"] = c.coefficient ? "1/mm" : "mm";
  return json;
}

/// Leaves out a curve that is the constant 0.
void add_if_any(Json& json, const char* key, const Curve& c) {
  if (!c.x.empty() || c.y.front() != 0) json[key] = curve(c);
}

Json complex_index(const ComplexIndex& index) {
  return {{"real", curve(index.real)}, {"imaginary", curve(index.imaginary)}};
}

const char* word(const Extrapolation& beyond) { return beyond.end_value ? "end_value" : "refuse"; }

bool is_table(const Curve* c) { return c->x.size() > 1; }

Json reemission(const Reemission& r) {
  Json json{{"probability", curve(r.probability)},
            {"spectrum", curve(r.spectrum)},
            {"decay_time", r.decay_time},
            {"delay", word(delay_names, r.delay)},
            {"binned", r.binned},
            {"cut_off", r.cut_off}};
  if (is_table(&r.probability)) json["beyond"] = word(r.beyond);
  if (r.mean_photons) json["mean_photons"] = *r.mean_photons;
  return json;
}

Json scintillation(const Scintillation& s) {
  Json json{{"yield", s.yield},
            {"resolution_scale", s.resolution_scale},
            {"birks", s.birks},
            {"binned", s.binned}};
  for (const ScintillationComponent& c : s.components) {
    json["components"].push_back({{"spectrum", curve(c.spectrum)},
                                  {"fraction", c.fraction},
                                  {"decay_time", c.decay_time},
                                  {"rise_time", c.rise_time}});
  }
  for (const ParticleYield& y : s.by_particle) {
    Json entry{{"particle", word(particle_names, y.particle)},
               {"energy", y.energy},
               {"photons", y.photons}};
    if (!y.fractions.empty()) entry["fractions"] = y.fractions;
    if (!y.decay_times.empty()) entry["decay_times"] = y.decay_times;
    json["by_particle"].push_back(entry);
  }
  return json;
}

Json rows(const AngleTable& table, bool only_transmit) {
  Json list = Json::array();
  for (const AngleRow& row : table.rows) {
    Json& json = list.emplace_back(Json{{"angle", row.angle}, {"transmit", curve(row.transmit)}});
    if (only_transmit) continue;
    add_if_any(json, "detect", row.detect);
    add_if_any(json, "diffuse", row.diffuse);
    add_if_any(json, "specular", row.specular);
  }
  return list;
}

Json geant4(const Geant4Surface& s) {
  Json json{{"type", word(surface_type_names, s.type)},
            {"model", word(surface_model_names, s.model)},
            {"finish", word(finish_names, s.finish)},
            {"sigma_alpha", s.sigma_alpha},
            {"polish", s.polish},
            {"roughness_nm", s.roughness_nm},
            {"coating_index", curve(s.coating_index)},
            {"coating_thickness_nm", s.coating_thickness_nm},
            {"frustrated_transmission", s.frustrated_transmission}};
  if (s.reflectivity) json["reflectivity"] = curve(*s.reflectivity);
  add_if_any(json, "transmittance", s.transmittance);
  add_if_any(json, "efficiency", s.efficiency);
  add_if_any(json, "lobe", s.lobe);
  add_if_any(json, "spike", s.spike);
  add_if_any(json, "backscatter", s.backscatter);
  if (s.gap_index) json["gap_index"] = curve(*s.gap_index);
  if (s.complex_index) json["complex_index"] = complex_index(*s.complex_index);
  if (s.type == Geant4Surface::Type::dielectric_dichroic) json["dichroic"] = rows(s.dichroic, true);
  return json;
}

Json film(const ThinFilm& f) {
  return {{"complex_index", complex_index(f.index)},
          {"thickness_nm", f.thickness_nm},
          {"efficiency", curve(f.efficiency)},
          {"diffuse", curve(f.diffuse)},
          {"transmissive", f.transmissive}};
}

}  // namespace

std::string write_material(const Material& m) {
  Json json{{"refractive_index", m.has_index ? curve(m.refractive_index) : Json()},
            {"rules", word(rules_names, m.rules)}};
  if (m.group_velocity) json["group_velocity"] = curve(*m.group_velocity);
  if (m.absorption_length) json["absorption_length"] = length(*m.absorption_length);
  if (m.rayleigh_length) json["rayleigh_length"] = length(*m.rayleigh_length);
  if (m.mie) {
    json["mie"] = {{"length", length(m.mie->length)},
                   {"forward", m.mie->forward},
                   {"backward", m.mie->backward},
                   {"forward_ratio", m.mie->forward_ratio}};
  }
  for (const Reemission& component : m.reemission) {
    json["reemission"].emplace_back(reemission(component))["absorption_length"] =
        length(component.absorption_length);
  }
  if (m.scintillation) json["scintillation"] = scintillation(*m.scintillation);
  if (m.ranges) {
    json["ranges"] = {{"energy", m.ranges->energy},
                      {"electron", m.ranges->electron},
                      {"recoil", m.ranges->recoil}};
  }
  return json.dump();
}

std::string write_surface(const Surface& surface) {
  Json json = Json::object();
  if (const auto* s = std::get_if<Geant4Surface>(&surface.model)) {
    json["geant4"] = geant4(*s);
  } else if (const auto* f = std::get_if<ThinFilm>(&surface.model)) {
    json["film"] = film(*f);
  } else if (const auto* table = std::get_if<AngleTable>(&surface.model)) {
    json["by_angle"] = rows(*table, false);
  } else if (const auto* unmodelled = std::get_if<UnmodelledSurface>(&surface.model)) {
    json["unmodelled"] = unmodelled->kind;
  } else {
    add_if_any(json, "detect", surface.detect);
    add_if_any(json, "absorb", surface.absorb);
    add_if_any(json, "diffuse", surface.diffuse);
    add_if_any(json, "specular", surface.specular);
    if (surface.reemission) json["reemission"] = reemission(*surface.reemission);
  }
  const std::vector<const Curve*> curves = efficiencies(surface);
  if (std::any_of(curves.begin(), curves.end(), is_table)) json["beyond"] = word(surface.beyond);
  return json.dump();
}

}  // namespace aktis::config
