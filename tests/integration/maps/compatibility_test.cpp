// What aktis predict and aktis fit take from a map, and what they refuse.
#include <numeric>

#include "tests/integration/maps/support.hpp"
#include "tests/support/components.hpp"

namespace aktis::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

/// The walls see all light, and the cube holds a slab of scintillator, 20 mm thick.
class MapCompatibility : public MapTest {
 protected:
  MapCompatibility() {
    change(R"({
      "materials": {"plastic": {"refractive_index": 1, "scintillation": {"yield": 1000,
          "components": [{"spectrum": {"wavelength": [380, 440], "value": [1, 3]}}]}}},
      "map": {"lower": [-100, -100, -10], "upper": [100, 100, 10], "voxels": [4, 4, 2],
              "photons": 50, "medium": "plastic"},
      "sources": [{"type": "point", "photons": 1000, "wavelength": 400}]})");
    add(R"({"shape": {"type": "box", "size": [200, 200, 20]}, "inside": "plastic"})");
  }

  void SetUp() override { SKIP_UNLESS(has_kokkos_kernels); }

  void make_map() const { summary_of("aktis map c.json -o map.h5"); }

  void use_steps(const std::string& rows, const std::string& more_columns = "") {
    folder.write("steps.csv", "x0,y0,z0,x1,y1,z1,deposit" + more_columns + "\n" + rows + "\n");
    config["sources"] = json::parse(R"([{"type": "steps", "file": "steps.csv"}])");
  }

  double hits(const std::string& options = "") {
    summary = summary_of(predict + options);
    return summary["expected"];
  }

  /// Expects a refusal with `words` that only accepting `mismatch` lifts.
  void expect_mismatch(const std::string& mismatch, const std::string& words,
                       const std::string& options = "") {
    const std::string other = mismatch == "mixed" ? " --accept detector" : " --accept mixed";
    expect_refusal(predict + options + other + " -o out.h5", words + ".*--accept " + mismatch);
    EXPECT_FALSE(std::filesystem::exists(folder / "out.h5"));
    hits(options + " --accept " + mismatch);
    EXPECT_EQ(summary["warnings"].size(), 1U);
  }

  const std::string predict = "aktis predict c.json --map map.h5 ";
};

TEST_F(MapCompatibility, StepsGiveTheLightOfTheirPathThroughTheScintillator) {
  make_map();
  config.erase("map");
  // Each deposits 0.1 MeV for each mm in z, or else as the comment says.
  for (const char* step : {"0,0,-10,0,0,10,2", "3,4,-13,3,4,16,2.9", "-60,20,35,70,-45,-35,7",
                           "5,5,-50000,5,5,50000,10000", "1,1,1,1.001,1,1,2" /* all inside */,
                           "-300,9,9,300,9,9,6" /* a third inside */}) {
    use_steps(step);
    EXPECT_NEAR(hits(), 2000, 0.3) << step;
    EXPECT_NEAR(hits("--nearest"), 2000, 0.3) << step;
    EXPECT_EQ(summary["warnings"].dump(), "[]");
  }
  use_steps("0,0,50,0,0,60,2");
  EXPECT_EQ(hits(), 0);
  EXPECT_THAT(summary["warnings"].dump(), HasSubstr("no photons"));
  use_steps("0,0,50,0,0,5,2,0\n0,0,5,0,0,50,3,0", ",charge");  // at their ends
  EXPECT_NEAR(hits(), 2000, 0.01);
  use_steps("0,0,-40,0,0,40,1,700", ",scintillation_photons");
  EXPECT_NEAR(hits(), 700, 0.01);
}

TEST_F(MapCompatibility, StepsAreClippedAtTheGridAndSharedAmongVoxelsExactly) {
  change(R"({"map": {"lower": [-60, -5, -5], "upper": [60, 5, 5], "voxels": [3, 1, 1]}})");
  const auto map = dense(file_of("aktis map c.json", "map.h5"), "visibility", 6);
  use_steps("-30,0,0,100,0,0,13");  // 100 photons for each mm
  expect_mismatch("unmapped", "30.8% of the light of event 0 starts beyond");
  EXPECT_NEAR(summary["unmapped_photons"].get<double>(), 4000, 0.01);
  const std::string line = predict + "--accept unmapped";
  const auto nearest = dense(file_of(line + " --nearest"), "expected", 6);
  const auto between = dense(file_of(line), "expected", 6);
  for (int wall = 0; wall < 6; ++wall) {
    const auto sum = [&](double a, double b, double c) {
      return a * map[0][wall] + b * map[1][wall] + c * map[2][wall];
    };
    EXPECT_NEAR(nearest[0][wall], sum(1000, 4000, 4000), 0.01);
    EXPECT_NEAR(between[0][wall], sum(1125, 3875, 4000), 0.01);  // areas under the weights
  }
}

TEST_F(MapCompatibility, StepsEmitInEachMaterialThatTheyCross) {
  config["materials"]["bright"] = config["materials"]["plastic"];
  config["materials"]["bright"]["scintillation"]["yield"] = 5000;
  add(R"({"shape": {"type": "box", "size": [30, 200, 20]}, "position": [20, 0, 0],
          "inside": "bright"})");
  add(R"({"shape": {"type": "box", "size": [10, 50, 10]}, "position": [-50, 0, 0],
          "inside": "vacuum"})");
  use_steps("-150,-9,-2,150,12,3,30");
  make_map();
  expect_mismatch("unmapped", "48.4% of the light of event 0 starts outside the map's medium");
  config["map"].erase("medium");
  make_map();
  EXPECT_NEAR(hits(), 160 * 100 + 30 * 500, 0.1);
  EXPECT_NEAR(summary_of("aktis run c.json")["fates"]["detected"].get<double>(), 31000, 800);
}

TEST_F(MapCompatibility, RefusesVoxelsThatMixUnlikeMedia) {
  change(R"({"materials": {"vacuum": {"absorption_length": 10}},
             "map": {"lower": [-100, -100, -50], "upper": [100, 100, 50], "voxels": [1, 1, 1],
                     "medium": null}})");
  make_map();
  expect_mismatch("mixed", "100% .* media with other optics");
  config["map"]["voxels"][2] = 5;  // the middle one is the slab, and its neighbours must not count
  config["materials"]["vacuum"]["absorption_length"] = 300;
  config["materials"]["vacuum"]["refractive_index"] = 1.2;
  config["sources"][0]["position"] = {0, 0, 9};
  const auto map = dense(file_of("aktis map c.json", "map.h5"), "visibility", 6);
  EXPECT_NEAR(hits(), 1000 * std::accumulate(map[2].begin(), map[2].end(), 0.0), 0.01);
}

TEST_F(MapCompatibility, RefusesCherenkovLightOnlyIfThereIsSome) {
  change(R"({"materials": {"plastic": {"refractive_index":
                {"wavelength": [300, 600], "value": [1.25, 1.25]}}},
             "run": {"max_steps": 20}})");
  make_map();
  use_steps("0,0,-5,0,0,5,1,1,0.7", ",charge,beta0");
  const double scintillation = hits();
  use_steps("0,0,-5,0,0,5,1,1,1", ",charge,beta0");
  expect_mismatch("cherenkov", "21.6% of the light of event 0 is Cherenkov light");
  EXPECT_EQ(summary["expected"], scintillation);
  const double frank_tamm = 36.98 * 10 * (1239.842 / 300 - 1239.842 / 600) * (1 - 0.64);
  EXPECT_NEAR(summary["cherenkov_photons"].get<double>(), frank_tamm, 0.1);
  EXPECT_EQ(hits("--set /sources/0/cherenkov=false"), scintillation);
}

TEST_F(MapCompatibility, TreatsAPlainRefractiveIndexAsARunDoes) {
  change(R"({"materials": {"plastic": {"refractive_index": 1.25}}, "run": {"max_steps": 20}})");
  make_map();
  const auto warnings = [&](const std::string& options = "") {
    hits(options);
    return summary["warnings"].dump();
  };
  use_steps("0,0,-5,0,0,5,1,1,0.7", ",charge,beta0");  // below the threshold
  EXPECT_EQ(warnings(), "[]");
  use_steps("0,0,-5,0,0,5,40,1,1", ",charge,beta0");
  EXPECT_THAT(warnings(), HasSubstr("that light would be 0.683% of the source's"));

  use_steps("0,0,-5,0,0,5,1,1,1", ",charge,beta0");
  const std::string words = "/sources/0: no Cherenkov light is made in .plastic.";
  expect_refusal("aktis run c.json", words);
  expect_refusal(predict + "-o out.h5", words + ".*21.6% of the source's");
  EXPECT_FALSE(std::filesystem::exists(folder / "out.h5"));
  EXPECT_THAT(warnings("--accept cherenkov"), HasSubstr("21.6% of the source's"));
  EXPECT_EQ(warnings("--set /sources/0/cherenkov=false"), "[]");

  // The share is that of all events together.
  use_steps("0,0,-5,0,0,5,0,1,1,0\n0,0,-5,0,0,5,40,1,0.7,1", ",charge,beta0,event");
  EXPECT_THAT(warnings(), HasSubstr("0.683% of the source's"));
}

TEST_F(MapCompatibility, RefusesAnotherSpectrumWhereTheOpticsVary) {
  change(R"({"surfaces": {"wall": {"detect":
                {"wavelength": [300, 410, 500, 700], "value": [1, 1, 0.1, 0]}}}})");
  make_map();
  EXPECT_NEAR(hits("--set /sources/0/wavelength=330"), 1000, 0.01);
  expect_mismatch("spectrum", "/sources/0.*520 nm.*map.h5 .400 nm",
                  "--set /sources/0/wavelength=520");
  expect_mismatch("spectrum", "390 to 411 nm",
                  R"(--set '/sources/0/wavelength={"uniform":[390,411]}')");
  use_steps("0,0,0,1,1,1,1");
  expect_mismatch("spectrum", R"(in "plastic" .380 to 440 nm)");
}

TEST_F(MapCompatibility, AMapTakesTheSpectrumOfItsMediumByDefault) {
  change(R"({"surfaces": {"wall": {"detect": {"wavelength": [300, 700], "value": [1, 0]},
                                   "absorb": {"wavelength": [300, 700], "value": [0, 1]}}},
             "map": {"wavelength": null, "voxels": [1, 1, 1], "photons": 40000}})");
  use_steps("0,0,0,1,1,1,1");
  make_map();
  EXPECT_NEAR(hits(), (700 - 415) / 0.4, 11);  // by the mean wavelength, within 4.5 sigma
  config["materials"]["plastic"]["scintillation"]["components"].push_back(
      json::parse(R"({"spectrum": {"wavelength": [600, 610], "value": [1, 1]}, "fraction": 3})"));
  config["materials"]["plastic"]["scintillation"]["components"][0]["fraction"] = 1;
  expect_mismatch("spectrum", "380 to 610 nm");
  make_map();
  EXPECT_NEAR(hits(), (700 - (415 + 3 * 605) / 4.0) / 0.4, 11);
}

TEST_F(MapCompatibility, RefusesAnotherDetector) {
  make_map();
  for (const char* same :
       {"/run/seed=5", "/run/weighted=true", "/run/max_steps=5e6", "/surfaces/wall/detect=1.0",
        "/materials/plastic/scintillation/yield=5", "/materials/spare/refractive_index=2",
        R"('/geometry/items/6/name="slab"')"}) {
    EXPECT_NEAR(hits(std::string("--set ") + same), 1000, 0.01) << same;
    EXPECT_EQ(summary["warnings"].dump(), "[]");
  }
  expect_mismatch("detector", "/materials/vacuum/refractive_index is 1.5, not 1",
                  "--set /materials/vacuum/refractive_index=1.5");
  expect_mismatch("detector", "/geometry/items/6/shape/size/0 is 300, not 200",
                  "--set /geometry/items/6/shape/size/0=300");
  expect_mismatch("detector", "/run/max_steps is 1, not", "--set /run/max_steps=1");
  expect_refusal(predict + "--accept all", "--accept all.*detector, spectrum");

  summary_of("aktis map c.json --set /run/max_steps=1 -o map.h5");
  expect_mismatch("detector", "/run/max_steps is .*, not 1");
}

TEST_F(MapCompatibility, GoesByTheContentsOfFiles) {
  folder.write("qe.csv", "300,0.5\n700,0.5\n");
  folder.write("places.csv", "0,0,200\n0,0,-200\n");
  config["surfaces"]["wall"]["detect"] = "qe.csv";
  add(R"({"shape": {"type": "sphere", "radius": 50}, "inside": "plastic",
          "placements": "places.csv"})");
  summary_of(
      "for k in 0 1; do aktis map c.json --shard $k/2 -o $k.h5 > log; done; "
      "aktis merge 0.h5 1.h5 -o map.h5");
  const double before = hits();
  folder.write("copy.csv", "# the same\n300,0.50\n700,0.50\n");
  EXPECT_EQ(hits(R"(--set '/surfaces/wall/detect="./copy.csv"')"), before);
  folder.write("places.csv", "0,0,200\n0,0,-300\n");
  expect_mismatch("detector", "places.csv.* has other contents");
  folder.write("places.csv", "0,0,200\n0,0,-200\n");
  folder.write("qe.csv", "300,0.2\n700,0.2\n");
  expect_mismatch("detector", "qe.csv.* at /surfaces/wall/detect has other contents");
}

TEST_F(MapCompatibility, JudgesEachEventByItself) {
  config["map"]["lower"][0] = 0;
  make_map();
  use_steps("50,0,0,51,0,0,1e6,0\n-50,0,0,-51,0,0,1,1", ",event");
  expect_refusal(predict, "100% of the light of event 1 starts beyond");
}

}  // namespace
}  // namespace aktis::test
