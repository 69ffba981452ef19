// aktis predict, aktis pdf and aktis fit.
#include <fmt/ranges.h>

#include <cmath>
#include <fstream>

#include "core/math/random.hpp"
#include "core/math/vec.hpp"
#include "io/hdf5/writer.hpp"
#include "tests/integration/maps/support.hpp"
#include "tests/support/components.hpp"
#include "tests/support/statistics.hpp"

namespace aktis::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

constexpr double sigmas = 4.5;

json point(double photons, const Vec3d& at) {
  return {{"type", "point"},
          {"photons", photons},
          {"position", {at.x, at.y, at.z}},
          {"wavelength", 400}};
}

class Reconstruction : public MapTest {
 protected:
  /// Each row has the event, the start, the end, the time and the energy.
  void use_steps(const std::vector<std::vector<double>>& rows) {
    std::string table = "event,x0,y0,z0,x1,y1,z1,t0,deposit\n";
    for (const std::vector<double>& row : rows) {
      table += fmt::format("{:g}\n", fmt::join(row, ","));
    }
    folder.write("steps.csv", table);
    config["sources"] = json::parse(R"([{"type": "steps", "file": "steps.csv"}])");
    config["run"]["events"] = rows.back()[0] + 1;
  }

  void write_signals(const std::vector<double>& event, const std::vector<double>& channel,
                     const std::vector<double>& time, const std::vector<double>& charge) const {
    hdf5::Writer file((folder / "seen.h5").string(), "seen.h5");
    file.add_column("signals/event", event);
    file.add_column("signals/channel", channel);
    file.add_column("signals/time", time);
    file.add_column("signals/charge", charge);
    file.close();
  }
};

TEST_F(Reconstruction, PredictionIsTheInterpolatedMap) {
  SKIP_UNLESS(has_kokkos_kernels);
  config["map"]["photons"] = 100;
  const auto map = dense(file_of("aktis map c.json", "map.h5"), "visibility", 6);
  // A quarter of the way from the centre of voxel 4 to that of 16; within 23; beyond the grid.
  config["sources"] = {point(1000, {-275, 0, 62.5}), point(30, {99, 299, 499}),
                       point(70, {200, 0, 0})};
  const std::string line = "aktis predict c.json --map map.h5 --accept unmapped";
  const auto nearest = dense(file_of(line + " --nearest"), "expected", 6);
  const auto between = dense(file_of(line), "expected", 6);
  for (int wall = 0; wall < 6; ++wall) {
    EXPECT_NEAR(nearest[0][wall], 1000 * map[4][wall] + 30 * map[23][wall], 1e-3);
    EXPECT_NEAR(between[0][wall], 750 * map[4][wall] + 250 * map[16][wall] + 30 * map[23][wall],
                1e-3);
  }
  EXPECT_EQ(summary["unmapped_photons"], 70);
  EXPECT_THAT(summary["warnings"].dump(), HasSubstr("6.36%"));
}

TEST_F(Reconstruction, PredictionAgreesWithDirectSimulation) {
  SKIP_UNLESS(has_kokkos_kernels);
  change(R"({
    "materials": {"vacuum": {"absorption_length": 2000, "rayleigh_length": 1000,
      "scintillation": {"yield": 10000, "birks": 10,
                        "components": [{"spectrum": {"wavelength": [400, 410], "value": [1, 1]}}]}}},
    "map": {"lower": [-300, -300, -100], "upper": [300, 300, 100], "voxels": [6, 6, 2],
            "photons": 20000, "medium": "vacuum"}})");
  summary_of("aktis map c.json -o map.h5");
  // Event 1 is empty.
  use_steps({{0, -240, -200, -40, 220, 100, 30, 0, 4},
             {0, 220, 100, 30, 200, 240, 0, 0, 2},
             {2, 0, -210, 10, 10, -210, 10, 0, 1.5}});
  const StoredFile run = file_of("aktis run c.json");
  std::vector<std::vector<double>> hits(3, std::vector<double>(6));
  for (std::size_t i = 0; i < run.at("hits/event").numbers.size(); ++i) {
    ++hits[std::lround(run.at("hits/event").numbers[i])]
          [std::lround(run.at("hits/channel").numbers[i])];
  }
  const auto expected = dense(file_of("aktis predict c.json --map map.h5"), "expected", 6);
  ASSERT_EQ(expected.size(), 3U);
  for (int event = 0; event < 3; ++event) {
    for (int wall = 0; wall < 6; ++wall) {
      // A prediction rests on more photons than the event has, so its variance is smaller.
      EXPECT_NEAR(hits[event][wall], expected[event][wall],
                  sigmas * std::sqrt(2 * expected[event][wall]));
    }
  }
  EXPECT_GT(hits[2][2], 1000);
  EXPECT_EQ(summary_of("aktis predict c.json --map map.h5 --backend serial")["digest"],
            summary["digest"]);
}

TEST_F(Reconstruction, SampledCountsArePoisson) {
  SKIP_UNLESS(has_kokkos_kernels);
  config["map"]["photons"] = 100;
  summary_of("aktis map c.json -o map.h5");
  config["sources"] = {point(60, {-300, 0, 250})};
  config["run"]["events"] = 3000;
  const StoredFile file = file_of("aktis predict c.json --map map.h5 --sample");
  const auto expected = dense(file, "expected", 6), counts = dense(file, "sampled", 6);
  for (int wall = 0; wall < 6; ++wall) {
    const auto miss = [&](const auto& row, int i) { return row[i] - expected[0][i]; };
    const auto product = [&](int other) {
      return each(counts, [&](const auto& row) { return miss(row, wall) * miss(row, other); });
    };
    EXPECT_TRUE(has_mean(each(counts, [&](const auto& row) { return miss(row, wall); }), 0));
    EXPECT_TRUE(has_mean(product(wall), expected[0][wall]));
    EXPECT_TRUE(has_mean(product((wall + 1) % 6), 0));
  }
  config["sources"][0].update({{"type", "beam"}, {"direction", {0, 0, 1}}});
  expect_refusal("aktis predict c.json --map map.h5", "/sources/0.*isotropic");
  expect_refusal("aktis predict c.json", "--map");
}

TEST_F(Reconstruction, PredictNamesItsOption) {
  SKIP_UNLESS(!has_kokkos_kernels);
  summary_of("aktis map c.json --set /map/photons=1 -o map.h5");
  config["sources"] = {point(1, {})};
  expect_refusal("aktis predict c.json --map map.h5", "AKTIS_ENABLE_KOKKOS_KERNELS");
}

TEST_F(Reconstruction, PdfsAndLikelihoodsAreThoseOfThreePhotonsInABox) {
  change(R"({"run": {"events": 40000, "batch": 10000},
             "pdf": {"time": {"upper": 2, "bins": 1},
                     "charge": {"lower": 0.5, "upper": 2.5, "bins": 2}}})");
  config["sources"] = {point(3, {})};
  write_signals({7, 3, 7}, {4, 2, 1}, {1.8, 2.5, 1.7}, {1, 3, 2});
  const StoredFile file = file_of("aktis pdf c.json --observed seen.h5");
  const std::vector<double>&probability = file.at("hit_probability").numbers,
        &time = file.at("time/density").numbers, &charge = file.at("charge/density").numbers;
  const double early = (1 - 500 / (2 * 299.792458)) / 2;
  for (std::size_t wall = 0; wall < 6; ++wall) {
    const auto events = [&](double share) {
      return std::llround(40000 * probability[wall] * share);
    };
    EXPECT_TRUE(binomial(events(1), 40000, 1 - std::pow(5.0 / 6, 3)));
    EXPECT_TRUE(binomial(events(2 * time[wall]), 40000, 1 - std::pow(1 - early, 3)));
    EXPECT_TRUE(binomial(events(charge[2 * wall]), 40000, 75.0 / 216));
    EXPECT_TRUE(binomial(events(charge[2 * wall + 1]), 40000, 15.0 / 216));
  }

  double silent = 0;
  for (const double p : probability) silent += std::log(1 - p);
  const auto odds = [&](int wall) { return probability[wall] / (1 - probability[wall]); };
  EXPECT_THAT(file.at("observed/event").numbers, testing::ElementsAre(3, 7));
  // Event 3 lies beyond both histograms.
  EXPECT_NEAR(summary["observed"][0]["log_likelihood"].get<double>(),
              silent + std::log(odds(2) * (1 - 2 * time[2]) * (1 - charge[4] - charge[5])), 0.01);
  EXPECT_NEAR(file.at("observed/log_likelihood").numbers[1],
              silent + std::log(odds(1) * time[1] * charge[3] * odds(4) * time[4] * charge[8]),
              0.01);
}

TEST_F(Reconstruction, RefusesBadObservations) {
  change(R"({"pdf": {"time": {"upper": 2, "bins": 1}, "charge": {"upper": 2, "bins": 2}}})");
  config["sources"] = {point(3, {})};
  const std::string line = "aktis pdf c.json --observed seen.h5";
  write_signals({0, 0}, {1, 6}, {0, 0}, {1, 1});
  expect_refusal(line, "seen.h5.*channel, row 1.*from 0 to 5, found 6");
  write_signals({0, -1}, {1, 2}, {0, 0}, {1, 1});
  expect_refusal(line, "event, row 1");
  write_signals({0, 0}, {1, 2}, {NAN, 0}, {1, 1});
  expect_refusal(line, "time, row 0");
  write_signals({0, 0}, {1, 2}, {0, 0}, {1});
  expect_refusal(line, "differ in length");
  write_signals({0, 0}, {1, 1}, {0, 0}, {1, 1});
  expect_refusal(line, "second signal on channel 1");
  expect_refusal(line + " -o seen.h5", "seen.h5.*input");
  expect_refusal(line + " --set /run/weighted=true", "/run/weighted");
  summary_of("aktis run c.json -o seen.h5");
  expect_refusal(line, "no /signals");
}

class Tank : public Reconstruction {
 protected:
  Tank() { config = json::parse(std::ifstream(AKTIS_SOURCE_DIR "/tests/data/tank.json")); }

  /// Flashes of 2,000 photons on average, at random places and times.
  void simulate(int events, double reach) {
    for (int i = 0; i < events; ++i) {
      const Uniforms u = draw_uniforms(1, {0, static_cast<std::uint32_t>(i)}, 1000, 0);
      const Vec3d at = reach * Vec3d{2.0 * u.a - 1, 2.0 * u.b - 1, 2.0 * u.c - 1};
      truth.push_back({1.0 * i, at.x, at.y, at.z, at.x, at.y, at.z, 30 + 40.0 * u.d, 2});
    }
    use_steps(truth);
    summary_of("aktis run c.json -o seen.h5");
  }

  /// No bias, and no pull to or from the middle. The limits are in mm and ns.
  void expect_good_fits(const std::string& options, double position_limit, double time_limit) {
    const json fits = summary_of("aktis fit c.json --observed seen.h5 " + options)["fits"];
    ASSERT_EQ(fits.size(), truth.size());
    std::array<Samples, 3> misses;
    Samples outwards, late, brightness;
    for (std::size_t i = 0; i < truth.size(); ++i) {
      EXPECT_TRUE(fits[i]["converged"]);
      for (std::size_t axis = 0; axis < 3; ++axis) {
        misses[axis].push_back(fits[i]["position"][axis].get<double>() - truth[i][1 + axis]);
        outwards.push_back(misses[axis].back() * truth[i][1 + axis]);
      }
      late.push_back(time_limit > 0 ? fits[i]["time"].get<double>() - truth[i][7] : 0);
      brightness.push_back(fits[i]["photons"]);
    }
    for (const Samples& miss : misses) {
      EXPECT_TRUE(has_mean(miss, 0));
      EXPECT_LT(root_mean_square(miss), position_limit);
    }
    EXPECT_TRUE(has_mean(outwards, 0));
    EXPECT_TRUE(has_mean(brightness, 2000));
    if (time_limit == 0) return;
    EXPECT_TRUE(has_mean(late, 0));
    EXPECT_LT(root_mean_square(late), time_limit);
  }

  static double root_mean_square(const Samples& samples) {
    double sum = 0;
    for (const double sample : samples) sum += sample * sample;
    return std::sqrt(sum / static_cast<double>(samples.size()));
  }

  std::vector<std::vector<double>> truth;
};

// About 60 channels with a jitter of 1.5 ns fix the time to 0.2 ns, and each coordinate to
// 1.5 ns * 224 mm/ns * sqrt(3 / 60) = 75 mm. The limits are half as much again.
TEST_F(Tank, FitsFromAMapAreUnbiased) {
  SKIP_UNLESS(has_nlopt);
  simulate(100, 350);
  summary_of("aktis map c.json -o map.h5");
  expect_good_fits("--map map.h5", 110, 0.3);
  expect_refusal(
      "aktis fit c.json --observed seen.h5 --map map.h5 "
      "--set /geometry/items/1/layout/height=3400",
      "map.h5.*another detector");
}

TEST_F(Tank, AFlashBeyondTheGridDoesNotConverge) {
  SKIP_UNLESS(has_nlopt);
  change(R"({"map": {"voxels": [3, 3, 3], "photons": 5000}})");
  use_steps({{0, 0, -1400, 0, 0, -1400, 0, 30, 4},
             {1, 100, 200, 1300, 100, 200, 1300, 30, 4},
             {2, 50, -50, 0, 50, -50, 0, 30, 4}});
  summary_of("aktis run c.json -o seen.h5");
  for (const bool timed : {true, false}) {
    if (!timed) config["map"].erase("time");
    summary_of("aktis map c.json -o map.h5");
    for (const std::string means : {"--map map.h5", ""}) {
      const StoredFile file = file_of("aktis fit c.json --observed seen.h5 " + means);
      EXPECT_THAT(file.at("fits/converged").numbers, testing::ElementsAre(0, 0, 1)) << timed;
      EXPECT_THAT(summary["warnings"].dump(), HasSubstr("2 ended on the edge"));
    }
  }
}

TEST_F(Tank, FitsRefuseAMapOfOtherLight) {
  SKIP_UNLESS(has_nlopt);
  change(R"({"map": {"voxels": [2, 2, 2], "photons": 500}, "materials": {"water":
      {"refractive_index": {"wavelength": [300, 700], "value": [1.35, 1.33]}}}})");
  simulate(1, 100);
  summary_of("aktis map c.json -o map.h5");
  const std::string line = "aktis fit c.json --observed seen.h5 --map map.h5";
  expect_refusal(line + R"( --set '/run/velocity="phase"')", "/run/velocity.*--accept detector");
  config["sources"] = {point(100, {})};
  expect_refusal(line, "/sources/0.*--accept spectrum");
  EXPECT_THAT(summary_of(line + " --accept spectrum")["warnings"].dump(), HasSubstr("400 nm"));
}

TEST_F(Tank, FitsFromLiveSimulationAreUnbiased) {
  SKIP_UNLESS(has_nlopt);
  simulate(100, 250);
  change(R"({"map": {"voxels": [4, 4, 4], "photons": 80000}})");
  expect_good_fits("", 110, 0.3);
}

// 130 photoelectrons, each with a gradient of about 2 / (1,900 mm), give 150 mm on each axis.
TEST_F(Tank, FitsChargesAloneWithoutTimes) {
  SKIP_UNLESS(has_nlopt);
  simulate(100, 400);
  config["map"].erase("time");
  change(R"({"map": {"lower": [-1000, -1000, -1000], "upper": [1000, 1000, 1000],
                     "voxels": [8, 8, 8], "photons": 5000}})");
  summary_of("aktis map c.json -o map.h5");
  expect_good_fits("--map map.h5", 225, 0);
}

TEST_F(Reconstruction, FitNamesItsOption) {
  SKIP_UNLESS(!has_nlopt);
  expect_refusal("aktis fit c.json --observed seen.h5", "AKTIS_ENABLE_NLOPT");
}

}  // namespace
}  // namespace aktis::test
