// Light that is lost, cut off or trapped, end to end.
#include <cmath>

#include "io/hdf5/reader.hpp"
#include "tests/support/components.hpp"
#include "tests/support/program/program.hpp"

namespace aktis::test {
namespace {

using nlohmann::json;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

/// A lamp in a glass cube that absorbs nothing, within a sensor.
constexpr const char* cube_config = R"({
  "materials": {"air": {"refractive_index": 1}, "glass": {"refractive_index": 1.5},
                "oil": {"refractive_index": 1.4}},
  "surfaces": {"cathode": {"detect": 1}},
  "geometry": {"world": "air", "items": [
    {"shape": {"type": "box", "size": [10, 10, 10]}, "inside": "glass"},
    {"shape": {"type": "sphere", "radius": 500}, "inside": "air", "surface": "cathode"}]},
  "sources": [{"type": "point", "photons": 10, "wavelength": 400}]
})";

/// Of the light in that cube, what lies in none of the six escape cones.
const double trapped_share = 1 - 3 * (1 - std::sqrt(1 - 1 / (1.5 * 1.5)));

class LostLight : public ProgramTest {
 protected:
  LostLight() { folder.write("c.json", cube_config); }

  /// A beam of `lost` photons meets a sheet that names the wrong media, and `kept` fly away from
  /// it.
  void write_leak(int lost, int kept) const {
    json config = json::parse(cube_config);
    json& sheet = config["geometry"]["items"][0];
    sheet["inside"] = sheet["outside"] = "oil";
    for (const auto& [photons, z] : {std::pair(lost, -1), std::pair(kept, 1)}) {
      config["sources"][(z + 1) / 2] = {{"type", "beam"},
                                        {"photons", photons},
                                        {"position", {0, 0, 50}},
                                        {"direction", {0, 0, z}},
                                        {"wavelength", 400}};
    }
    folder.write("leak.json", config.dump());
  }

  /// The summary of a command that must fail, and must keep and mark its file `o.h5`.
  json failed(const std::string& line) const {
    const Finished finished = shell(line + " --json -o o.h5");
    EXPECT_EQ(finished.status, 1) << line << '\n' << finished.err;
    json summary = json::parse(finished.out);
    const std::string failure = summary.at("failure");
    EXPECT_THAT(finished.err, HasSubstr("aktis: error: " + failure));
    const hdf5::Reader file(folder / "o.h5");
    EXPECT_EQ(file.text_attribute("failure"), failure);
    EXPECT_EQ(json::parse(file.text("summary")).at("failure"), failure);
    return summary;
  }
};

TEST_F(LostLight, ALongFibreDeliversAllItsGuidedLight) {
  // At 40 degrees to the axis, light crosses the fibre 8,400 times.
  folder.write("fibre.json", R"({
    "materials": {"air": {"refractive_index": 1}, "glass": {"refractive_index": 1.5}},
    "surfaces": {"cathode": {"detect": 1}},
    "geometry": {"world": "air", "items": [
      {"shape": {"type": "cylinder", "radius": 0.1, "height": 2000}, "inside": "glass"},
      {"shape": {"type": "box", "size": [1, 1, 2]}, "position": [0, 0, 1001], "inside": "glass",
       "surface": "cathode"}]},
    "sources": [{"type": "beam", "photons": 40, "position": [0, 0, -999], "wavelength": 500,
                 "direction": [0.6428, 0, 0.766]}]})");
  const json summary = result("aktis run fibre.json");
  EXPECT_EQ(summary["fates"]["detected"], 40);
  EXPECT_GT(summary["steps"], 40 * 8000);

  // These histories are long enough to be suspected of being trapped, and must not be harmed.
  const std::string thin = "aktis run fibre.json --set /geometry/items/0/shape/radius=0.04";
  const json suspected = result(thin);
  EXPECT_EQ(suspected["fates"]["detected"], 40);
  EXPECT_EQ(suspected["digest"], result(thin + " --set /run/max_steps=999999")["digest"]);
}

TEST_F(LostLight, OneInTenThousandIsAcceptedAndNoMore) {
  write_leak(2, 19998);
  EXPECT_FALSE(result("aktis run leak.json -o o.h5").contains("failure"));
  EXPECT_FALSE(hdf5::Reader(folder / "o.h5").text_attribute("failure"));

  write_leak(3, 19997);
  const json summary = failed("aktis run leak.json");
  EXPECT_THAT(summary["failure"],
              AllOf(HasSubstr("3 of 20,000 photons got lost"), HasSubstr("max_lost_fraction")));
  EXPECT_EQ(hdf5::Reader(folder / "o.h5").rows("hits/time"), 19997);
  EXPECT_EQ(result("aktis run leak.json --set /run/max_lost_fraction=1.5e-4")["digest"],
            summary["digest"]);
}

TEST_F(LostLight, ShardsAndTheirMergedFileAreEachJudgedByTheirOwnPhotons) {
  write_leak(2, 19998);
  EXPECT_EQ(shell("aktis run leak.json --shard 0/2 -o a.h5").status, 1);
  EXPECT_EQ(shell("aktis run leak.json --shard 1/2 -o b.h5").status, 0);
  EXPECT_FALSE(result("aktis merge a.h5 b.h5 -o o.h5").contains("failure"));

  write_leak(3, 19997);
  shell("aktis run leak.json --shard 0/2 -o c.h5; aktis run leak.json --shard 1/2 -o d.h5");
  EXPECT_EQ(failed("aktis merge c.h5 d.h5")["fates"]["lost"], 3);
}

TEST_F(LostLight, MapsAndPdfsFailAlikeAndSuchAMapIsNotUsed) {
  write_leak(5, 5);
  failed(R"(aktis pdf leak.json --set '/pdf={"time": {"upper": 9, "bins": 9},)"
         R"( "charge": {"upper": 9, "bins": 9}}')");
  shell("rm o.h5");
  const std::string grid = R"( --set '/map={"lower": [-9, -9, 41], "upper": [9, 9, 59],)"
                           R"( "voxels": [1, 1, 1], "photons": 5000, "wavelength": 400}')";
  EXPECT_GT(failed("aktis map leak.json" + grid)["fates"]["lost"], 0);
  if (!has_kokkos_kernels) return;
  const std::string predict =
      "aktis predict leak.json --map o.h5"
      R"( --set '/sources=[{"type": "point", "photons": 9, "position": [0, 0, 50], "wavelength": 400}]')";
  expect_error(predict, 2, "lacks light that was lost.*--accept lost");
  EXPECT_GT(result(predict + " --accept lost")["expected"], 8);
}

TEST_F(LostLight, TheDefaultStepLimitFailsARunAndALowerOneDoesNot) {
  const json summary = failed("aktis run c.json");
  EXPECT_THAT(summary["failure"], HasSubstr("reached the limit of 1,000,000 steps"));
  EXPECT_EQ(result("aktis run c.json --set /run/max_steps=1000")["fates"], summary["fates"]);
  EXPECT_EQ(result("aktis run c.json --set /run/max_lost_fraction=1")["digest"], summary["digest"]);
}

TEST_F(LostLight, TrappedLightStopsARunThatWouldTakeYears) {
  const json summary = failed(
      "aktis run c.json --set /sources/0/photons=1e8 --set /run/events=100 --set '/readout={}'"
      " --set /run/batch=10000");
  EXPECT_THAT(summary["failure"],
              AllOf(HasSubstr("light is trapped"), HasSubstr("absorption_length"),
                    Not(HasSubstr("max_lost_fraction"))));
  const double photons = summary["photons"];
  EXPECT_LT(photons, 20000);
  EXPECT_NEAR(summary["fates"]["step_limit"], photons * trapped_share,
              5 * std::sqrt(photons * trapped_share));
  EXPECT_EQ(summary["readout"]["photoelectrons"], summary["fates"]["detected"]);
}

}  // namespace
}  // namespace aktis::test
