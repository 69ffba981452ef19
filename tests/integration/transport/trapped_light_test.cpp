// The decisions by which a run finds trapped light.
#include "backends/transport/trapped_light.hpp"

#include <gmock/gmock.h>

namespace aktis::test {
namespace {

Totals launch_of(std::uint64_t photons, std::uint64_t stopped, std::uint64_t steps_of_others = 5) {
  Totals totals;
  totals.photons = photons;
  totals.fates[static_cast<int>(Process::step_limit)] = stopped;
  totals.steps = stopped * RunSettings::default_max_steps + (photons - stopped) * steps_of_others;
  return totals;
}

TEST(TrapDetector, LeavesALoweredStepLimitAlone) {
  RunSettings settings;
  settings.max_steps = 100'000;
  TrapDetector detector(settings);
  detector.after_launch(launch_of(1000, 1000));
  EXPECT_EQ(detector.long_histories().steps, 0);
  EXPECT_EQ(detector.max_steps(), 100'000);
  EXPECT_FALSE(detector.take_warning());
}

TEST(TrapDetector, LongHistoriesAloneAreNoTrap) {
  TrapDetector detector({});
  detector.after_abandoned_launch();
  EXPECT_LE(detector.max_photons(), 1000);
  for (int launch = 0; launch < 8; ++launch) {
    detector.after_launch(launch_of(detector.max_photons(), 0));
  }
  EXPECT_FALSE(detector.found_trap());
  EXPECT_EQ(detector.max_photons(), limits::batch);
  EXPECT_EQ(detector.max_steps(), RunSettings::default_max_steps);
}

TEST(TrapDetector, LetsARunFinishWhoseOtherPhotonsTakeMostOfItsSteps) {
  for (const std::uint64_t steps_of_others : {5, 5000}) {
    TrapDetector detector({});
    detector.after_abandoned_launch();
    detector.after_launch(launch_of(4000, 5, steps_of_others));
    EXPECT_EQ(detector.long_histories().share > 5. / 4000, steps_of_others == 5000);
  }
}

TEST(TrapDetector, AddsUpSmallLaunches) {
  TrapDetector detector({});
  for (int launch = 0; launch < 30; ++launch) detector.after_launch(launch_of(3, 1));
  EXPECT_LT(detector.long_histories().count, 0);  // the next trapped photon abandons its launch
  EXPECT_GT(detector.long_histories().steps, 990'000);
}

TEST(TrapDetector, WarnsOnceOfTrappedLightThatIsAccepted) {
  RunSettings settings;
  settings.max_lost_fraction = 0.4;
  TrapDetector detector(settings);
  detector.after_abandoned_launch();
  detector.after_launch(launch_of(256, 90));
  EXPECT_GT(detector.long_histories().count, 0);
  EXPECT_EQ(detector.take_warning().value().code, "trapped-light");
  EXPECT_FALSE(detector.take_warning());
}

}  // namespace
}  // namespace aktis::test
