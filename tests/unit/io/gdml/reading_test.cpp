// GDML as a config names it: its optics, its included files and its faults.
#include <gmock/gmock.h>

#include <G4Material.hh>
#include <G4OpRayleigh.hh>
#include <G4OpticalPhoton.hh>
#include <algorithm>
#include <cstdlib>

#include "core/physics/optics_tables.hpp"
#include "geometry/check/wavelength_coverage.hpp"
#include "io/config/config.hpp"
#include "io/converted/converted.hpp"
#include "io/gdml/convert.hpp"
#include "io/gdml/gdml_file.hpp"
#include "io/gdml/geant4_messages.hpp"
#include "tests/support/files.hpp"
#include "tests/support/gdml_text.hpp"
#include "tests/support/warnings.hpp"

namespace aktis::gdml_test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::DoubleEq;
using testing::ElementsAre;
using testing::HasSubstr;
using Table = std::vector<std::pair<std::string, std::string>>;

template <class T>
const T& named(const std::vector<T>& list, const std::string& name) {
  const auto found =
      std::find_if(list.begin(), list.end(), [&](const T& entry) { return entry.name == name; });
  if (found == list.end()) throw std::runtime_error("there is no " + name);
  return *found;
}

class Reading : public testing::Test {
 protected:
  /// Defines a matrix for each property, and returns the <property> tags. A value with a space in
  /// it is a table.
  std::string properties(const Table& table) {
    std::string text;
    for (const auto& [name, values] : table) {
      const std::string matrix = "m" + std::to_string(gdml.define.size());
      const char* columns = values.find(' ') == std::string::npos ? "1" : "2";
      gdml.define.append("<matrix name='" + matrix + "' coldim='" + columns + "' values='")
          .append(values + "'/>");
      text.append("<property name='" + name + "' ref='").append(matrix + "'/>");
    }
    return text;
  }

  /// Defines a material, and places a volume "Cube" of it in the world.
  void add_material(const std::string& name, const Table& table) {
    gdml.materials += "<material name='" + name + "' Z='1'>" + properties(table) +
                      "<D value='1'/><atom value='1'/></material>";
    gdml.solids += Gdml::box("cube", 10, 10, 10);
    gdml.volumes += Gdml::volume("Cube", "cube", name);
    gdml.in_world += Gdml::place("cube0x55d0c0ffee00", "Cube");
  }

  /// Defines the optical surface "skin", and makes it the skin of the world.
  void add_surface(const std::string& attributes, const Table& table) {
    gdml.solids += "<opticalsurface name='skin0x55d0c0ffee00' " + attributes + ">" +
                   properties(table) + "</opticalsurface>";
    gdml.after_world +=
        "<skinsurface name='s' surfaceproperty='skin0x55d0c0ffee00'><volumeref ref='World'/>"
        "</skinsurface>";
  }

  Config read_text(const std::string& text, const std::vector<std::string>& overrides = {}) {
    folder.write("test.gdml", text);
    warnings.clear();
    return parse_config(R"({"geometry": {"gdml": "test.gdml"}})", folder / "test.json", overrides,
                        warnings);
  }

  /// Reads the GDML, and checks that the detector survives a round trip through a converted file.
  Detector read(const std::vector<std::string>& overrides = {}) {
    Detector detector = read_text(gdml.text(), overrides).detector;
    const std::string bytes = converted_bytes(detector);
    folder.write("test.aktis", bytes);
    EXPECT_TRUE(converted_bytes(read_converted(folder / "test.aktis", warnings)) == bytes);
    return detector;
  }

  std::string error_of(const std::string& text) {
    try {
      read_text(text);
    } catch (const InputError& error) {
      return error.what();
    }
    return "accepted";
  }

  Gdml gdml;
  test::ScratchFolder folder;
  Warnings warnings;
};

TEST_F(Reading, TakesTheBulkProperties) {
  add_material("Stuff", {{"RINDEX", "4*eV 1.6 3*eV 1.52 2*eV 1.5"},
                         {"ABSLENGTH", "2*eV 1*m 4*eV 2*m"},
                         {"MIEHG", "2*eV 5*cm 4*eV 5*cm"},
                         {"MIEHG_FORWARD", "0.9"},
                         {"MIEHG_BACKWARD", "0.5"},
                         {"MIEHG_FORWARD_RATIO", "0.8"},
                         {"WLSABSLENGTH", "2*eV 9 4*eV 1"},
                         {"WLSABSLENGTH2", "2*eV 7 4*eV 3"},
                         {"WLSCOMPONENT2", "2*eV 1 3*eV 0"},
                         {"WLSTIMECONSTANT2", "0.002*us"},
                         {"WLSMEANNUMBERPHOTONS2", "1.2"}});
  const Detector detector = read({R"(/geometry/wls_delay="exponential")"});
  const Material& stuff = named(detector.materials, "Stuff");
  EXPECT_NEAR(stuff.refractive_index.at(hc / 3.5), 1.56, 1e-12);
  EXPECT_FALSE(stuff.group_velocity || stuff.rayleigh_length);
  EXPECT_THAT(stuff.absorption_length->y, ElementsAre(1000, 2000));
  EXPECT_THAT((std::vector{stuff.mie->forward, stuff.mie->backward, stuff.mie->forward_ratio}),
              ElementsAre(0.9, 0.5, 0.8));
  ASSERT_EQ(stuff.reemission.size(), 2U);
  EXPECT_EQ(stuff.reemission[0].probability.maximum(), 0);
  EXPECT_EQ(stuff.reemission[1].decay_time, 2);
  EXPECT_EQ(stuff.reemission[1].mean_photons, 1.2);
  EXPECT_EQ(stuff.reemission[1].delay, Delay::exponential);
  EXPECT_FALSE(named(detector.materials, "G4_AIR").has_index);
  EXPECT_EQ(named(detector.tree->physical, "cube").copies.size(), 1U);
  EXPECT_THAT(warnings, testing::IsEmpty());
  EXPECT_EQ(named(read().materials, "Stuff").reemission[1].delay, Delay::fixed);
}

TEST_F(Reading, DerivesRayleighScatteringAsGeant4Does) {
  folder.write("ENSDFSTATE.dat", "");  // Geant4 defines no particle without it
  setenv("G4ENSDFSTATEDATA", (folder / "").c_str(), 0);
  for (const std::string name : {"Water", "Argon"}) {
    gdml = {};
    add_material(name, {{"RINDEX", "2*eV 1.33 4*eV 1.36"},
                        {"ISOTHERMAL_COMPRESSIBILITY", "2e-9/pascal"},
                        {"RS_SCALE_FACTOR", "1.5"}});
    folder.write("test.gdml", gdml.text());
    const GdmlFile file(folder / "test.gdml", warnings);
    const Conversion conversion = convert_volumes(file.world(), {}, warnings);
    const Geant4Messages silence("");
    G4OpRayleigh process;
    process.BuildPhysicsTable(*G4OpticalPhoton::Definition());
    const G4PhysicsVector& theirs =
        *(*process.GetPhysicsTable())[conversion.materials[1]->GetIndex()];
    const Curve& ours = *conversion.detector.materials[1].rayleigh_length;
    for (const double energy : {2.0, 3.1, 4.0}) {
      EXPECT_NEAR(ours.at(hc / energy) / theirs.Value(energy * 1e-6), 1, 1e-12) << name;
    }
  }
}

TEST_F(Reading, TakesScintillationUnderOldAndNewNames) {
  const Table old_names{{"RINDEX", "2*eV 1.2 4*eV 1.2"},    {"SCINTILLATIONYIELD", "40/keV"},
                        {"RESOLUTIONSCALE", "2"},           {"FASTCOMPONENT", "2*eV 1 3*eV 1"},
                        {"SLOWCOMPONENT", "2*eV 1 4*eV 1"}, {"FASTTIMECONSTANT", "6"},
                        {"SLOWTIMECONSTANT", "1.5*us"},     {"YIELDRATIO", "0.25"}};
  add_material("Stuff", old_names);
  Scintillation light = *named(read().materials, "Stuff").scintillation;
  EXPECT_THAT(light.yield, DoubleEq(40000));
  ASSERT_EQ(light.components.size(), 2U);
  EXPECT_EQ(light.components[1].fraction, 0.75);
  EXPECT_EQ(light.components[1].decay_time, 1500);
  EXPECT_THAT(warnings, testing::IsEmpty());

  Table both = old_names;
  both.insert(both.end(), {{"SCINTILLATIONCOMPONENT1", "2*eV 1 3*eV 1"},
                           {"SCINTILLATIONTIMECONSTANT1", "7"},
                           {"ALPHASCINTILLATIONYIELD", "0 0 10*MeV 5000"}});
  gdml = {};
  add_material("Stuff", both);
  light = *named(read().materials, "Stuff").scintillation;
  ASSERT_EQ(light.components.size(), 1U);
  EXPECT_EQ(light.components[0].decay_time, 7);
  EXPECT_THAT(light.by_particle.at(0).energy, ElementsAre(0, DoubleEq(10)));
  EXPECT_THAT(texts(warnings),
              ElementsAre(AllOf(HasSubstr("FASTCOMPONENT"), HasSubstr("YIELDRATIO"))));
}

TEST_F(Reading, TakesBirksConstantFromGeant4OrTheConfig) {
  add_material("G4_BGO",
               {{"SCINTILLATIONYIELD", "8/keV"}, {"SCINTILLATIONCOMPONENT1", "2*eV 1 3*eV 1"}});
  const auto birks = [&](const std::vector<std::string>& overrides) {
    return named(read(overrides).materials, "G4_BGO").scintillation->birks;
  };
  EXPECT_EQ(birks({}), 0.008415);
  EXPECT_EQ(birks({R"(/geometry/birks=[{"material": "G4_BGO", "constant": 0.2}])"}), 0.2);
  EXPECT_EQ(birks({R"(/geometry/birks=[{"material": "G4_BGO", "constant": 0}])"}), 0);
  EXPECT_THROW(read({R"(/geometry/birks=[{"material": "G4_AIR", "constant": 0.2}])"}), InputError);
  EXPECT_THROW(read({R"(/geometry/birks=[{"material": "BGO", "constant": 0.2}])"}), InputError);
  EXPECT_EQ(named(read({R"(/materials/G4_BGO={"builtin": "water"})"}).materials, "G4_BGO")
                .ranges->electron,
            named(read().materials, "G4_BGO").ranges->electron);
}

TEST_F(Reading, OnlyTheFilesOwnTablesKeepTheirEndValues) {
  add_material("Stuff", {{"RINDEX", "2*eV 1.6 4*eV 1.6"}});
  add_surface("type='dielectric_metal'",
              {{"REFLECTIVITY", "2*eV 0 4*eV 0"}, {"EFFICIENCY", "2*eV 0.1 3*eV 0.3"}});
  const std::vector<WavelengthBand> far_ultraviolet{{"lamp", 128, 128}};
  EXPECT_NO_THROW(require_efficiencies(read(), far_ultraviolet));
  EXPECT_NO_THROW(
      require_efficiencies(read_converted(folder / "test.aktis", warnings), far_ultraviolet));
  const std::string table = R"("efficiency": {"wavelength": [300, 600], "value": [0.2, 0.1]})";
  for (const std::string& change :
       {R"(/geometry/sensors=[{"volume": "Cube", )" + table + "}]",
        R"(/surfaces/skin={"geant4": {"type": "coated", )" + table + "}}"}) {
    EXPECT_THROW(require_efficiencies(read({change}), far_ultraviolet), InputError);
    EXPECT_THROW(
        require_efficiencies(read_converted(folder / "test.aktis", warnings), far_ultraviolet),
        InputError);
  }
  const Detector zero =
      read({R"(/geometry/sensors=[{"volume": "Cube", "beyond": "zero", )" + table + "}]"});
  EXPECT_EQ(approximate_probabilities(named(zero.surfaces, "sensor Cube"), 128).absorb, 1);
}

TEST_F(Reading, NamesAnEfficiencyThatCanNeverApply) {
  const std::string none = "2*eV 0 4*eV 0", half = "2*eV 0.5 4*eV 0.5";
  const std::tuple<const char*, Table, const char*> cases[] = {
      {"type='dielectric_metal'", {}, "without a REFLECTIVITY"},
      {"type='dielectric_metal'", {{"REFLECTIVITY", half}, {"TRANSMITTANCE", half}}, "leave none"},
      {"finish='groundbackpainted'", {{"REFLECTIVITY", none}}, "a RINDEX of its own"},
      {"finish='ground'", {{"REFLECTIVITY", none}}, "a RINDEX behind it"},
      {"type='dielectric_metal'", {{"REFLECTIVITY", half}}, nullptr},
      {"type='dielectric_metal'", {{"REALRINDEX", half}, {"IMAGINARYRINDEX", half}}, nullptr}};
  for (auto [attributes, table, cause] : cases) {
    gdml = {};
    add_material("Stuff", {{"RINDEX", "2*eV 1.6 4*eV 1.6"}});
    table.emplace_back("EFFICIENCY", half);
    add_surface(attributes, table);
    read();
    if (cause == nullptr) {
      EXPECT_THAT(warnings, testing::IsEmpty());
      continue;
    }
    EXPECT_THAT(
        texts(warnings),
        ElementsAre(AllOf(HasSubstr(R"(EFFICIENCY of "skin" can never apply)"), HasSubstr(cause))));
    read({R"(/geometry/sensors=[{"volume": "World"}])"});
    EXPECT_THAT(warnings, testing::IsEmpty());
  }
}

TEST_F(Reading, TakesAnIndexThatHasAnEnergyTwice) {
  const Curve plain = group_velocity({{2, 3, 4}, {1.4, 1.42, 1.47}, Axis::energy});
  for (const char* rows :
       {"2*eV 1.4 2*eV 1.4 3*eV 1.42 4*eV 1.47", "2*eV 1.4 3*eV 1.42 3*eV 1.42 4*eV 1.47 4*eV 1.47",
        "2*eV 1.4 3*eV 1.42 3*eV 1.4201 4*eV 1.47", "2*eV 1.4 3*eV 1.4201 3*eV 1.42 4*eV 1.47"}) {
    gdml = {};
    add_material("Stuff", {{"RINDEX", rows}});
    const Material stuff = named(read().materials, "Stuff");
    const Curve speed = stuff.group_velocity.value_or(group_velocity(stuff.refractive_index));
    for (const double energy : {2.0, 2.9, 3.0, 3.7}) {
      EXPECT_NEAR(speed.at(hc / energy), plain.at(hc / energy), 0.1) << rows;
    }
    EXPECT_THAT(warnings, testing::IsEmpty());
  }
}

TEST_F(Reading, NamesWhatItIgnoresOrRepairs) {
  add_material("Stuff", {{"RINDEX", "1.5"},
                         {"GROUPVEL", "0*eV 100 4*eV 200"},
                         {"ABSLENGTH", "2*eV 1 3*eV 5 3*eV 7 4*eV -1"},
                         {"REEMISSIONPROB", "2*eV 1 4*eV 1"}});
  add_surface("finish='polishd'", {{"SPECULARLOBECONSTANT", "2*eV 1 4*eV 1"}});
  const Material stuff = named(read().materials, "Stuff");
  EXPECT_FALSE(stuff.has_index);
  EXPECT_NEAR(stuff.group_velocity->at(hc / 2), 150, 1e-9);
  EXPECT_EQ(stuff.absorption_length->y.back(), 0);
  EXPECT_NEAR(stuff.absorption_length->at(hc / 3.5), 2, 1e-4);  // Geant4 puts the 7 before the 5
  EXPECT_THAT(texts(warnings), testing::UnorderedElementsAre(
                                   HasSubstr(R"(wants a table: RINDEX ("Stuff"))"),
                                   HasSubstr("at its end: ABSLENGTH"), HasSubstr("REEMISSIONPROB"),
                                   HasSubstr("polishd"), HasSubstr("no material has an index"),
                                   HasSubstr(R"(SPECULARLOBECONSTANT ("skin"))")));
  const Detector replaced =
      read({R"(/materials/Stuff={"refractive_index": 2})", R"(/surfaces/skin={"absorb": 1})"});
  EXPECT_EQ(named(replaced.materials, "Stuff").rules, BoundaryRules::geant4);
  EXPECT_THAT(texts(warnings), ElementsAre(HasSubstr("polishd")));
}

TEST_F(Reading, ATagAloneDetectsNothing) {
  gdml.in_world = "<auxiliary auxtype='SensDet' auxvalue='eye'/>";
  EXPECT_FALSE(named(read().tree->logical, "World").sensor);
  EXPECT_THAT(texts(warnings), Contains(HasSubstr("nothing detects")));
  EXPECT_TRUE(named(read({R"(/geometry/sensors=[{"tag": "*"}])"}).tree->logical, "World").sensor);
  EXPECT_THAT(texts(warnings), testing::Not(Contains(HasSubstr("nothing detects"))));
}

TEST_F(Reading, TakesACoatedSurfaceAsMeant) {
  add_surface("model='unified' finish='ground' type='coated' value='0.1'",
              {{"COATEDRINDEX", "2*eV 1.2 4*eV 1.3"}, {"COATEDTHICKNESS", "80*nm"}});
  const Detector detector = read();
  const auto& film = std::get<Geant4Surface>(named(detector.surfaces, "skin").model);
  EXPECT_EQ(film.type, Geant4Surface::Type::coated);
  EXPECT_EQ(film.finish, Geant4Surface::Finish::ground);
  EXPECT_EQ(film.sigma_alpha, 0.1);
  EXPECT_THAT(film.coating_thickness_nm, DoubleEq(80));
  EXPECT_EQ(named(detector.tree->logical, "World").skin, 0U);
}

TEST_F(Reading, KeepsSurfacesThatItDoesNotModel) {
  for (const char* attributes :
       {"model='3' finish='30' type='3'", "model='LUT' type='dielectric_LUT'", "type='x_ray'",
        "type='dieletric_metal'"}) {
    gdml = {};
    add_surface(attributes, {});
    EXPECT_TRUE(std::holds_alternative<UnmodelledSurface>(read().surfaces.at(0).model));
    EXPECT_THAT(texts(warnings), Contains(HasSubstr("must replace them before a run: \"skin\"")));
  }
}

TEST_F(Reading, KeepsNothingOfTheLastFile) {
  add_material("G4_WATER", {{"RINDEX", "2*eV 1.3 4*eV 1.3"}});
  const Gdml own = gdml;
  for (int round = 0; round < 2; ++round) {
    gdml = own;
    EXPECT_TRUE(named(read().materials, "G4_WATER").has_index);
    gdml.materials.clear();
    EXPECT_FALSE(named(read().materials, "G4_WATER").has_index);
    EXPECT_THAT(error_of("<gdml>"), HasSubstr("XML"));
  }
}

TEST_F(Reading, FindsIncludedFilesFromTheFolderOrItsParents) {
  std::filesystem::create_directory(folder / "parts");
  folder.write("sizes.xml", "<constant name='size' value='7'/>");
  const std::string inner =
      "<gdml><define>&sizes;</define><solids><orb name='o' r='size'/></solids>"
      "<structure>" +
      Gdml::volume("Ball", "o", "G4_Si") +
      "</structure><setup name='s'><world ref='Ball'/></setup></gdml>";
  folder.write("parts/inner.gdml", "<!DOCTYPE gdml [<!ENTITY sizes SYSTEM 'sizes.xml'>]>" + inner);
  gdml.in_world = "<physvol><file name='parts/inner.gdml'/></physvol>";
  testing::internal::CaptureStdout();
  const Config config = read_text(gdml.text());
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "");
  const Detector& detector = config.detector;
  EXPECT_EQ(std::get<Sphere>(detector.shapes[*named(detector.tree->logical, "Ball").shape]).radius,
            7);
  EXPECT_EQ(config.inputs.size(), 4U);

  folder.write("sizes.xml", "\n\n<constant name='size' value=7/>");
  EXPECT_THAT(error_of(gdml.text()), HasSubstr("sizes.xml: line 3: this is not well-formed XML"));
}

TEST_F(Reading, LimitsEntitiesWhereverTheyExpand) {
  const auto entities = [](const std::string& text, int levels, const std::string& more = "") {
    std::string prologue = "<!DOCTYPE gdml [<!ENTITY n0 '" + text + "'>";
    for (int level = 1; level <= levels; ++level) {
      prologue += "<!ENTITY n" + std::to_string(level) + " '";
      for (int i = 0; i < 8; ++i) prologue += "&n" + std::to_string(level - 1) + ";";
      prologue += "'>";
    }
    return prologue + more + "]>";
  };
  gdml.define = "<constant name='c' value='1&n4;'/>";
  gdml.prologue = entities(" ", 4);
  EXPECT_EQ(error_of(gdml.text()), "accepted");
  gdml.prologue = entities(std::string(200000, ' '), 4);
  EXPECT_THAT(error_of(gdml.text()), HasSubstr("entities expand to too much"));
  gdml.prologue = entities("", 12, "<!ATTLIST box x CDATA '&n12;'>");
  EXPECT_THAT(error_of(gdml.text()), HasSubstr("entities expand to too much"));
  gdml.define = "<constant name='c' value='1&n12;'/>";
  gdml.prologue = entities(" ", 12);
  EXPECT_THAT(error_of(gdml.text()), HasSubstr("entities expand to too many"));
}

TEST_F(Reading, NeedsNoTemporaryFolder) {
  const char* before = std::getenv("TMPDIR");
  const std::string kept = before != nullptr ? before : "/tmp";
  setenv("TMPDIR", (folder / "missing").c_str(), 1);
  EXPECT_EQ(error_of(gdml.text()), "accepted");
  setenv("TMPDIR", kept.c_str(), 1);
}

TEST_F(Reading, ADivisionThatDoesNotFitIsAnError) {
  gdml.solids =
      "<polycone name='spool' deltaphi='360' aunit='deg'><zplane z='-9' rmin='2' rmax='20'/>"
      "<zplane z='1' rmin='8' rmax='11'/><zplane z='7' rmin='2' rmax='20'/></polycone>";
  gdml.solids += "<polycone name='layer'" + gdml.solids.substr(gdml.solids.find(" deltaphi"));
  gdml.volumes = Gdml::volume("Layer", "layer", "G4_Si") +
                 Gdml::volume("Spool", "spool", "G4_Si",
                              "<divisionvol axis='kRho' number='3' offset='5' unit='rad'>"
                              "<volumeref ref='Layer'/></divisionvol>");
  gdml.in_world = Gdml::place("spool", "Spool");
  EXPECT_THAT(error_of(gdml.text()), AllOf(HasSubstr("test.gdml"), HasSubstr("G4Polycone")));
  EXPECT_EQ(error_of(Gdml{}.text()), "accepted");
}

TEST_F(Reading, TurnsFaultsIntoErrors) {
  const auto with = [](std::string Gdml::*section, const std::string& text) {
    Gdml changed;
    changed.*section = text;
    return changed.text();
  };
  Gdml remote;
  remote.prologue = "<!DOCTYPE gdml [<!ENTITY far SYSTEM 'scheme://far.xml'>]>";
  remote.define = "&far;";
  const Table faults{
      {"", "test.gdml"},
      {"<html/>", "line 1: this is not GDML"},
      {"<gdml/>", "<setup>"},
      {remote.text(), "reads nothing from the network"},
      {with(&Gdml::in_world, "<physvol><file name='none.gdml'/></physvol>"),
       "line 5: the included"},
      {with(&Gdml::in_world, "<physvol><file name='test.gdml'/></physvol>"), "leads back"},
      {with(&Gdml::in_world, Gdml::place("p", "Nothing")), "volume 'Nothing' was not found"},
      {with(&Gdml::in_world, Gdml::place("p", "World")), "inside itself"},
      {with(&Gdml::in_world, "<physvol/>"), "needs a <volumeref> or <file>"},
      {with(&Gdml::define, "<constant name='c' value='2*nothing'/>"), "unknown variable"},
      {with(&Gdml::define, "<matrix name='m' values='1'/>"),
       "line 2: this <matrix> needs a \"coldim\""},
      {with(&Gdml::solids, Gdml::box("flat", 1, 1, -1)), "flat"},
      {with(&Gdml::solids, "<union name='u'/>"), "needs a <first>"},
      {with(&Gdml::define, "<matrix name='m' coldim='1-1' values='1'/>"), "parser crashes"},
      {with(&Gdml::materials, "<material name='none'><D value='1'/></material>"), "Z= 0"},
      {with(&Gdml::volumes, "<volume name='v'/>"), "needs a <solidref>"}};
  for (const auto& [text, message] : faults) EXPECT_THAT(error_of(text), HasSubstr(message));
  EXPECT_EQ(error_of(Gdml{}.text()), "accepted");
}

}  // namespace
}  // namespace aktis::gdml_test
