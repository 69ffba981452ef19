// Where the photons of a map start: in thin media, and not in sensors.
#include <cmath>

#include "tests/integration/maps/support.hpp"
#include "tests/support/statistics.hpp"

namespace aktis::test {
namespace {

using testing::Each;
using testing::ElementsAre;

class MapStartRegion : public MapTest {
 protected:
  MapStartRegion() {
    change(R"({"materials": {"core": {"refractive_index": 1}},
               "map": {"lower": [-200, -200, -200], "upper": [200, 200, 200], "voxels": [4, 4, 4],
                       "photons": 3, "medium": "core"}})");
  }

  /// The numbers of the voxels with photons.
  std::vector<std::size_t> voxels_with_photons() {
    const StoredFile file = file_of("aktis map c.json");
    EXPECT_EQ(summary["fates"]["lost"], 0);
    std::vector<std::size_t> voxels;
    const std::vector<double>& photons = file.at("voxels/photons").numbers;
    for (std::size_t i = 0; i < photons.size(); ++i) {
      if (photons[i] > 0) voxels.push_back(i);
    }
    return voxels;
  }

  /// Tests the share of a voxel's photons that start above z = 0, by placing a black sheet there.
  testing::AssertionResult starts_above(double share) {
    change(
        R"({"surfaces": {"black": {"absorb": 1}}, "map": {"voxels": [1, 1, 1], "photons": 8000}})");
    add(R"({"shape": {"type": "box", "size": [1000, 1000, 1e-4]}, "inside": "vacuum",
            "surface": "black"})");
    const auto row = dense(file_of("aktis map c.json"), "visibility", 6).at(0);
    const auto count = [&](double part) { return std::llround(8000 * part); };
    return binomial(count(row[5]), count(row[4] + row[5]), share);
  }
};

TEST_F(MapStartRegion, FindsThinFibres) {
  add(R"({"shape": {"type": "cylinder", "radius": 0.05, "height": 500}, "inside": "core",
          "position": [11, -23, 0], "layout": {"type": "grid", "counts": [4, 4, 1],
                                               "pitch": [100, 100, 0]}})");
  EXPECT_EQ(voxels_with_photons().size(), 64U);
  config["map"]["photons"] = 1000;  // voxels are then subdivided
  EXPECT_EQ(voxels_with_photons().size(), 64U);
}

TEST_F(MapStartRegion, FindsASlantedFibreAndABead) {
  // Along x = y + 2 and z = 30, it cuts 2 mm off the corners of three voxels.
  add(R"({"shape": {"type": "cylinder", "radius": 0.05, "height": 700}, "inside": "core",
          "position": [2, 0, 30], "rotation": {"axis": [-1, 1, 0], "angle": 90}})");
  add(R"({"shape": {"type": "sphere", "radius": 0.01}, "inside": "core",
          "position": [-177, 133, -111]})");
  EXPECT_THAT(voxels_with_photons(), ElementsAre(2, 12, 18, 22, 38, 42, 58, 62));
}

TEST_F(MapStartRegion, FindsABentFibre) {
  add(R"({"shape": {"type": "torus", "radius": 150, "tube_radius": 0.25, "tolerance": 0.05},
          "inside": "core", "position": [0, 0, 40]})");
  EXPECT_EQ(voxels_with_photons().size(), 12U);
}

TEST_F(MapStartRegion, FindsAShell) {
  add(R"({"shape": {"type": "sphere", "radius": 150.002}, "inside": "core"})");
  add(R"({"shape": {"type": "sphere", "radius": 150}, "inside": "vacuum"})");
  EXPECT_EQ(voxels_with_photons().size(), 56U);  // all but the corners
}

TEST_F(MapStartRegion, SharesPhotonsAmongThinPiecesByVolume) {
  // They face the walls -z and +z alike. The upper one has twice the volume, and more surface.
  add(R"({"shape": {"type": "cylinder", "radius": 0.1, "height": 40}, "inside": "core",
          "position": [0, 0, -100], "rotation": {"axis": [1, 1, 0], "angle": 90}})");
  add(R"({"shape": {"type": "box", "size": [20, 20, 0.006283185]}, "inside": "core",
          "position": [0, 0, 100], "rotation": {"axis": [1, 2, 0], "angle": 30}})");
  EXPECT_TRUE(starts_above(2.0 / 3));
}

TEST_F(MapStartRegion, LeavesOutSensorsWithoutAMedium) {
  change(R"({"map": {"medium": null, "lower": [-20, -20, -90], "upper": [20, 20, 90],
                     "voxels": [1, 1, 9]}, "surfaces": {"mirror": {"specular": 1}}})");
  const nlohmann::json empty = config;
  add(R"({"shape": {"type": "sphere", "radius": 45}, "inside": "vacuum", "surface": "wall"})");
  EXPECT_THAT(voxels_with_photons(), ElementsAre(0, 1, 2, 6, 7, 8));

  config = empty;
  add(R"({"pmt": {"profile": [[0, -35], [40, -35], [40, 35], [0, 35]], "thickness": 2,
                  "cathode_z": 0, "glass": "core", "vacuum": "vacuum", "cathode": "wall",
                  "mirror": "mirror"}})");
  EXPECT_THAT(voxels_with_photons(), ElementsAre(0, 1, 2, 6, 7, 8));
}

TEST_F(MapStartRegion, LeavesOutASensorOfOpenSheets) {
  change(R"({"map": {"medium": null, "lower": [-10, -10, -190], "upper": [10, 10, 190],
                     "voxels": [1, 1, 19]}})");
  add(R"({"shape": {"type": "revolved", "profile": [[40, 0], [40, 35], [0, 35]], "open": true},
          "inside": "core", "outside": "vacuum", "surface": "wall"})");
  add(R"({"shape": {"type": "revolved", "profile": [[0, -35], [40, -35], [40, 0]], "open": true},
          "inside": "core", "outside": "vacuum"})");
  EXPECT_EQ(voxels_with_photons().size(), 16U);
}

TEST_F(MapStartRegion, GivesASensorOnlyTheLightFromOutside) {
  // Only the voxel's top lies outside the sensor, which fills half of the directions from there.
  change(R"({"map": {"medium": null, "lower": [-1, -1, -30], "upper": [1, 1, 0.001],
                     "voxels": [1, 1, 1], "photons": 4000}})");
  add(R"({"shape": {"type": "box", "size": [200, 200, 40]}, "position": [0, 0, -20],
          "inside": "vacuum", "surface": "wall"})");
  const auto row = dense(file_of("aktis map c.json"), "visibility", 7).at(0);
  EXPECT_TRUE(binomial(std::llround(4000 * row[6]), 4000, 0.5));
}

TEST_F(MapStartRegion, FillsAVesselWhoseWallDetects) {
  config["map"].erase("medium");
  for (const double radius : {400, 195}) {  // around the grid, and within it
    config["geometry"]["items"].clear();
    add(R"({"shape": {"type": "sphere"}, "inside": "vacuum", "surface": "wall"})");
    config["geometry"]["items"][0]["shape"]["radius"] = radius;
    EXPECT_THAT(file_of("aktis map c.json").at("voxels/photons").numbers, Each(3));
  }
}

}  // namespace
}  // namespace aktis::test
