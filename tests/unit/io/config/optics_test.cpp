// Reading and writing materials and surfaces, and the agreement of their keys with the schema.
#include <fstream>
#include <nlohmann/json.hpp>
#include <set>

#include "io/config/optics/writer.hpp"
#include "tests/unit/io/config/support.hpp"

namespace aktis::config_test {
namespace {

using config::write_material;
using config::write_surface;
using testing::HasSubstr;

template <class Owner>
const Owner& named(const std::vector<Owner>& owners, const std::string& name) {
  return owners.at(std::find_if(owners.begin(), owners.end(),
                                [&](const Owner& owner) { return owner.name == name; }) -
                   owners.begin());
}

Detector sample() {
  Warnings ignored;
  return read_config(folder / "optics.json", {}, ignored).detector;
}

template <class Owner>
void expect_same_curves(const Owner& a, const Owner& b) {
  const std::vector<NamedCurve> first = named_curves(a), second = named_curves(b);
  ASSERT_EQ(first.size(), second.size());
  for (std::size_t i = 0; i < first.size(); ++i) {
    const auto all = [](const Curve& c) { return std::tie(c.x, c.y, c.axis, c.coefficient); };
    EXPECT_TRUE(all(*first[i].curve) == all(*second[i].curve)) << first[i].key;
  }
}

TEST(OpticsConfig, TheSampleIsRead) {
  const Detector detector = sample();
  EXPECT_FALSE(named(detector.materials, "steel").has_index);
  const Material& plastic = named(detector.materials, "plastic");
  EXPECT_EQ(plastic.mie->backward, 0.4);
  EXPECT_EQ(plastic.reemission.at(0).mean_photons, 1.2);
  EXPECT_EQ(plastic.reemission.at(0).delay, Delay::fixed);
  EXPECT_EQ(plastic.scintillation->components.at(0).rise_time, 0.9);
  EXPECT_EQ(plastic.scintillation->by_particle.at(0).particle, Particle::alpha);
  const auto& wrap = std::get<Geant4Surface>(named(detector.surfaces, "wrap").model);
  EXPECT_EQ(wrap.finish, Geant4Surface::Finish::ground_back_painted);
  EXPECT_EQ(wrap.spike.at(400), 0.2);
  for (const Surface& s : detector.surfaces) {
    EXPECT_EQ(can_detect(s), s.name == "cathode" || s.name == "sensor" || s.name == "wrap")
        << s.name;
  }
}

TEST(OpticsConfig, WhatIsWrittenIsReadBackExactly) {
  Detector detector = sample();
  Material& awkward = detector.materials.emplace_back();
  awkward.refractive_index = {{std::sqrt(2.0), 10. / 3}, {4. / 3, std::sqrt(3.0)}, Axis::energy};
  awkward.absorption_length = {{0.1 + 300, 1e3 / 3}, {1e-7 / 3, 0.1 + 0.2}, Axis::wavelength, true};
  for (const Material& material : detector.materials) {
    const std::string text = write_material(material);
    const Material back = named(read({"/materials/it=" + text}).detector.materials, "it");
    expect_same_curves(material, back);
    EXPECT_EQ(write_material(back), text);
  }
  for (const Surface& surface : detector.surfaces) {
    const std::string text = write_surface(surface);
    const Surface back = named(read({"/surfaces/it=" + text}).detector.surfaces, "it");
    expect_same_curves(surface, back);
    EXPECT_EQ(write_surface(back), text);
  }
}

TEST(OpticsConfig, ErrorsNameTheirPlace) {
  const std::string lit = R"("yield": 1, "components": [{"spectrum": "table.csv"}])";
  const std::pair<std::string, std::string> cases[] = {
      {R"(/surfaces/black/unmodelled="LUT")",
       "/black/absorb: a surface with \"unmodelled\" has no"},
      {R"(/surfaces/s={"by_angle": [{"angle": 5}, {"angle": 5}]})",
       "/1/angle (from --set): the rows must be in"},
      {R"(/surfaces/s={"by_angle": [{"angle": 5, "detect": 0.6, "transmit": 0.6}]})",
       "/by_angle/0 (from --set): the probabilities add up to 1.2"},
      {R"(/surfaces/s={"reemission": {"spectrum": "table.csv"}})", "its \"absorb\" is 0"},
      {R"(/surfaces/s={"geant4": {"type": "dielectric_dichroic"}})", "\"dichroic\" is missing"},
      {R"(/surfaces/s={"film": {"thickness_nm": 1, "complex_index": {"real": 1e9}}})",
       "/real (from --set): this must lie within"},
      {"/materials/glass/group_velocity=0", "a group velocity must lie within"},
      {"/materials/glass/scintillation={" + lit +
           R"(, "by_particle": [{"particle": "ion", "energy": [0, 1], "photons": [0, 1, 2]}]})",
       "/photons (from --set): this needs one number for each energy"}};
  for (const auto& [change, message] : cases) EXPECT_THAT(error_of({change}), HasSubstr(message));
}

using Json = nlohmann::json;

/// Compares the keys that an object declares with the schema for that object: their names, whether
/// they are required, their defaults, their ranges and their choices.
class SchemaComparison : public FieldVisitor {
 public:
  /// `schema` with the members of the definition in optics.schema.json that it refers to, if any.
  static Json resolve(Json schema) {
    static const Json file =
        Json::parse(std::ifstream(AKTIS_SOURCE_DIR "/schema/optics.schema.json"));
    const std::string target = schema.value("$ref", "");
    if (target.rfind('#', 0) == 0) schema.update(file.at(Json::json_pointer(target.substr(1))));
    return schema;
  }

  static void compare(const Json& schema, const FieldList& fields) {
    SchemaComparison comparison(resolve(schema));
    fields(comparison);
    std::set<std::string> offered;
    for (const auto& entry : comparison.schema_.at("properties").items())
      offered.insert(entry.key());
    EXPECT_EQ(comparison.keys_, offered);
  }

  void number(FieldKey key, double& value, double lower, double upper) override {
    const Json schema = member(key, value);
    EXPECT_EQ(schema.value("minimum", Json()), lower) << key.name;
    EXPECT_EQ(schema.value("maximum", Json()), upper) << key.name;
  }

  void flag(FieldKey key, bool& value) override { member(key, value); }
  void name(std::string_view key, std::string&) override { member(key); }
  void extrapolation(Extrapolation&, std::string_view, Curve&) override { member("beyond"); }

  void word(FieldKey key, std::string_view, const std::vector<std::string_view>& words,
            std::size_t& index) override {
    const std::vector<std::string> choices(words.begin(), words.end());
    EXPECT_EQ(member(key, choices[index]).value("enum", Json()), Json(choices)) << key.name;
  }

  void curve(FieldKey key, Curve& value, CurveKind) override { member(key, value.y.front()); }

  void object(std::string_view key, const FieldList& members) override {
    SCOPED_TRACE(key);
    compare(member(key), members);
  }

  void rows(std::string_view key, std::size_t, const RowFields& row) override {
    SCOPED_TRACE(key);
    compare(member(key).at("items"), [&](FieldVisitor& visitor) { row(visitor, 0); });
  }

  bool has(std::string_view key, bool) override {
    without_default_.emplace(key);
    member(key);
    return true;
  }

 private:
  explicit SchemaComparison(Json schema) : schema_(std::move(schema)) {}

  Json member(std::string_view key) {
    keys_.emplace(key);
    return resolve(schema_.at("properties").at(std::string(key)));
  }

  Json member(FieldKey key, const Json& initial) {
    const std::string text(key.name);
    const Json required = schema_.value("required", Json::array());
    const bool is_required = key.presence == Presence::required;
    EXPECT_EQ(std::count(required.begin(), required.end(), text) != 0, is_required) << text;
    Json schema = member(key.name);
    const bool has_default = !is_required && without_default_.count(text) == 0;
    EXPECT_EQ(schema.value("default", Json()), has_default ? initial : Json()) << text;
    return schema;
  }

  Json schema_;
  std::set<std::string> keys_, without_default_;
};

TEST(OpticsConfig, TheSchemaAgreesWithEachSurfaceModel) {
  std::vector<SurfaceModel> models = all_surface_models();
  Geant4Surface filter;  // only this type has rows
  filter.type = Geant4Surface::Type::dielectric_dichroic;
  models.emplace_back(filter);
  SchemaComparison::compare({{"$ref", "#/$defs/surface"}}, [&](FieldVisitor& visitor) {
    for (const SurfaceModel& model : models) fields_of(model)(visitor);
    visitor.has("beyond", false);
  });

  const Json exclusive =
      SchemaComparison::resolve({{"$ref", "#/$defs/surface"}}).at("dependentSchemas");
  for (std::size_t i = 1; i < models.size(); ++i) {
    const std::string key = list_fields(fields_of(models[i])).front().path;
    EXPECT_TRUE(exclusive.contains(key)) << "the schema allows other keys beside " << key;
  }
}

TEST(OpticsConfig, TheSchemaAgreesWithShiftersAndMieScattering) {
  const Json keys = SchemaComparison::resolve({{"$ref", "#/$defs/material"}}).at("properties");
  SchemaComparison::compare(keys.at("mie"), [](FieldVisitor& visitor) { Mie().fields(visitor); });
  SchemaComparison::compare(keys.at("reemission").at("items"),
                            [](FieldVisitor& visitor) { Reemission().fields(visitor, true); });
}

}  // namespace
}  // namespace aktis::config_test
