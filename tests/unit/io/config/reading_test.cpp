// The detectors, sources and warnings that valid configs give.
#include <cmath>

#include "geometry/mesh/topology.hpp"
#include "geometry/shapes/faces/boundary.hpp"
#include "tests/support/warnings.hpp"
#include "tests/unit/io/config/support.hpp"

namespace aktis::config_test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

Config read_sample(const std::string& name = "config.json") {
  Warnings warnings;
  return read_config(folder / name, {}, warnings);
}

const Solid& solid(const Item& item) { return std::get<Solid>(item.content); }

template <class Kind>
const Kind& shape(const Detector& detector, std::size_t item) {
  return std::get<Kind>(detector.shapes.at(solid(detector.items.at(item)).shape));
}

TEST(ConfigSample, Optics) {
  const Detector detector = read_sample().detector;
  const Material& water = detector.materials.at(solid(detector.items[0]).inside);
  EXPECT_EQ(water.name, "pure_water");
  EXPECT_NEAR(water.refractive_index.at(589.3), 1.333, 1e-3);
  EXPECT_DOUBLE_EQ(water.absorption_length->at(450), 20'000);
  const Material& plastic = detector.materials.at(solid(detector.parts[0].items[0]).inside);
  EXPECT_DOUBLE_EQ(plastic.refractive_index.at(hc / 3), 1.6);
  EXPECT_DOUBLE_EQ(plastic.rayleigh_length->at(300), 1000);
  EXPECT_FALSE(plastic.absorption_length);
  const Reemission& dye = plastic.reemission.at(0);
  EXPECT_EQ(dye.absorption_length.at(400), 50);
  EXPECT_EQ(dye.probability.at(400), 0.8);
  EXPECT_THAT(dye.spectrum.x, ElementsAre(350, 550));
  EXPECT_EQ(dye.decay_time, 3);
  EXPECT_EQ(approximate_probabilities(detector.surfaces.at(*solid(detector.items[0]).surface), 400)
                .diffuse,
            0.5);
  EXPECT_DOUBLE_EQ(approximate_probabilities(detector.surfaces.at(1), 450).detect, 0.3);
  EXPECT_EQ(detector.materials.at(solid(detector.items[5]).inside).name, "acrylic");
  EXPECT_EQ(detector.materials.size(), 4U);
}

TEST(ConfigSample, SourcesRunAndOutput) {
  const Config config = read_sample();
  ASSERT_EQ(config.sources.size(), 3U);
  EXPECT_EQ(config.sources[0].position, (Vec3d{0, 0, 9}));
  EXPECT_FALSE(config.sources[0].direction);
  EXPECT_EQ(std::get<UniformWavelength>(config.sources[0].wavelength).upper, 500);
  EXPECT_THAT(std::get<Curve>(config.sources[1].wavelength).x, ElementsAre(350, 550));
  const Source& beam = config.sources[2];
  EXPECT_EQ(beam.photons, 30U);
  EXPECT_EQ(*beam.direction, (Vec3d{0, 0, 1}));
  EXPECT_EQ(*beam.polarization, (Vec3d{1, 0, 0}));
  EXPECT_EQ(beam.time, 7);
  const RunSettings& run = config.run;
  EXPECT_THAT((std::vector<std::uint64_t>{run.events, run.seed, run.max_steps, run.batch}),
              ElementsAre(2, 3, 4, 5));
  EXPECT_EQ(run.velocity, Velocity::phase);
  EXPECT_EQ(config.output_file, folder / "hits.h5");
  EXPECT_TRUE(config.keep.hits && config.keep.states && config.keep.tracks);
  EXPECT_THAT(config.inputs,
              testing::UnorderedElementsAre(folder / "config.json", folder / "table.csv",
                                            folder / "tetrahedron.stl", folder / "placements.csv"));
}

TEST(ConfigSample, Primitives) {
  const Detector detector = read_sample().detector;
  EXPECT_EQ(std::get<Box>(detector.shapes.at(solid(detector.parts[0].items[0]).shape)).size,
            (Vec3d{1, 2, 3}));
  EXPECT_EQ(shape<Sphere>(detector, 5).radius, 4);
  const auto numbers = [](const Tube& t) {
    return std::vector{t.radius, t.height, t.inner_radius, t.start_angle, t.sweep_angle};
  };
  EXPECT_THAT(numbers(shape<Tube>(detector, 6)), ElementsAre(4, 6, 0, 0, 360));
  EXPECT_THAT(numbers(shape<Tube>(detector, 7)), ElementsAre(4, 6, 2, 10, 90));
  const auto& w = shape<Wires>(detector, 8);
  EXPECT_THAT((std::vector{w.width, w.height, w.radius, w.pitch, w.angle, w.offset}),
              ElementsAre(40, 60, 0.1, 3, 60, 1));
}

TEST(ConfigSample, OtherShapesHaveTheirVolumes) {
  const Detector detector = read_sample().detector;
  const auto volume = [&](std::size_t item) { return signed_volume(shape<Mesh>(detector, item)); };
  EXPECT_NEAR(volume(0), 1000.0 / 6, 1e-9);
  EXPECT_NEAR(volume(11), 90, 1e-9);
  EXPECT_NEAR(volume(12), 30, 1e-9);
  EXPECT_NEAR(volume(13), 80, 1e-9);
  const auto expect_curved = [&](std::size_t item, double exact) {
    EXPECT_NEAR(shape<CsgSolid>(detector, item).boundary().volume(), exact, 0.03 * exact);
  };
  expect_curved(9, pi * 6 / 3 * (37 - 7) / 4);
  expect_curved(10, 2 * pi * pi * 4 / 4);
  expect_curved(14, pi * 9 * 5 / 4);
}

TEST(Config, AShapeThatIsAPrimitiveAboutItsOriginBecomesOne) {
  const auto shape_of = [](const std::string& keys) {
    return read({"/geometry/items/0/shape={" + keys + "}"}).detector.shapes.at(0);
  };
  const Tube rod = std::get<Tube>(shape_of(
      R"("type": "cone", "bottom_radius": 2, "top_radius": 2, "height": 5, "tolerance": 1)"));
  EXPECT_THAT((std::vector{rod.radius, rod.height}), ElementsAre(2, 5));
  EXPECT_EQ(std::get<Sphere>(shape_of(R"("type": "ellipsoid", "semi_axes": [3, 3, 3])")).radius, 3);
  const Shape raised = shape_of(R"("type": "revolved", "profile": [[2, 1], [2, 5]])");
  EXPECT_NEAR(std::get<CsgSolid>(raised).boundary().bounds().lower.z, 1, 1e-4);
}

TEST(ConfigSample, Boolean) {
  EXPECT_NEAR(shape<CsgSolid>(read_sample("boolean.json").detector, 0).boundary().volume(),
              1000 - 1.0 / 6, 1e-9);
}

TEST(ConfigSample, CurvesHaveTheirExtents) {
  const Detector detector = read_sample("curves.json").detector;
  const std::vector<Vec3d> corners{{10.5, 10.5, 6}, {1, 2, 3},    {2, 2, 5.2},
                                   {1.89, 1.89, 3}, {10, 9, 0.5}, {9, 0.5, 0.5}};
  for (std::size_t i = 0; i < corners.size(); ++i) {
    const Vec3d upper = shape<CsgSolid>(detector, i).boundary().bounds().upper;
    EXPECT_LT(norm(upper - corners[i]), 0.05) << i;
  }
}

TEST(ConfigSample, AFibreIsAPartOfNestedLayers) {
  const Detector detector = read_sample("curves.json").detector;
  std::vector<std::string> layers;
  for (const Item& item : detector.parts.at(0).items) {
    const Bounds box = std::get<CsgSolid>(detector.shapes[solid(item).shape]).boundary().bounds();
    layers.push_back(fmt::format("{} {} {:.1f}", solid(item).name,
                                 detector.materials[solid(item).inside].name, box.size().z));
  }
  EXPECT_THAT(layers, ElementsAre("fibre_core glass 0.8", "fibre_cladding_1 air 1.0"));
  const Item& bar = detector.parts.at(1).items.at(0);
  EXPECT_EQ(std::get<Box>(detector.shapes[solid(bar).shape]).size, (Vec3d{1, 1, 9}));
  EXPECT_EQ(bar.placements.at(0).to_outer({0, 0.5, 4.5}), (Vec3d{9, 0, 0.5}));
}

TEST(ConfigSample, Copies) {
  const Detector detector = read_sample().detector;
  std::vector<std::size_t> counts(5);
  for (std::size_t i = 0; i < 5; ++i) counts[i] = detector.items[i].placements.size();
  EXPECT_THAT(counts, ElementsAre(1, 2, 6, 7, 12));
  EXPECT_EQ(detector.items[0].placements[0].to_outer({1, 0, 0}), (Vec3d{1, 3, 3}));
}

TEST(ConfigSample, Pmt) {
  const Detector detector = read_sample().detector;
  std::vector<std::string> solids;
  for (const Item& item :
       detector.parts.at(std::get<PartUse>(detector.items[15].content).part).items) {
    const Solid& s = solid(item);
    const Bounds box = std::get<CsgSolid>(detector.shapes[s.shape]).boundary().bounds();
    solids.push_back(s.name + " " + detector.materials[s.inside].name + " " +
                     (s.outside ? detector.materials[*s.outside].name : "-") + " " +
                     (s.surface ? detector.surfaces[*s.surface].name : "-") + " up to " +
                     std::to_string(std::lround(box.upper.z)));
  }
  EXPECT_THAT(
      solids,
      ElementsAre("tube_glass acrylic - - up to 10", "tube_cathode air acrylic sensor up to 9",
                  "tube_mirror air acrylic paint up to 2", "tube_cone air air paint up to 20"));
}

TEST(Config, ResolvedHasOverridesAndDefaultsAndReadsBack) {
  const Config config = read({"/run/seed=2"});
  EXPECT_THAT(
      config.resolved,
      AllOf(
          HasSubstr(
              R"({"batch":0,"events":1,"max_lost_fraction":0.0001,"max_steps":1000000,"seed":2,"velocity":"group",)"
              R"("weighted":false})"),
          HasSubstr(R"("format":1)"), HasSubstr(R"("name":"sphere_0")")));
  const std::string resolved = read_sample().resolved;
  EXPECT_EQ(read({}, resolved).resolved, resolved);
}

TEST(Config, TakesCommentsByteOrderMarkAndCrlf) {
  const std::string text = "\xef\xbb\xbf// one\r\n/* two */\r\n" + base + "\r\n// three";
  EXPECT_EQ(read({}, text).resolved, read({}).resolved);
}

TEST(Config, CountsAreExact) {
  const Config config = read({"/sources/0/photons=1e9", "/run/seed=18446744073709551615"});
  EXPECT_EQ(config.sources[0].photons, 1'000'000'000U);
  EXPECT_EQ(config.run.seed, 18446744073709551615U);
  EXPECT_EQ(read({"/run/seed=9007199254740993"}).run.seed, 9007199254740993U);
}

TEST(Config, OverridesApplyInOrderAppendAndUnescape) {
  const Config config = read({"/run/seed=2", "/run/seed=3", "/materials/a~1b/refractive_index=2",
                              R"(/sources/-={"type": "point", "photons": 1, "wavelength": 300})",
                              "/sources/1/photons=4", R"(/output/file="a=b.h5")"});
  EXPECT_EQ(config.run.seed, 3U);
  EXPECT_EQ(config.detector.materials[0].name, "a/b");
  EXPECT_EQ(config.sources.at(1).photons, 4U);
  EXPECT_EQ(config.output_file, folder / "a=b.h5");
}

TEST(Config, SaveChoosesWhatIsKept) {
  const auto kept = [](const Overrides& overrides) {
    const Keep keep = read(overrides).keep;
    return std::vector{keep.hits, keep.states, keep.tracks};
  };
  EXPECT_THAT(kept({}), ElementsAre(true, false, false));
  EXPECT_THAT(kept({R"(/output/save=["photons"])"}), ElementsAre(false, true, false));
  EXPECT_THAT(kept({R"(/output/save=["tracks"])"}), ElementsAre(false, true, true));
}

TEST(Config, PositionAndRotationMoveAPatternAsAWhole) {
  const Config config = read({R"(/geometry/items/0/placements="placements.csv")",
                              R"(/geometry/items/0/rotation={"axis": [0, 0, 5], "angle": 90})",
                              "/geometry/items/0/position=[0, 0, 7]"});
  EXPECT_EQ(config.detector.items[0].placements.at(1).to_outer({1, 0, 0}), (Vec3d{0, 21, 7}));
}

TEST(Config, SharesShapesAndNamesSolids) {
  const Config config =
      read({R"(/geometry/items=[
      {"mesh": "tetrahedron.stl", "inside": "glass"},
      {"mesh": "../configs_format1/tetrahedron.stl", "unit": "mm", "inside": "air", "name": "again"},
      {"mesh": "tetrahedron.stl", "unit": "m", "inside": "glass"},
      {"shape": {"type": "sphere", "radius": 5}, "inside": "glass"}])",
            R"(/parts/p=[{"shape": {"radius": 5, "type": "sphere"}, "inside": "air"}])"});
  const Detector& detector = config.detector;
  EXPECT_EQ(detector.shapes.size(), 3U);
  EXPECT_EQ(config.inputs.size(), 2U);
  EXPECT_NEAR(signed_volume(shape<Mesh>(detector, 1)), 1.0 / 6, 1e-12);
  EXPECT_NEAR(signed_volume(shape<Mesh>(detector, 2)), 1e9 / 6, 1e-3);
  EXPECT_EQ(solid(detector.items[0]).name, "tetrahedron");
  EXPECT_EQ(solid(detector.items[3]).name, "sphere_3");
  EXPECT_EQ(solid(detector.parts[0].items[0]).name, "p.sphere_0");
}

TEST(Config, ADefinitionTakesTheBuiltInMaterialsPlace) {
  const Detector detector =
      read({R"(/materials/water={"refractive_index": 2})", R"(/geometry/world="water")"}).detector;
  EXPECT_EQ(detector.materials[detector.world].refractive_index.at(400), 2);
  EXPECT_FALSE(detector.materials[detector.world].rayleigh_length);
}

TEST(Config, RoundedPolarizationBecomesPerpendicular) {
  const Source beam = read({R"(/sources/0/type="beam")", "/sources/0/direction=[1, 2, 0]",
                            "/sources/0/polarization=[0.894, -0.448, 0]"})
                          .sources[0];
  EXPECT_NEAR(dot(*beam.direction, *beam.polarization), 0, 1e-15);
  EXPECT_NEAR(norm(*beam.polarization), 1, 1e-15);
}

const std::string narrow = R"({"wavelength": [350, 450], "value": [1.4, 1.5]})";

TEST(ConfigWarnings, OneLineNamesEveryPlacedTableThatLightExceeds) {
  const Overrides tables{"/materials/glass/refractive_index=" + narrow,
                         "/materials/air/rayleigh_length=" + narrow,
                         "/materials/unused/refractive_index=" + narrow};
  EXPECT_THAT(warnings_of(tables), IsEmpty());
  Overrides wide = tables;
  wide.emplace_back(R"(/sources/0/wavelength={"uniform": [300, 420]})");
  EXPECT_THAT(texts(warnings_of(wide)),
              ElementsAre(AllOf(HasSubstr("/sources/0 (300 to 420 nm)"),
                                HasSubstr("glass/refractive_index (350 to 450 nm)"),
                                HasSubstr("air/rayleigh_length"), Not(HasSubstr("unused")))));
}

TEST(ConfigWarnings, ReemissionCountsButNotItsEmptyTails) {
  const auto with_spectrum = [](const std::string& values) {
    return texts(warnings_of({"/materials/air/refractive_index=" + narrow,
                              R"(/materials/glass/reemission=[{"absorption_length": 1, "spectrum":
                           {"wavelength": [200, 350, 400, 450, 500], "value": )" +
                                  values + "}}]"}));
  };
  EXPECT_THAT(with_spectrum("[0, 0, 1, 0, 0]"), IsEmpty());
  EXPECT_THAT(with_spectrum("[0, 0, 1, 1, 0]"),
              ElementsAre(HasSubstr("/materials/glass/reemission/0 (350 to 500 nm)")));
}

TEST(ConfigWarnings, LengthsWithoutAUnitThatLookLikeCoefficients) {
  const std::string key = "/materials/glass/absorption_length";
  const std::string table = key + R"(={"wavelength": [300, 500, 700], "value": [0.01, 0.02, 0.6]})";
  EXPECT_THAT(texts(warnings_of({table})),
              ElementsAre(HasSubstr("/value/1: no unit is given, so 0.02 is")));
  EXPECT_THAT(warnings_of({table, key + R"(/unit="mm")"}), IsEmpty());
  EXPECT_THAT(warnings_of({table, key + "/value/2=3"}), IsEmpty());
}

TEST(ConfigWarnings, AWavelengthThatLooksLikeMicrometres) {
  EXPECT_THAT(texts(warnings_of({"/sources/0/wavelength=0.4"})),
              ElementsAre(HasSubstr("/sources/0/wavelength (from --set): 0.4 nm is far from")));
  EXPECT_THAT(warnings_of({"/sources/0/wavelength=80"}), IsEmpty());
}

TEST(ConfigExamples, AreReadWithoutWarnings) {
  for (const char* name : {"water_tank", "lar_tpc", "wrapped_crystal", "fibre_tile"}) {
    Warnings warnings;
    const auto file = std::filesystem::path(AKTIS_SOURCE_DIR) / "examples" / name / "config.json";
    EXPECT_EQ(read_config(file, {}, warnings).sources.size(), 1U) << name;
    EXPECT_THAT(warnings, IsEmpty()) << name;
  }
}

TEST(Config, ATableOfChargesHasTheMomentsOfItsTriangle) {
  const Config config = read({R"(/readout/sensors/a/charge="charge.csv")"});
  const Distribution& charge = config.readout.value().sensors.at(0).charge;
  EXPECT_EQ(charge.points, (std::vector<double>{0.5, 1, 1.5}));
  EXPECT_NEAR(charge.mean, 1, 1e-14);
  EXPECT_NEAR(charge.stddev, 0.5 / std::sqrt(6.0), 1e-14);
  EXPECT_TRUE(config.keep.hits && config.keep_readout.photoelectrons &&
              config.keep_readout.signals);
}

}  // namespace
}  // namespace aktis::config_test
