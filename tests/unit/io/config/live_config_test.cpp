// Changes that a program makes to a config, and the rounding of its rotation matrices.
#include "io/config/live_config.hpp"

#include "io/config/geometry/moves.hpp"
#include "tests/support/input_files.hpp"
#include "tests/unit/io/config/support.hpp"

namespace aktis::config_test {
namespace {

using testing::HasSubstr;

TEST(LiveConfig, MessagesDoNotMentionTheCommandLine) {
  const LiveConfig live(base, folder / "test.json", {"/sources/0/wavelength=0.4"}, {});
  ASSERT_EQ(live.warnings.size(), 1U);
  EXPECT_EQ(live.warnings[0].code, "wavelength-far-from-visible");
  EXPECT_EQ(live.changed({}, {}).warnings.at(0).place, live.warnings[0].place);
  const std::string message = test::refusal([&] { live.changed({"/run/velocity=phase"}, {}); });
  EXPECT_THAT(message, HasSubstr("test.json: the change /run/velocity=phase: "));
  EXPECT_THAT(message, testing::Not(HasSubstr("--set")));
}

TEST(LiveConfig, RecordsMovesAfterItsConfigIsTaken) {
  LiveConfig live(base, folder / "test.json", {}, {});
  const Config taken = std::exchange(live.config, {});
  const std::uint32_t item = live.find_item(taken.detector, "sphere_0");
  const std::string moved =
      live.with_moves({{item, 0, {{}, {1, 2, 3}}}}, taken.detector).config.resolved;
  const Config again = read({}, config::with_seed(moved, 5));
  EXPECT_EQ(again.detector.items.at(0).placements.at(0).position, (Vec3d{1, 2, 3}));
  EXPECT_EQ(again.run.seed, 5U);
}

TEST(RotationMatrix, IsOrthonormalizedOnlyIfItIsClose) {
  const auto turned = [](double c) {
    return config::orthonormalized_if_close({{c, -c, 0}, {c, c, 0}, {0, 0, 1}});
  };
  EXPECT_LT(orthonormality_error(turned(0.707107)), 1e-15);
  EXPECT_EQ(turned(0.707).x.x, 0.707);
  EXPECT_EQ(turned(0.7071067811865).x.x, 0.7071067811865);
}

}  // namespace
}  // namespace aktis::config_test
