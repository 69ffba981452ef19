// aktis map and aktis export.
#include <chrono>
#include <cmath>
#include <csignal>
#include <numeric>
#include <random>
#include <set>
#include <thread>

#include "core/math/transform.hpp"
#include "core/math/voxel_grid.hpp"
#include "tests/integration/maps/support.hpp"
#include "tests/support/components.hpp"
#include "tests/support/statistics.hpp"

namespace aktis::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// The share of all directions in which a point sees a wall of the cube.
double wall_share(int wall, const Vec3d& point) {
  const int axis = wall / 2;
  const double depth = 500 + (wall % 2 == 0 ? point[axis] : -point[axis]);
  double angle = 0;
  for (const double a : {500 - point[(axis + 1) % 3], 500 + point[(axis + 1) % 3]}) {
    for (const double b : {500 - point[(axis + 2) % 3], 500 + point[(axis + 2) % 3]}) {
      angle += std::atan2(a * b, depth * std::sqrt(a * a + b * b + depth * depth));
    }
  }
  return angle / (4 * pi);
}

/// The mean of that share over a box, by the midpoint rule.
double wall_share(int wall, const Vec3d& lower, const Vec3d& upper) {
  const VoxelGrid points{lower, upper, {12, 12, 12}};
  double sum = 0;
  for (std::uint32_t i = 0; i < points.voxels(); ++i) sum += wall_share(wall, points.centre(i));
  return sum / points.voxels();
}

testing::AssertionResult fits(double visibility, double photons, double expected) {
  return binomial(std::llround(visibility * photons), std::llround(photons), expected);
}

class Map : public MapTest {
 protected:
  /// Compares all datasets but the summary and the config, which differ between processes.
  static void expect_same_data(const StoredFile& a, const StoredFile& b) {
    EXPECT_EQ(a.size(), b.size());
    for (const auto& [path, stored] : a) {
      if (path == "summary" || path == "config") continue;
      ASSERT_EQ(b.count(path), 1U) << path;
      EXPECT_EQ(stored.numbers, b.at(path).numbers) << path;
      EXPECT_EQ(stored.texts, b.at(path).texts) << path;
    }
  }

  /// Voxels of all kinds, which stop after different numbers of rounds.
  void vary_voxels() {
    change(R"({
      "materials": {"vacuum": {"absorption_length": 300}, "glass": {"refractive_index": 1.5}},
      "surfaces": {"wall": {"detect": 0.5, "diffuse": 0.3, "absorb": 0.2}},
      "map": {"voxels": [3, 3, 3], "medium": "vacuum", "precision": 0.05, "photons": 4000,
              "time": {"upper": 5, "bins": 20}}})");
    config["geometry"]["items"].push_back(nlohmann::json::parse(
        R"({"shape": {"type": "sphere", "radius": 190}, "position": [-200, 0, 250],
            "inside": "glass"})"));
  }

  /// Expects the scatter among nearly identical voxels to match their stated errors.
  void expect_true_errors(double expected_visibility) {
    change(R"({"map": {"lower": [0, 0, 0], "upper": [1e-3, 1e-3, 1e-3], "voxels": [10, 10, 6],
                       "photons": 500}})");
    const StoredFile file = file_of("aktis map c.json");
    const auto values = dense(file, "visibility", 6),
               errors = dense(file, "visibility", 6, "error");
    EXPECT_TRUE(
        has_mean(each(values, [](const auto& row) { return row[0]; }), expected_visibility));
    Samples excess;
    for (std::size_t i = 0; i < values.size(); ++i) {
      for (int wall = 0; wall < 6; ++wall) {
        excess.push_back(std::pow(values[i][wall] - expected_visibility, 2) -
                         std::pow(errors[i][wall], 2));
      }
    }
    EXPECT_TRUE(has_mean(excess, 0));
  }
};

TEST_F(Map, AgreesWithSolidAnglesInAnEmptyBox) {
  const StoredFile file = file_of("aktis map c.json");
  const auto values = dense(file, "visibility", 6), errors = dense(file, "visibility", 6, "error");
  ASSERT_EQ(values.size(), 24U);
  EXPECT_EQ(summary["fates"]["detected"], 24 * 20000);
  std::size_t voxel = 0;
  for (const double x : {-500, -200}) {
    for (const double y : {-300, -100, 100}) {
      for (const double z : {0, 125, 250, 375}) {
        for (int wall = 0; wall < 6; ++wall) {
          const double v = values[voxel][wall];
          EXPECT_TRUE(fits(v, 20000, wall_share(wall, {x, y, z}, {x + 300, y + 200, z + 125})))
              << voxel << ' ' << wall;
          EXPECT_NEAR(errors[voxel][wall], std::sqrt(v * (1 - v) / 20000), 1e-8);
        }
        ++voxel;
      }
    }
  }
}

TEST_F(Map, HasTheArrivalTimesOfAFlashInTheMiddle) {
  // Light that arrives within the distance r lies in a cone with the cosine 500 / r.
  change(R"({"map": {"lower": [0, 0, 0], "upper": [1e-3, 1e-3, 1e-3], "voxels": [1, 1, 1],
                     "photons": 2e5, "time": {"lower": 1.5, "upper": 2.3, "bins": 8}}})");
  const StoredFile file = file_of("aktis map c.json");
  const auto times = dense(file, "time", 8);
  const auto within = [](double time) { return std::max(1 - 500 / (time * 299.792458), 0.0) / 2; };
  ASSERT_EQ(times.size(), 6U);
  for (int wall = 0; wall < 6; ++wall) {
    for (int bin = 0; bin < 8; ++bin) {
      EXPECT_TRUE(fits(file.at("visibility/data").numbers[wall] * times[wall][bin], 2e5,
                       within(1.6 + 0.1 * bin) - within(1.5 + 0.1 * bin)));
    }
  }
  EXPECT_NEAR(file.at("time/speed").numbers.at(0), 299.792458, 1e-3);
}

TEST_F(Map, StartsEachPhotonInItsOwnMediumOrOnlyInTheNamedOne) {
  // Ink fills the cube below x = -137: all of the first voxel, and 63 of the second's 300 mm.
  change(R"({"materials": {"ink": {"refractive_index": 1, "absorption_length": 0}},
             "map": {"lower": [-500, -300, 0], "upper": [100, 300, 400], "voxels": [2, 1, 1]}})");
  config["geometry"]["items"].push_back(nlohmann::json::parse(
      R"({"shape": {"type": "box", "size": [363, 1000, 1000]}, "position": [-318.5, 0, 0],
          "inside": "ink"})"));
  const double share = wall_share(1, {-137, -300, 0}, {100, 300, 400});
  for (const double photons :
       {999, 5000, 20'000, 100'000, 530'000}) {  // each gives another subdivision
    config["map"]["photons"] = photons;
    const StoredFile any = file_of("aktis map c.json");
    EXPECT_THAT(any.at("voxels/photons").numbers, ElementsAre(photons, photons));
    EXPECT_EQ(any.at("visibility/indptr").numbers[1], 0);
    EXPECT_TRUE(fits(dense(any, "visibility", 6)[1][1], photons, share * 237 / 300));

    const StoredFile named = file_of(R"(aktis map c.json --set '/map/medium="vacuum"')");
    EXPECT_THAT(named.at("voxels/photons").numbers, ElementsAre(0, photons));
    EXPECT_TRUE(fits(dense(named, "visibility", 6)[1][1], photons, share));
    EXPECT_EQ(summary["fates"]["lost"], 0);
  }
}

TEST_F(Map, StartsAsManyPhotonsInATurnedMeshAsItsVolumeHolds) {
  change(R"({"materials": {"ink": {"refractive_index": 1, "absorption_length": 0}},
             "surfaces": {"black": {"absorb": 1}},
             "map": {"voxels": [1, 1, 1], "photons": 530000}})");
  config["geometry"]["items"].push_back(nlohmann::json::parse(
      R"({"shape": {"type": "torus", "radius": 150, "tube_radius": 70, "tolerance": 0.02},
          "position": [-200, 0, 250], "rotation": {"axis": [1, 2, 3], "angle": 50},
          "inside": "ink", "surface": "black"})"));
  file_of("aktis map c.json");
  const double share = 2 * pi * pi * 150 * 70 * 70 / (600 * 600 * 500);
  EXPECT_TRUE(binomial(summary["fates"]["bulk_absorbed"].get<std::uint64_t>(), 530000, share));
  EXPECT_EQ(summary["fates"]["lost"], 0);
}

TEST_F(Map, StopsEachVoxelAtThePrecision) {
  change(R"({"materials": {"vacuum": {"absorption_length": 150}},
             "map": {"lower": [0, -1, -1], "upper": [500, 1, 1], "voxels": [5, 1, 1],
                     "photons": 1e6, "precision": 0.03}})");
  const StoredFile file = file_of("aktis map c.json");
  const std::vector<double>& photons = file.at("voxels/photons").numbers;
  const auto rows = dense(file, "visibility", 6);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const double total = std::accumulate(rows[i].begin(), rows[i].end(), 0.0);
    const double error = std::sqrt((1 - total) / (total * photons[i]));
    EXPECT_LE(error, 0.03);
    EXPECT_GT(error, 0.02);
  }
  EXPECT_GT(photons.front(), 5 * photons.back());
  EXPECT_EQ(summary["map"]["imprecise_voxels"], 0);
  EXPECT_THAT(summary_of("aktis map c.json --set /map/photons=1500")["warnings"].dump(),
              HasSubstr("5 voxels"));
}

TEST_F(Map, IsTheSameInRoundsAsAtOnce) {
  vary_voxels();
  config["map"]["precision"] = 0.02;  // begins with 2,500 photons, and is out of reach
  const StoredFile in_rounds = file_of("aktis map c.json");
  EXPECT_GT(summary["map"]["imprecise_voxels"], 20);
  config["map"].erase("precision");
  expect_same_data(in_rounds, file_of("aktis map c.json"));
}

TEST_F(Map, IsTheSameIfSeveralThreadsMakeABlocksRows) {
  change(
      R"({"map": {"voxels": [701, 1, 1], "photons": 1000, "time": {"upper": 5, "bins": 4000}}})");
  const StoredFile one_block = file_of("aktis map c.json --set /run/batch=1e6");
  ASSERT_GT(one_block.at("time/data").numbers.size(), 1U << 19U);
  expect_same_data(one_block, file_of("aktis map c.json --set /run/batch=8000", "small.h5"));
}

TEST_F(Map, EndsWithOneMessageIfTheDiskFillsUp) {
  change(R"({"map": {"voxels": [60, 60, 60], "photons": 1}, "run": {"batch": 5000}})");
  const Finished finished = attempt("ulimit -f 100; aktis map c.json -o out.h5");
  EXPECT_EQ(finished.status, 1);
  EXPECT_EQ(finished.err, "aktis: error: cannot write out.h5: File too large\n");
  EXPECT_THAT(folder.names(), ElementsAre("c.json"));
}

TEST_F(Map, GivesTrueErrorsForWeightedPhotons) {
  change(R"({"run": {"weighted": true}, "surfaces": {"wall": {"detect": 0.5, "diffuse": 0.25,
                                                             "absorb": 0.25}}})");
  expect_true_errors(0.5 / 0.75 / 6);
}

TEST_F(Map, GivesTrueErrorsForSecondaries) {
  // Each photon turns at once into a Poisson number, with the mean 3, of photons that pass.
  change(R"({"materials": {"vacuum": {"reemission": [{
      "absorption_length": {"wavelength": [410, 420], "value": [1e-3, 1e12]}, "probability": 1,
      "mean_photons": 3, "spectrum": {"wavelength": [500, 510], "value": [1, 1]}}]}}})");
  expect_true_errors(3.0 / 6);
  EXPECT_GT(summary["secondaries"], 0);
}

TEST_F(Map, IsTheSameForAnyBackendBatchShardsOrRanks) {
  vary_voxels();
  const StoredFile whole = file_of("aktis map c.json");
  const nlohmann::json expected = summary;
  const std::vector<double>& photons = whole.at("voxels/photons").numbers;
  ASSERT_THAT(photons, testing::IsSupersetOf({0, 4000}));
  ASSERT_GT(std::set(photons.begin(), photons.end()).size(), 5U);

  std::vector<std::string> lines{"aktis map c.json --backend serial",
                                 "aktis map c.json --set /run/batch=777",
                                 "for k in 0 1 2; do aktis map c.json --shard $k/3 -o $k.h5 > log; "
                                 "done; aktis merge [0-2].h5"};
  if (has_mpi) {
    for (const int count : {1, 2, 3}) lines.push_back(on_ranks(count) + "aktis map c.json");
  }
  for (const std::string& line : lines) {
    SCOPED_TRACE(line);
    expect_same_data(whole, file_of(line));
    for (const char* key : {"digest", "photons", "fates", "detected_time", "map", "warnings"}) {
      EXPECT_EQ(summary[key], expected[key]) << key;
    }
  }
  expect_refusal("aktis export 0.h5 -o dense.h5", "9 of the map's 27 voxels");
}

TEST_F(Map, IsTheSameAfterKills) {
  vary_voxels();
  change(R"({"map": {"voxels": [5, 5, 5]}, "run": {"batch": 5000}})");
  const StoredFile whole = file_of("aktis map c.json", "whole.h5");
  const nlohmann::json expected = summary;
  const std::string line = "exec aktis map c.json --checkpoint 0.01 --resume";
  std::mt19937 random(std::random_device{}());
  std::uniform_real_distribution<double> share(0.1, 0.4);
  for (const int signal : {SIGKILL, SIGTERM, SIGKILL}) {
    ShellProcess process(folder, line + " -o out.h5");
    std::this_thread::sleep_for(
        std::chrono::duration<double>(share(random) * expected["seconds"]["total"].get<double>()));
    process.send(signal);
    process.wait();
  }
  expect_same_data(whole, file_of(line));
  EXPECT_EQ(summary["digest"], expected["digest"]);
}

TEST_F(Map, ExportsADenseArrayWithXFastest) {
  config["map"]["photons"] = 10;
  const auto rows = dense(file_of("aktis map c.json", "map.h5"), "visibility", 6);
  const StoredFile file = file_of("aktis export map.h5");
  EXPECT_THAT(file.at("numvox").numbers, ElementsAre(2, 3, 4));
  EXPECT_THAT(file.at("min").numbers, ElementsAre(-50, -30, 0));
  EXPECT_THAT(file.at("max").numbers, ElementsAre(10, 30, 50));
  EXPECT_EQ(file.at("vis").type, "f32[6]");
  std::vector<double> expected;
  for (int i = 0; i < 24; ++i) {
    const std::vector<double>& row = rows[i % 2 * 12 + i / 2 % 3 * 4 + i / 6];
    expected.insert(expected.end(), row.begin(), row.end());
  }
  EXPECT_EQ(file.at("vis").numbers, expected);
}

TEST_F(Map, TakesMemoryOnlyForItsEntries) {
  // Densely, a byte for each voxel and channel would take 800 MB.
  change(R"({"map": {"lower": [-900, -900, 10], "upper": [900, 900, 20], "voxels": [200, 200, 1],
                     "photons": 2},
             "geometry": {"items": [{"shape": {"type": "box", "size": [8, 8, 1]},
                 "inside": "vacuum", "surface": "wall",
                 "layout": {"type": "grid", "counts": [200, 100, 1], "pitch": [10, 20, 0]}}]}})");
  const Finished finished = attempt("aktis map c.json --backend serial -o out.h5 --json");
  EXPECT_GT(nlohmann::json::parse(finished.out)["map"]["entries"], 10'000);
  EXPECT_LT(finished.peak_kilobytes, 400'000);
}

TEST_F(Map, RefusesLightBeyondAnEfficiencyTable) {
  change(R"({"surfaces": {"wall": {"detect": {"wavelength": [300, 600], "value": [1, 1]}}},
             "map": {"photons": 1, "wavelength": 128}})");
  expect_refusal("aktis map c.json", "/surfaces/wall/detect.*/map .128 nm.*/surfaces/wall/beyond");
}

TEST_F(Map, RefusesBadInput) {
  expect_refusal("aktis map c.json --set /map/upper/1=-300", "/map.*does not in y");
  expect_refusal("aktis map c.json --set '/map/voxels=[2000,2000,2000]'", "/map/voxels.*limit");
  expect_refusal(R"(aktis map c.json --set '/map/medium="vacum"')", "/map/medium.*vacuum");
  expect_refusal(R"(aktis map c.json --set '/map/time={"upper":0,"bins":5}')", "/map/time");
  expect_refusal(R"(aktis map c.json --set '/surfaces/wall={"absorb":1}')", "no channel");
  expect_refusal("aktis map c.json -o c.json", "c.json");
  expect_refusal("aktis export c.json -o out.h5", "c.json");
  expect_refusal("aktis export '" AKTIS_SOURCE_DIR "/tests/data/run_format_1.h5' -o out.h5",
                 "not a file from `aktis map`");
  config.erase("map");
  expect_refusal("aktis map c.json", R"(needs a "map")");
  EXPECT_THAT(folder.names(), ElementsAre("c.json"));
}

}  // namespace
}  // namespace aktis::test
