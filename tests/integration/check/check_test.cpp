// Each test plants a fault in a small detector, and expects that finding and no other.
#include <fmt/format.h>

#include "geometry/check/check.hpp"

#include <gmock/gmock.h>

#include "geometry/scene/locate.hpp"
#include "io/config/config.hpp"
#include "tests/support/files.hpp"

namespace aktis {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Strings = std::vector<std::string>;

/// A source and a sensor in a grey room of argon.
constexpr const char* room = R"({
  "materials": {"argon": {"refractive_index": 1.3}, "glass": {"refractive_index": 1.5},
                "vacuum": {"refractive_index": 1},
                "steel": {"refractive_index": 1, "absorption_length": 0.001}},
  "surfaces": {"grey": {"absorb": 0.5, "diffuse": 0.5}, "black": {"absorb": 1}, "clear": {},
               "eye": {"detect": 1}},
  "geometry": {"world": "argon", "items": [
    {"name": "room", "shape": {"type": "box", "size": [2000, 2000, 2000]}, "inside": "argon",
     "surface": "grey"},
    {"name": "sensor", "shape": {"type": "box", "size": [10, 10, 10]}, "inside": "steel",
     "surface": "eye", "position": [0, 0, 800]}]},
  "sources": [{"type": "point", "photons": 1, "position": [1, 2, 3], "wavelength": 400}]
})";

/// The faces of a cube, wound outwards: -z, +z, -y, +y, -x, +x.
const Strings outward{"1 3 4 2", "5 6 8 7", "1 2 6 5", "3 7 8 4", "1 5 7 3", "2 4 8 6"};

std::string flipped(const std::string& face) { return {face.rbegin(), face.rend()}; }

Strings inward() {
  Strings faces;
  for (const std::string& face : outward) faces.push_back(flipped(face));
  return faces;
}

/// OBJ text of a cube about (centre, centre, centre), which can follow other such text.
std::string cube(double side, const Strings& faces = outward, double centre = 0) {
  std::string text;
  for (const double z : {-0.5, 0.5}) {
    for (const double y : {-0.5, 0.5}) {
      for (const double x : {-0.5, 0.5}) {
        text += fmt::format("v {:g} {:g} {:g}\n", centre + x * side, centre + y * side,
                            centre + z * side);
      }
    }
  }
  for (const std::string& face : faces) {
    text += 'f';
    for (const int i : {0, 2, 4, 6}) text += fmt::format(" {}", face[i] - '9');
    text += '\n';
  }
  return text;
}

class Check : public testing::Test {
 protected:
  void set(const std::string& change) { changes.push_back(change); }
  void add(const std::string& keys) { set("/geometry/items/-={" + keys + "}"); }
  void add_mesh(const std::string& name, const std::string& obj, const std::string& keys) {
    folder.write(name + ".obj", obj);
    add(R"("mesh": ")" + name + R"(.obj", )" + keys);
  }
  void add_box(const std::string& name, const std::string& size, const std::string& keys) {
    add(R"("name": ")" + name + R"(", "shape": {"type": "box", "size": [)" + size + "]}, " + keys);
  }

  /// "fault hole lid" for each finding.
  Strings run() {
    Warnings ignored;
    Config config = parse_config(room, folder / "c.json", changes, ignored, OpenSolids::keep);
    findings = check_detector(std::move(config.detector), config.sources, config.mesh_units);
    return lines_of(findings);
  }

  static Strings lines_of(const Findings& found) {
    Strings lines;
    for (const Finding& finding : found) {
      lines.push_back(std::string(name_of(finding.severity)) + " " + name_of(finding.kind));
      for (const std::string& solid : finding.solids) lines.back() += " " + solid;
    }
    return lines;
  }

  const std::string bubble = R"("inside": "vacuum", "outside": "argon", "position": [500, 0, 0])";
  test::ScratchFolder folder;
  Strings changes;
  Findings findings;
};

TEST_F(Check, FindsNothingInTheRoomOrTheExamples) {
  EXPECT_THAT(run(), IsEmpty());
  for (const auto& example : std::filesystem::directory_iterator(AKTIS_SOURCE_DIR "/examples")) {
    Warnings ignored;
    if (!exists(example.path() / "config.json")) continue;
    Config config;
    try {
      config = read_config(example.path() / "config.json", {}, ignored);
    } catch (const InputError& error) {
      EXPECT_THAT(error.what(), HasSubstr("AKTIS_ENABLE_GEANT4"));
      continue;
    }
    for (const Finding& finding :
         check_detector(std::move(config.detector), config.sources, config.mesh_units)) {
      ADD_FAILURE() << finding.where << ": " << finding.message;
    }
  }
}

TEST_F(Check, FollowsTheOneWaySurfacesOfAnExplicitHierarchy) {
  Detector detector;
  detector.materials.resize(1);
  detector.surfaces = {{"eye", DefaultSurface{Curve::constant(1)}},
                       {"black", DefaultSurface{{}, Curve::constant(1)}}};
  detector.shapes = {Box{{100, 100, 100}}, Box{{20, 20, 20}}, Box{{4, 4, 4}}};
  VolumeTree& tree = detector.tree.emplace();
  tree.logical = {{"world", 0, {}, 0, {}, {}, {1}},
                  {"case", 1, {}, 0, {}, {}, {2}},
                  {"eye", 2, {}, 0, 0, {}, {}}};
  for (std::uint32_t i = 0; i < 3; ++i)
    tree.physical.push_back({tree.logical[i].name, {{i, {}, 0}}, {}});
  Source source = make_source("lamp", {});
  source.photons = 1;
  source.position = {30, 1, 2};
  source.wavelength = UniformWavelength{400, 500};
  const auto check = [&] { return lines_of(check_detector(detector, {source}, {})); };
  tree.borders = {{1, 0, 1}};
  EXPECT_THAT(check(), IsEmpty());
  tree.borders = {{0, 1, 1}};
  EXPECT_THAT(check(), ElementsAre("fault unreachable_sensor eye"));
  tree.physical[2].copies[0].placement.position.x = 9;
  EXPECT_THAT(check(), ElementsAre("fault overlap eye case"));
}

TEST_F(Check, AnOpenSolidIsAFaultThatHidesNoOther) {
  set(R"(/geometry/items/0/inside="steel")");
  set("/geometry/items/1/position=[0, 0, 50]");
  add_mesh("cup", cube(200, {outward.begin() + 1, outward.end()}), R"("inside": "argon")");
  add_mesh("flat", cube(20, {outward[0]}), R"("inside": "glass")");
  add_box("a", "10, 10, 10", R"("inside": "glass", "position": [50, 0, 0])");
  add_box("b", "8, 8, 8", R"("inside": "glass", "position": [55, 0, 0])");
  ASSERT_THAT(run(), ElementsAre("fault hole cup", "fault hole flat", "fault overlap b a"));
  EXPECT_EQ(findings[0].position->z, -100);
  EXPECT_THAT(findings[0].message, HasSubstr("4 edges, 800 mm long"));
}

TEST_F(Check, SheetsThatCloseTogetherHaveNoHole) {
  add_mesh("cup", cube(100, {outward.begin() + 1, outward.end()}), bubble);
  add_mesh("lid", cube(100, {outward[0]}), bubble);
  EXPECT_THAT(run(), IsEmpty());

  set("/geometry/items/3/position=[500, 0, -0.01]");
  ASSERT_THAT(run(), ElementsAre("fault hole cup", "fault hole lid"));
  EXPECT_EQ(findings[0].position->z, -50);
  EXPECT_THAT(findings[0].message, HasSubstr("gap, of the order of 0.01"));
}

TEST_F(Check, APinholeIsANoteAndHidesNoReversedSheet) {
  const std::string dome = R"("name": "dome", "shape": {"type": "revolved", "open": true,
      "profile": [[0.01, -50], [50, 0], [0, 50]]}, )";
  add(dome + bubble);
  EXPECT_THAT(run(), testing::Each(testing::StartsWith("note")));
  EXPECT_THAT(run(), testing::Contains("note hole dome"));
  set(R"(/geometry/items/2/inside="argon")");
  set(R"(/geometry/items/2/outside="vacuum")");
  EXPECT_THAT(run(), testing::IsSupersetOf({"fault contradiction dome room", "note hole dome"}));
}

TEST_F(Check, FindsGapsAndWrongSidesOfExactSheets) {
  const auto findings_for = [&](const Strings& shapes) {
    changes.clear();
    for (const std::string& keys : shapes) {
      add(R"("name": "s", "shape": {"type": "revolved", "open": true, )" + keys + "}, " + bubble);
    }
    return run();
  };
  const std::string cup = R"("profile": [[0, -50], [40, -50], [50, 0]])";
  const std::string closed = R"("profile": [[0, -50], [50, 0], [0, 50]])";
  const std::pair<Strings, Strings> cases[] = {
      {{cup, R"("profile": [[50, 0], [0, 30]])"}, {}},
      {{cup, R"("profile": [[50, 0], [0, 0]])"}, {}},
      {{cup, R"("profile": [[50, 0.01], [0, 30]])"}, {"fault hole s", "fault hole s"}},
      {{cup, R"("profile": [[49.99, 0], [0, 0]])"}, {"fault hole s", "note hole s"}},
      {{closed}, {}},
      {{R"("profile": [[0, 50], [50, 0], [0, -50]])"}, {"fault inside_out s"}},
      {{closed + R"(, "sweep_angle": 100)", closed + R"(, "start_angle": 100, "sweep_angle": 260)"},
       {}},
      {{closed + R"(, "sweep_angle": 359.9)"}, {"fault hole s"}}};
  for (const auto& [shapes, expected] : cases) {
    EXPECT_EQ(findings_for(shapes), expected) << shapes.back();
  }
  EXPECT_THAT(findings_for({cup, R"("profile": [[0, 30], [50, 0]])"}),
              testing::Contains("fault contradiction s s"));
}

TEST_F(Check, AFreeSheetIsAFaultOnlyIfLightGetsRoundIt) {
  add_mesh("plane", cube(400, {outward[1]}), R"("inside": "argon", "outside": "argon")");
  EXPECT_THAT(run(), IsEmpty());
  set(R"(/geometry/items/2/outside="glass")");
  EXPECT_THAT(run(), testing::Contains("fault hole plane"));
  set(R"(/geometry/items/0/surface="black")");
  set(R"(/sources/0={"type": "beam", "photons": 1, "direction": [0, 0, 1], "wavelength": 400})");
  EXPECT_THAT(run(), ElementsAre("note hole plane"));
}

TEST_F(Check, ASheetMayDivideAnOpaqueVessel) {
  add_mesh("level", cube(2000, {outward[1]}),
           R"("inside": "argon", "outside": "vacuum", "position": [0, 0, -500])");
  EXPECT_THAT(run(), IsEmpty());
  set(R"(/geometry/items/0/surface="clear")");
  EXPECT_THAT(run(), ElementsAre("fault contradiction level room"));
}

TEST_F(Check, NamesAMeshThatIsInsideOut) {
  add_mesh("cell", cube(100, inward()), bubble);
  ASSERT_THAT(run(), ElementsAre("fault inside_out cell"));
  EXPECT_THAT(findings[0].message, HasSubstr(R"(filled with its "outside", "argon")"));
  set(R"(/geometry/items/2/inside="argon")");
  set(R"(/geometry/items/2/outside="vacuum")");
  EXPECT_THAT(run(), ElementsAre("note inside_out cell"));
}

TEST_F(Check, AFlippedNormalTurnsArgonIntoSteel) {
  add_mesh("cryostat", cube(1800, inward()), R"("inside": "argon", "outside": "steel")");
  EXPECT_THAT(run(), ElementsAre("fault inside_out cryostat", "fault opaque_source cryostat"));
  set(R"(/geometry/items/2={"name": "cryostat", "inside": "argon", "outside": "steel", "shape":
      {"type": "revolved", "open": true, "profile": [[0, 900], [900, 0], [0, -900]]}})");
  EXPECT_THAT(run(), testing::Contains("fault inside_out cryostat"));
}

TEST_F(Check, NamesOneBodyOrOneFaceThatIsFlipped) {
  add_mesh("pair", cube(100) + cube(10, inward(), 200), bubble);
  ASSERT_THAT(run(), ElementsAre("fault inside_out pair"));
  EXPECT_NEAR(findings[0].position->y, 200, 5);

  Strings faces = outward;
  faces[1] = flipped(faces[1]);
  folder.write("pair.obj", cube(100, faces));
  ASSERT_THAT(run(), ElementsAre("fault flipped_edges pair"));
  EXPECT_EQ(findings[0].position->z, 50);
  set(R"(/geometry/items/2/inside="argon")");
  EXPECT_THAT(run(), ElementsAre("note flipped_edges pair"));
}

TEST_F(Check, BodiesMayTouchButNotCross) {
  const std::string tetrahedron = "f -4 -3 -2\nf -3 -4 -1\nf -4 -2 -1\nf -2 -3 -1\n";
  add_mesh("two",
           cube(20, outward, 100) + "v 105 101 97\nv 120 104 95\nv 120 98 96\nv 120 102 104\n" +
               tetrahedron,
           R"("inside": "glass")");
  EXPECT_THAT(run(), ElementsAre("fault self_crossing two"));
  folder.write("two.obj", cube(20, outward, 100) +
                              "v 110 110 90\nv 110 110 110\nv 120 115 100\nv 115 120 100\n" +
                              tetrahedron);
  EXPECT_THAT(run(), ElementsAre("note nonmanifold_edges two"));
}

TEST_F(Check, FindsOneTinyCopyInTheWrongMediumAmongMany) {
  add_box("grain", "0.01, 0.01, 0.01", R"("inside": "vacuum", "outside": "argon",
      "layout": {"type": "grid", "counts": [20, 20, 1], "pitch": [40, 40, 0]}, "position": [0, 0, -500])");
  add_box("drop", "5, 5, 5", R"("inside": "glass", "position": [60, 100, -500])");
  ASSERT_THAT(run(), ElementsAre("fault contradiction grain drop"));
  EXPECT_EQ(findings[0].count, 1U);
  EXPECT_LT(norm(*findings[0].position - Vec3d{60, 100, -500}), 0.01);
}

// Each sheet touches the solid, with its rim, with a corner or as a tangent, until it is moved by
// 20 contact tolerances.
TEST_F(Check, FindsASheetThatCrossesASolidHoweverShallowly) {
  folder.write("square.obj", "v 0 0 0\nv 30 0 30\nv 0 0 60\nv -30 0 30\nf 1 2 3 4\n");
  const std::string sheet = R"("shape": {"type": "revolved", "open": true, "profile": )";
  const std::string cone = sheet + "[[30, 0], [40, 60]]}", disc = sheet + "[[50, 0], [0, 0]]}";
  const std::string ball = R"({"type": "sphere", "radius": 50})";
  const std::string box = R"({"type": "box", "size": [100, 100, 100]})";
  const std::string egg = R"({"type": "ellipsoid", "semi_axes": [60, 70, 50]})";
  const Vec3d down{0, 0, -1};
  const std::tuple<std::string, std::string, std::string, double, Vec3d> cases[] = {
      {ball, cone, "argon", 40, down},
      {egg, disc, "argon", 50, down},
      {box, R"("mesh": "square.obj")", "argon", 50, down},
      {ball, disc, "glass", 0, {0.6, 0.8, 0}}};
  for (const auto& [solid, shape, medium, z, across] : cases) {
    for (const double shift : {0.0, 2e-5}) {
      changes.clear();
      add(R"("name": "bulb", "inside": "glass", "position": [500, 0, 0], "shape": )" + solid);
      const Vec3d at = fma(shift, across, Vec3d{500, 0, z});
      add(fmt::format(R"("name": "foil", "inside": "{0}", "outside": "{0}", "surface": "grey",
          "position": [{1}, {2}, {3}], {4})",
                      medium, at.x, at.y, at.z, shape));
      EXPECT_EQ(run(), shift > 0 ? Strings{"fault contradiction foil bulb"} : Strings{})
          << solid << ", " << shape << ", " << shift;
    }
  }
}

TEST_F(Check, ASheetMayCrossIntoItsOwnMediumOrTheDark) {
  add_box("block", "100, 100, 100", R"("position": [500, 0, 0], "inside": "argon")");
  add(R"("name": "foil", "inside": "argon", "outside": "argon", "position": [500, 0, 49.999],
      "shape": {"type": "revolved", "open": true, "profile": [[30, 0], [40, 60]]})");
  EXPECT_THAT(run(), IsEmpty());
  set(R"(/geometry/items/2/inside="steel")");
  EXPECT_EQ(run(), Strings{"note contradiction foil block"});
  set(R"(/geometry/items/2/inside="glass")");
  set(R"(/geometry/items/2/surface="black")");
  EXPECT_EQ(run(), Strings{"note contradiction foil block"});
}

TEST_F(Check, AContradictionInTheDarkIsANote) {
  set(R"(/geometry/items/0/outside="steel")");
  EXPECT_THAT(run(), ElementsAre("note contradiction room"));
}

TEST_F(Check, GroupsRepeats) {
  add_box("bead", "2, 2, 2", R"("inside": "glass", "position": [0, 500, 0],
      "layout": {"type": "grid", "counts": [1000, 1, 1], "pitch": [1.5, 0, 0]})");
  ASSERT_THAT(run(), ElementsAre("fault overlap bead bead"));
  EXPECT_EQ(findings[0].count, 999U);
}

// The rod is 1 mm wide, and runs from z = -200 to 200. Most of these tiles are smaller than it.
TEST_F(Check, ARodMayPassThroughASolidButNotGrazeItOrPokeIntoIt) {
  const Strings fault{"fault overlap tile rod"};
  const std::tuple<std::string, std::string, Strings> cases[] = {
      {"6, 6, 2", "[50, 0, 0]", {}},
      {"1.2, 1.2, 100", "[50, 0, 0]", {}},
      {"1, 1, 100", R"([50, 0, 150], "surface": "grey")", {}},
      {"6, 6, 2", R"([50, 0, 0], "rotation": {"axis": [1, 0, 0], "angle": 30})", {}},
      {"1.2, 1.2, 100", "[50, 0, 149.9]", {"note overlap rod tile"}},
      {"1.2, 1.2, 100", "[50.15, 0, 0]", fault},
      {"6, 6, 2", "[50, 0, 200.5]", fault},
      {"1.3, 1.3, 0.1", "[50, 0, 198]", fault},
      {"100, 1, 1", "[50, 0, 0]", fault},
      {"6, 6, 2", R"([50, 0, 0], "surface": "eye")", fault}};
  for (const auto& [size, place, expected] : cases) {
    changes.clear();
    add(R"("name": "rod", "shape": {"type": "cylinder", "radius": 0.5, "height": 400},
        "inside": "glass", "position": [50, 0, 0])");
    add_box("tile", size, R"("inside": "vacuum", "position": )" + place);
    EXPECT_EQ(run(), expected) << size << " at " << place;

    Warnings warnings;
    const Config config = parse_config(room, folder / "c.json", changes, warnings);
    const Scene scene(config.detector, config.sources, warnings);
    EXPECT_EQ(warnings.size(), expected == fault ? 1U : 0U) << size << " at " << place;
    const Vec3d middle = scene.data().world_bounds(3).centre();
    const std::uint32_t medium = locate(scene.data(), {50, 0, middle.z - 0.7}, {}).medium;
    EXPECT_TRUE(expected == fault || config.detector.materials[medium].name == "glass") << size;
  }
}

TEST_F(Check, JudgesASourceByTheAbsorptionLengthsToTheNearestFace) {
  add(R"("name": "ball", "shape": {"type": "sphere", "radius": 100}, "inside": "steel")");
  set("/sources/0/position=[0, 0, 0]");
  for (const auto& [length, expected] : {std::pair("4", Strings{"fault opaque_source ball"}),
                                         {"10", {"note opaque_source ball"}},
                                         {"20", {}}}) {
    set(std::string("/materials/steel/absorption_length=") + length);
    EXPECT_EQ(run(), expected) << length;
  }
}

TEST_F(Check, FindsSensorsBehindOpaqueSurfacesUntilAWindowOpens) {
  add_box("case", "40, 40, 40",
          R"("inside": "glass", "surface": "black", "position": [0, 0, 800])");
  EXPECT_THAT(run(), ElementsAre("fault unreachable_sensor sensor"));
  add_box("window", "5, 5, 2", R"("inside": "glass", "surface": "clear", "position": [0, 0, 779])");
  EXPECT_THAT(run(), IsEmpty());
}

TEST_F(Check, CountsTheCopiesThatLieOutside) {
  set(R"(/geometry/items/1/layout={"type": "grid", "counts": [7, 1, 1], "pitch": [400, 0, 0]})");
  ASSERT_THAT(run(), ElementsAre("fault unreachable_sensor sensor"));
  EXPECT_EQ(findings[0].count, 2U);
  EXPECT_EQ(findings[0].position->x, -1200);
}

TEST_F(Check, AThickLayerOfSteelSealsASensorButAThinOneDoesNot) {
  add_box("shield", "12, 12, 12", R"("inside": "steel", "position": [0, 0, 800])");
  EXPECT_THAT(run(), ElementsAre("fault unreachable_sensor sensor"));
  set("/geometry/items/2/shape/size=[12, 12, 10.002]");
  EXPECT_THAT(run(), IsEmpty());
}

TEST_F(Check, ASensorIsBlindUntilAShifterIsInTheLight) {
  set("/sources/0/wavelength=128");
  set(R"(/surfaces/eye/detect={"wavelength": [100, 300, 400, 600], "value": [0, 0, 0.3, 0]})");
  set(R"(/materials/glass/reemission=[{"absorption_length": 1,
      "spectrum": {"wavelength": [400, 430, 460], "value": [0, 1, 0]}}])");
  add_box("shifter", "50, 50, 50", R"("inside": "glass", "position": [0, 0, 1500])");
  ASSERT_THAT(run(), ElementsAre("fault unreachable_sensor sensor"));
  EXPECT_THAT(findings[0].message,
              HasSubstr(R"(at 128 nm; "eye" detects only above 300 nm and below 600 nm)"));
  set("/geometry/items/2/position=[0, 0, 200]");
  EXPECT_THAT(run(), IsEmpty());
}

TEST_F(Check, ARareHitIsNoFaultAndAShadowIsANote) {
  set("/geometry/items/1/shape/size=[0.001, 0.001, 0.001]");
  add_box("screen", "500, 500, 1",
          R"("inside": "steel", "surface": "black", "position": [0, 0, 400])");
  EXPECT_THAT(run(), IsEmpty());
  set(R"(/geometry/items/0/surface="black")");
  EXPECT_THAT(run(), ElementsAre("note unreachable_sensor sensor"));
}

TEST_F(Check, DoubtsMeshesInMetresAndInches) {
  for (const auto& [side, unit] : {std::pair(1.8, "m"), {0.2, "m"}, {70.0, "in"}}) {
    changes.clear();
    add_mesh("frame", cube(side), R"("inside": "glass", "position": [0, 50, 0])");
    ASSERT_THAT(run(), ElementsAre("note units frame"));
    EXPECT_THAT(findings[0].remedy, HasSubstr(std::string("to \"") + unit + '"'));
    set(std::string("/geometry/items/2/unit=\"") + unit + '"');
    EXPECT_THAT(run(), IsEmpty());
  }
}

TEST_F(Check, DoubtsOpticalNumbers) {
  add_box("block", "50, 50, 50", R"("inside": "glass", "position": [300, 0, 0])");
  const Strings sound = changes;
  for (const auto& [change, words] :
       {std::pair("/materials/glass/refractive_index=0.5", "index of \"glass\" is 0.5"),
        {R"(/materials/glass/rayleigh_length={"wavelength": [300, 600], "value": [32, 2]})",
         "falls"},
        {R"(/materials/glass/absorption_length={"wavelength": [300, 600], "value": [0.01, 0.2]})",
         "below 1 mm"},
        {"/sources/0/wavelength=4000", "at least 4000 nm"}}) {
    changes = sound;
    set(change);
    ASSERT_THAT(run(), ElementsAre("note units")) << change;
    EXPECT_THAT(findings[0].message, HasSubstr(words));
  }
  set("/sources/0/wavelength=0.4");
  EXPECT_THAT(run(), ElementsAre("fault units"));
}

}  // namespace
}  // namespace aktis
