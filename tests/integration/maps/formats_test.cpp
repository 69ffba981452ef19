// Files that users have stored. The samples in tests/data/maps_format1 are never made again.
#include "tests/integration/maps/support.hpp"
#include "tests/support/components.hpp"

namespace aktis::test {
namespace {

using testing::Each;
using testing::Gt;

class Format1 : public MapTest {
 protected:
  void SetUp() override {
    MapTest::SetUp();
    std::filesystem::copy(AKTIS_SOURCE_DIR "/tests/data/maps_format1", folder / "kept");
    summary_of("aktis merge kept/map_shard_0.h5 kept/map_shard_1.h5 -o map.h5");
  }

  StoredFile kept(const std::string& name) const { return read_hdf5(folder / ("kept/" + name)); }

  /// A script that reads the sample can also read what `line` writes today.
  StoredFile expect_layout_of(const std::string& sample, const std::string& line) {
    StoredFile today = file_of(line);
    for (const auto& [path, stored] : kept(sample)) {
      const auto found = today.find(path);
      EXPECT_EQ(found == today.end() ? "missing" : found->second.type, stored.type) << path;
    }
    return today;
  }
};

TEST_F(Format1, MapIsRead) {
  const auto rows = dense(kept("one_voxel.h5"), "visibility", 6);
  EXPECT_EQ(file_of("aktis export kept/one_voxel.h5").at("vis").numbers, rows.at(0));
}

TEST_F(Format1, ShardsOfAMapAreMerged) {
  const StoredFile today = expect_layout_of("export.h5", "aktis export map.h5");
  EXPECT_EQ(today.at("vis").numbers, kept("export.h5").at("vis").numbers);
  EXPECT_THAT(today.at("vis").numbers, Each(Gt(0)));
}

TEST_F(Format1, PdfsKeepTheirLayoutAndReadStoredSignals) {
  const StoredFile today = expect_layout_of(
      "pdf.h5", "aktis pdf kept/config.json --set /run/seed=5 --observed kept/events.h5");
  EXPECT_EQ(today.at("observed/event").numbers, (std::vector<double>{0, 1}));
}

TEST_F(Format1, PredictionsKeepTheirLayout) {
  SKIP_UNLESS(has_kokkos_kernels);
  const StoredFile today =
      expect_layout_of("predict.h5", "aktis predict kept/config.json --map map.h5 --sample");
  EXPECT_EQ(dense(today, "expected", 6), dense(kept("predict.h5"), "expected", 6));
}

TEST_F(Format1, AMapOfFacetsIsUsedWithAWarning) {
  SKIP_UNLESS(has_kokkos_kernels);
  const auto with_cone = [](const std::string& command, int height) {
    return "aktis " + command + R"( kept/config.json --set '/map/voxels=[1, 1, 1]' --set )" +
           R"('/geometry/items/-={"inside": "vacuum", "shape": {"type": "cone", )" +
           R"("bottom_radius": 40, "top_radius": 10, "height": )" + std::to_string(height) + "}}'";
  };
  const std::string old_map = " --map kept/faceted_cone.h5";
  EXPECT_THAT(summary_of(with_cone("predict", 50) + old_map).dump(),
              testing::HasSubstr("map-from-facets"));
  expect_refusal(with_cone("predict", 51) + old_map, "/shape/height is 51, not 50");
  summary_of(with_cone("map", 50) + " -o new.h5");
  EXPECT_THAT(summary_of(with_cone("predict", 50) + " --map new.h5").dump(),
              testing::Not(testing::HasSubstr("map-from-facets")));
}

TEST_F(Format1, FitsKeepTheirLayout) {
  SKIP_UNLESS(has_nlopt);
  const StoredFile today = expect_layout_of(
      "fit.h5", "aktis fit kept/config.json --map map.h5 --observed kept/events.h5");
  EXPECT_EQ(today.at("fits/event").numbers, (std::vector<double>{0, 1}));
}

}  // namespace
}  // namespace aktis::test
