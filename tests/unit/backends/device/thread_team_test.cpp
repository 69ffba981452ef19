#include "backends/device/runtime/thread_team.hpp"

#include <gtest/gtest.h>

#include <stdexcept>

namespace aktis {
namespace {

TEST(ThreadTeam, DoesEachPieceOnceAndPassesOnAFailure) {
  ThreadTeam team(std::size_t{1} << 30U);
  for (std::size_t count = 0; count < 200; ++count) {
    std::vector<int> calls(count);
    team.for_each(count, [&](std::size_t i) {
      std::this_thread::yield();
      ++calls[i];
    });
    ASSERT_EQ(calls, std::vector<int>(count, 1));
    const auto fail_last = [count](std::size_t i) {
      if (i == count) throw std::range_error("the last piece");
    };
    ASSERT_THROW(team.for_each(count + 1, fail_last), std::range_error);
  }
}

}  // namespace
}  // namespace aktis
