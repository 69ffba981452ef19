// Converted files, and the config's changes to a tree of volumes. These need no Geant4.
#include "io/converted/converted.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <cstring>

#include "geometry/shapes/faces/boundary.hpp"
#include "io/converted/layout.hpp"
#include "io/results/maps/detector_hashes.hpp"
#include "io/text/read_file.hpp"
#include "tests/support/program/shell_process.hpp"
#include "tests/unit/io/config/support.hpp"

namespace aktis::config_test {
namespace {

#ifdef AKTIS_ENABLE_GEANT4
constexpr bool with_geant4 = true;
#else
constexpr bool with_geant4 = false;
#endif

using testing::HasSubstr;

const std::string cell = R"({"geometry": {"converted": "cell.aktis"}})";
const std::string block = R"({"geometry": {"converted": "block_format2.aktis"}})";

template <class T>
std::uint32_t index_of(const std::vector<T>& list, const std::string& name) {
  const auto found =
      std::find_if(list.begin(), list.end(), [&](const T& entry) { return entry.name == name; });
  if (found == list.end()) throw std::runtime_error("there is no " + name);
  return static_cast<std::uint32_t>(found - list.begin());
}

std::string outcome(const test::ScratchFolder& scratch, const std::string& bytes) {
  scratch.write("file.aktis", bytes);
  try {
    Warnings warnings;
    read_converted(scratch / "file.aktis", warnings);
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

std::string digest_of(const test::ScratchFolder& scratch, const std::string& arguments) {
  const test::Finished run =
      test::ShellProcess(scratch, "aktis run --backend serial --json " + arguments).wait();
  EXPECT_EQ(run.status, 0) << run.err;
  return run.out.substr(run.out.find("\"digest\""), 28);
}

// cell.aktis is examples/gdml_cell/cell.gdml with 8 segments.
TEST(Converted, ReadsTheSampleOfFormat1) {
  const Detector detector = read({}, cell).detector;
  const VolumeTree& tree = *detector.tree;
  const auto shape = [&](const std::string& name) {
    return detector.shapes[*tree.logical[index_of(tree.logical, name)].shape];
  };
  EXPECT_EQ(std::get<Box>(shape("Sensor")).size.z, 2);
  EXPECT_EQ(std::get<Tube>(shape("Sector")).inner_radius, 100);
  EXPECT_EQ(std::get<Mesh>(shape("Guide")).vertices.size() * 2 - 4,
            std::get<Mesh>(shape("Guide")).triangles.size());
  EXPECT_EQ(tree.physical[index_of(tree.physical, "guide")].copies[0].placement.position.x, 190);
  EXPECT_EQ(tree.physical[index_of(tree.physical, "Sector_PV")].copies.at(5).number, 5);
  EXPECT_EQ(tree.logical[index_of(tree.logical, "Sensor")].tag, "photodetector");
  EXPECT_EQ(tree.borders.at(0).to, index_of(tree.physical, "room"));
  EXPECT_NEAR(detector.materials[index_of(detector.materials, "Water")].refractive_index.at(hc / 3),
              1.342, 1e-12);
  EXPECT_FALSE(detector.materials[index_of(detector.materials, "G4_Si")].has_index);
}

TEST(Converted, Format1SaysThatItsCurvesAreFacets) {
  Warnings warnings;
  const Detector detector = read_converted(folder / "cell.aktis", warnings);
  ASSERT_EQ(warnings.size(), 1U);
  EXPECT_EQ(warnings[0].code, "converted-facets");
  EXPECT_THAT(warnings[0].message, HasSubstr("1 shape in it are facets, up to 5.3 mm off"));
}

// block_format2.aktis has a wedge, and a cube of 20 mm less two cavities: an ellipsoid with the
// semi-axes 2, 3 and 4 at z = 5, and a quarter of a torus of radius 6 whose pipe has the radii 1
// and 2.
TEST(Converted, ReadsTheSampleOfFormat2) {
  Warnings warnings;
  const Detector detector = read_converted(folder / "block_format2.aktis", warnings);
  EXPECT_TRUE(warnings.empty());
  EXPECT_EQ(std::get<Mesh>(detector.shapes.at(2)).triangles.size(), 8U);
  const Boundary& solid = std::get<CsgSolid>(detector.shapes.at(1)).boundary();
  const std::vector<std::pair<Vec3d, Vec3d>> faces{
      {{0, 3, 5}, {0, -1, 0}},    {{0, 0, 9}, {0, 0, -1}},  {{3.6, 4.8, 2}, {0, 0, -1}},
      {{3.6, 4.8, 1}, {0, 0, 1}}, {{0, 7.5, 0}, {1, 0, 0}}, {{10, 1, 1}, {1, 0, 0}}};
  for (const auto& [point, outwards] : faces) {
    EXPECT_EQ(solid.winding(point - 1e-6 * outwards), 1);
    EXPECT_EQ(solid.winding(point + 1e-6 * outwards), 0);
  }
}

/// The content of a converted file, with its checksum made right.
std::string resealed(std::string plain) {
  const std::uint32_t sum = converted::checksum({plain.data(), plain.size() - sizeof sum});
  std::memcpy(&plain[plain.size() - sizeof sum], &sum, sizeof sum);
  return plain;
}

TEST(Converted, AnyChangeToATreeIsReadOrRefused) {
  const test::ScratchFolder scratch;
  const Detector detector = read({}, block).detector;
  const std::string plain = decompressed(converted_bytes(detector), "", 1U << 20U);
  const std::string tree = tree_bytes(std::get<CsgSolid>(detector.shapes.at(1)).tree());
  const std::size_t start = plain.find(tree);
  std::size_t refused = 0, tried = 0;
  for (std::size_t at = start; at < start + tree.size(); at += 7, ++tried) {
    std::string changed = plain;
    changed[at] = static_cast<char>(changed[at] ^ (0x41U << at % 2));
    refused += outcome(scratch, resealed(changed)) == "accepted" ? 0 : 1;
  }
  EXPECT_GT(refused, tried / 4);

  const std::string level = tree_bytes({Boolean{Operation::unite, {CsgNode{}}}}).substr(0, 10);
  std::string deep;
  for (int depth = 0; depth < 100'000; ++depth) deep += level;
  EXPECT_THAT(outcome(scratch, resealed(std::string(plain).insert(start, deep))),
              HasSubstr("nests them too deeply"));
}

TEST(Converted, RefusesAnUnsoundTree) {
  const CsgNode sound = std::get<CsgSolid>(read({}, block).detector.shapes.at(1)).tree();
  using Operands = std::vector<CsgNode>;
  static constexpr auto oval = [](Operands& o) -> Revolved& {
    return std::get<Revolved>(o[1].content);
  };
  const std::vector<std::pair<void (*)(Operands&), std::string>> faults{
      {[](Operands& o) { std::get<Mesh>(o[0].content).triangles.pop_back(); }, "open"},
      {[](Operands& o) { o[0].placement = scaling(1, 0, 1); }, "placement"},
      {[](Operands& o) { o[0].content = Boolean{}; }, "empty"},
      {[](Operands& o) { oval(o).contours[0] = reversed(oval(o).contours[0]); }, "inside out"},
      {[](Operands& o) { oval(o).is_sheet = true; }, "sheet"},
      {[](Operands& o) { oval(o).angles.sweep = 0; }, "angles"},
      {[](Operands& o) { oval(o).contours[0][0].conic.zz *= 2; }, "does not end on"},
      {[](Operands& o) {
         oval(o).contours = {polyline({{1, 0}, {2, 0}, {2, 1}})};
       },
       "gap"}};
  for (const auto& [damage, message] : faults) {
    CsgNode tree = sound;
    damage(std::get<Boolean>(tree.content).operands);
    try {
      converted::checked_solid(tree);
      ADD_FAILURE() << message;
    } catch (const InputError& error) {
      EXPECT_THAT(error.what(), HasSubstr(message));
    }
  }
}

TEST(Converted, RefusesOnlyAProfileThatCrossesItself) {
  const test::ScratchFolder scratch;
  Detector detector = read({}, block).detector;
  const auto circle = [](double centre, double radius, bool anticlockwise) {
    const Point2 rim{centre + radius, 0};
    return Contour{elliptic_arc(rim, rim, {centre, 0}, {radius, radius}, anticlockwise)};
  };
  const char* const crosses = "a profile crosses or touches itself at";
  const std::pair<std::vector<Contour>, const char*> cases[] = {
      {{polygon({{1, 0}, {5, 0}, {1, 3}, {2, 3}})}, crosses},
      {{{line({1, 0}, {5, 0}), line({5, 0}, {5, 1}), bezier_arc({5, 1}, {3, -2}, {1, 1}, 1),
         line({1, 1}, {1, 0})}},
       crosses},
      {{circle(5, 2, true), circle(6.5, 1, false)}, crosses},
      {{circle(5, 2, true), circle(5, 1.9999, false)}, "accepted"},
      // Geant4's solids give these: two cones tip to tip, and walls that meet but for rounding.
      {{polygon({{0, -1}, {1, -1}, {0, 0}, {1, 1}, {0, 1}})}, "accepted"},
      {{polygon({{1, 0}, {2, 0}, {3 + 1e-15, 1}, {3, 1}})}, "accepted"}};
  for (const auto& [contours, expected] : cases) {
    detector.shapes[1] = CsgSolid({Revolved{contours}});
    EXPECT_THAT(outcome(scratch, converted_bytes(detector)), HasSubstr(expected));
  }
}

// Light maps store these.
TEST(Converted, HashesOfTheSamplesNeverChange) {
  EXPECT_EQ(detector_hashes(read({}, cell).detector).at("/geometry"), 650501531526727834U);
  EXPECT_EQ(detector_hashes(read({}, block).detector).at("/geometry"), 9274370175294017804U);
}

TEST(Converted, AHashSeesAConicButNotHowItIsWritten) {
  Detector detector = read({}, block).detector;
  const auto hash_of = [&](const Conic& conic) {
    const Point2 apex{0, 0}, rim{1000, 125};
    detector.shapes[1] = CsgSolid({Revolved{{{conic_arc(apex, rim, conic), line(rim, {0, 125})}}}});
    return detector_hashes(detector).at("/geometry");
  };
  const std::uint64_t dish = hash_of({0, 0, 0, -8000, 1});
  EXPECT_EQ(hash_of({1000, 125, 2000, -8000 * (1 + 2e-16), 1}), dish);
  // An ellipse with the same ends, which lies within 0.1 um of the parabola.
  EXPECT_NE(hash_of({0, 0, 0, -8000 - 125 * 2e-4, 1, 0, 2e-4}), dish);
}

TEST(Converted, RefusesADamagedFile) {
  const test::ScratchFolder scratch;
  const std::string packed = converted_bytes(read({}, cell).detector);
  const std::string plain = decompressed(packed, "", 1U << 20U);
  EXPECT_EQ(outcome(scratch, plain), "accepted");
  for (const std::string& whole : {packed, plain}) {
    for (std::size_t at = 10; at < whole.size(); at += 37) {
      std::string changed = whole;
      changed[at] = static_cast<char>(changed[at] ^ 0x10);
      EXPECT_THAT(outcome(scratch, changed), HasSubstr("file.aktis: "));
      EXPECT_THAT(outcome(scratch, whole.substr(0, at)), HasSubstr("file.aktis: "));
    }
  }
  EXPECT_THAT(outcome(scratch, "Aktis geometry, format 3\n"), HasSubstr("use a newer Aktis"));
  EXPECT_THAT(outcome(scratch, "<gdml/>"), HasSubstr(R"(goes under "gdml")"));
}

TEST(Converted, RefusesAnUnsoundDetectorWithASoundChecksum) {
  const test::ScratchFolder scratch;
  const Detector sound = read({}, cell).detector;
  const std::vector<std::pair<void (*)(Detector&), std::string>> faults{
      {[](Detector& d) { d.tree->logical[0].material = 99; }, "beyond its list"},
      {[](Detector& d) { d.tree->physical[0].copies[0].logical = 3; }, "before one that it holds"},
      {[](Detector& d) { d.tree->logical.back().daughters.push_back(0); }, "two mothers"},
      {[](Detector& d) { d.tree->physical[0].copies[0].placement.rotation.x.x = 2; }, "not rigid"},
      {[](Detector& d) {
         d.shapes[0] = Mesh{{{}}, {{0, 1, 2}}};
       },
       "shape is malformed"},
      {[](Detector& d) { d.materials[0].absorption_length = Curve::constant(-1); }, "negative"}};
  for (const auto& [damage, message] : faults) {
    Detector detector = sound;
    damage(detector);
    EXPECT_THAT(outcome(scratch, converted_bytes(detector)), HasSubstr(message));
  }
}

TEST(Converted, TakesTheConfigsSurfacesAndSensors) {
  Warnings warnings;
  const Detector detector = read_config(folder / "converted.json",
                                        {R"(/materials/Water={"refractive_index": 2})",
                                         R"(/geometry/skins/0/volume="R*")"},
                                        warnings)
                                .detector;
  const VolumeTree& tree = *detector.tree;
  const auto logical = [&](const char* name) { return tree.logical[index_of(tree.logical, name)]; };
  EXPECT_EQ(detector.materials[logical("Cell").material].refractive_index.at(400), 2);
  EXPECT_EQ(logical("Room").skin, index_of(detector.surfaces, "black"));
  EXPECT_EQ(logical("Ring").skin, logical("Room").skin);
  EXPECT_FALSE(logical("Cell").skin);
  EXPECT_EQ(approximate_probabilities(detector.surfaces[*logical("Sensor").sensor], 400).absorb,
            0.5);
  EXPECT_EQ(tree.physical[index_of(tree.physical, "sensor")].sensor,
            index_of(detector.surfaces, "cathode"));
  ASSERT_EQ(tree.borders.size(), 2U);
  EXPECT_EQ(tree.borders[0].from, index_of(tree.physical, "guide"));
  EXPECT_EQ(tree.borders[0].to, index_of(tree.physical, "Sector_PV"));
}

TEST(Converted, RefusesNamesThatMatchNothing) {
  const std::vector<std::pair<std::string, std::string>> faults{
      {R"(/materials/Watr={"refractive_index": 2})", R"(did you mean "Water"?)"},
      {R"(/surfaces/wal={})", R"(unknown surface "wal"; did you mean "wall"?)"},
      {R"(/geometry/sensors=[{"volume": "Sensr"}])", R"(did you mean "Sensor"?)"},
      {R"(/geometry/sensors=[{"tag": "photodetectr"}])", R"(did you mean "photodetector"?)"},
      {R"(/geometry/sensors=[{"tag": "*", "surface": "wall"}])", "detects no light"},
      {R"(/geometry/skins=[{"volume": "guide", "surface": "wall"}])", R"(physical one of "Guide")"},
      {R"(/geometry/borders=[{"from": "*x", "to": "*", "surface": "wall"}])", "unknown volume"},
      {"/geometry/segments=8", "meshed already"},
      {R"(/geometry/world="air")", "cannot stand beside"}};
  for (const auto& [change, message] : faults) {
    EXPECT_THAT(error_of({change}, cell), HasSubstr(message));
  }
}

TEST(Converted, RunsWithTheDigestOfItsOriginal) {
  const test::ScratchFolder scratch;
  std::vector<std::string> examples{"lar_tpc", "wrapped_crystal"};
  if (with_geant4) examples.emplace_back("gdml_cell");
  for (const std::string& example : examples) {
    const std::string config = AKTIS_SOURCE_DIR "/examples/" + example + "/config.json";
    const test::Finished done =
        test::ShellProcess(scratch, "aktis convert '" + config + "' -o saved.aktis").wait();
    ASSERT_EQ(done.status, 0) << done.err;
    const std::string light =
        R"( --set '/run={}' --set '/sources=[{"type": "point", "photons": 2000, "position": [1, 2, 3],)"
        R"( "wavelength": {"uniform": [120, 600]}}]')";
    scratch.write("saved.json", R"({"geometry": {"converted": "saved.aktis"}})");
    EXPECT_EQ(digest_of(scratch, "saved.json" + light),
              digest_of(scratch, ("'" + config).append("' -o /dev/null" + light)));
  }
}

TEST(Converted, TheCommandCountsVolumesOrNamesTheMissingOption) {
  const test::ScratchFolder scratch;
  const test::Finished done =
      test::ShellProcess(scratch, "aktis convert '" AKTIS_SOURCE_DIR
                                  "/examples/gdml_cell/cell.gdml' -o cell.aktis --json")
          .wait();
  EXPECT_EQ(done.status, with_geant4 ? 0 : 2);
  EXPECT_THAT(with_geant4 ? done.out : done.err,
              HasSubstr(with_geant4 ? "{\n  \"placed_volumes\": 22," : "AKTIS_ENABLE_GEANT4"));
}

}  // namespace
}  // namespace aktis::config_test
