#include "io/config/optics/writer.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "io/config/optics/reader.hpp"

namespace aktis::config {
namespace {

using Json = nlohmann::json;

template <class Choice, std::size_t Count>
std::string choice_name(const ChoiceNames<Choice, Count>& names, Choice choice) {
  const auto is_it = [choice](const auto& entry) { return entry.second == choice; };
  return std::string(std::find_if(names.begin(), names.end(), is_it)->first);
}

Json curve_json(const Curve& c) {
  if (c.x.empty()) return c.y.front();
  return {{"axis", c.axis == Axis::energy ? "eV" : "nm"}, {"wavelength", c.x}, {"value", c.y}};
}

Json length_json(const Curve& c) {
  // Only a table can state a unit, so a constant coefficient becomes a table of one point.
  if (c.x.empty() && c.coefficient) return length_json({{500}, c.y, Axis::wavelength, true});
  Json json = curve_json(c);
  if (json.is_object()) json["unit"] = c.coefficient ? "1/mm" : "mm";
  return json;
}

/// The rule is written only beside an efficiency that is a table.
void add_beyond(Json& json, const Extrapolation& rule, const Curve& efficiency) {
  if (efficiency.x.size() > 1) json["beyond"] = rule.end_value ? "end_value" : "refuse";
}

class JsonFieldWriter : public FieldVisitor {
 public:
  static Json write(const FieldList& fields) {
    JsonFieldWriter writer;
    fields(writer);
    return std::move(writer.json_);
  }

  void number(FieldKey key, double& value, double, double) override { at(key.name) = value; }
  void flag(FieldKey key, bool& value) override { at(key.name) = value; }
  void name(std::string_view key, std::string& value) override { at(key) = value; }
  void object(std::string_view key, const FieldList& members) override { at(key) = write(members); }
  bool has(std::string_view, bool is_set) override { return is_set; }

  void word(FieldKey key, std::string_view, const Words& words, std::size_t& index) override {
    at(key.name) = std::string(words[index]);
  }

  void curve(FieldKey key, Curve& value, CurveKind kind) override {
    if (key.presence == Presence::omit_zero && value.x.empty() && value.y.front() == 0) return;
    at(key.name) = kind == CurveKind::length ? length_json(value) : curve_json(value);
  }

  void extrapolation(Extrapolation& rule, std::string_view, Curve& value) override {
    add_beyond(json_, rule, value);
  }

  void rows(std::string_view key, std::size_t count, const RowFields& row) override {
    Json& list = at(key) = Json::array();
    for (std::size_t i = 0; i < count; ++i) {
      list.push_back(write([&](FieldVisitor& visitor) { row(visitor, i); }));
    }
  }

 private:
  Json& at(std::string_view key) { return json_[std::string(key)]; }

  Json json_ = Json::object();
};

Json scintillation_json(const Scintillation& s) {
  Json json{{"yield", s.yield},
            {"resolution_scale", s.resolution_scale},
            {"birks", s.birks},
            {"binned", s.binned}};
  for (const ScintillationComponent& c : s.components) {
    json["components"].push_back({{"spectrum", curve_json(c.spectrum)},
                                  {"fraction", c.fraction},
                                  {"decay_time", c.decay_time},
                                  {"rise_time", c.rise_time}});
  }
  for (const ParticleYield& y : s.by_particle) {
    Json entry{{"particle", choice_name(particle_names, y.particle)},
               {"energy", y.energy},
               {"photons", y.photons}};
    if (!y.fractions.empty()) entry["fractions"] = y.fractions;
    if (!y.decay_times.empty()) entry["decay_times"] = y.decay_times;
    json["by_particle"].push_back(entry);
  }
  return json;
}

}  // namespace

std::string write_material(const Material& m) {
  Json json{{"refractive_index", m.has_index ? curve_json(m.refractive_index) : Json()},
            {"rules", choice_name(rules_names, m.rules)}};
  if (m.group_velocity) json["group_velocity"] = curve_json(*m.group_velocity);
  if (m.absorption_length) json["absorption_length"] = length_json(*m.absorption_length);
  if (m.rayleigh_length) json["rayleigh_length"] = length_json(*m.rayleigh_length);
  if (m.mie) json["mie"] = JsonFieldWriter::write(fields_of(*m.mie));
  for (Reemission shifter : m.reemission) {
    json["reemission"].push_back(
        JsonFieldWriter::write([&](FieldVisitor& visitor) { shifter.fields(visitor, true); }));
  }
  if (m.scintillation) json["scintillation"] = scintillation_json(*m.scintillation);
  if (m.ranges) {
    json["ranges"] = {{"energy", m.ranges->energy},
                      {"electron", m.ranges->electron},
                      {"recoil", m.ranges->recoil}};
  }
  return json.dump();
}

std::string write_surface(const Surface& surface) {
  Json json = JsonFieldWriter::write(fields_of(surface.model));
  for (const Curve* efficiency : efficiencies(surface))
    add_beyond(json, surface.beyond, *efficiency);
  return json.dump();
}

}  // namespace aktis::config
