#include "io/safe_write/lock_file.hpp"

#include <gmock/gmock.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <future>

#include "core/base/error.hpp"
#include "io/safe_write/pending_file.hpp"
#include "tests/support/files.hpp"

namespace aktis::test {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;

/// Overwrites the start of the host's name, as if the holder were on another machine.
void move_elsewhere(const std::filesystem::path& lock) {
  std::fstream(lock, std::ios::in | std::ios::out) << '!';
}

TEST(LockFile, IsRefusedWhileItsHolderLivesHereOrElsewhere) {
  const ScratchFolder folder;
  const auto take = [&] { const LockFile second(folder / "lock", 1h); };
  const std::string process = "process " + std::to_string(::getpid()) + " on ";
  const LockFile first(folder / "lock");
  EXPECT_THAT(take, ThrowsMessage<LockIsHeld>(HasSubstr(process)));
  move_elsewhere(folder / "lock");
  EXPECT_THAT(take, ThrowsMessage<LockIsHeld>(HasSubstr(process + "!")));
}

TEST(LockFile, IsTakenFromAKilledProcessThatIsNotYetReaped) {
  const ScratchFolder folder;
  const pid_t child = ::fork();
  if (child == 0) {
    const LockFile held(folder / "lock");
    std::raise(SIGKILL);
  }
  siginfo_t end{};
  ASSERT_EQ(::waitid(P_PID, child, &end, WEXITED | WNOWAIT), 0);
  const std::string left = folder.read("lock");
  EXPECT_TRUE(LockFile(folder / "lock", 1h).was_abandoned());
  ::waitpid(child, nullptr, 0);
  folder.write("lock", left);
  EXPECT_TRUE(LockFile(folder / "lock", 1h).was_abandoned());
  EXPECT_THAT(folder.names(), IsEmpty());
}

TEST(LockFile, IsTakenByOneOfManyOnceItStopsChanging) {
  for (const char* left : {"", "node7 812 boot/pid:[1] 5000 99\n17"}) {
    const ScratchFolder folder;
    folder.write("lock", left);
    std::vector<std::future<std::unique_ptr<LockFile>>> attempts(8);
    for (auto& attempt : attempts) {
      attempt = std::async(std::launch::async,
                           [&] { return std::make_unique<LockFile>(folder / "lock", 500ms); });
    }
    std::vector<std::unique_ptr<LockFile>> held;
    for (auto& attempt : attempts) {
      try {
        held.push_back(attempt.get());
      } catch (const LockIsHeld& refusal) {
        EXPECT_THAT(refusal.what(), HasSubstr("process"));
      }
    }
    ASSERT_EQ(held.size(), 1U);
    EXPECT_FALSE(held[0]->is_lost());
    EXPECT_THAT(folder.names(), ElementsAre("lock"));
  }
}

TEST(Reservation, KeepsOtherThreadsOutUnderAnyName) {
  const ScratchFolder folder;
  std::filesystem::create_symlink("out", folder / "link");
  const Reservation first(folder / "out", {});
  PendingFile(folder / "out", {}).commit();
  for (const char* name : {"out", "./out", "link"}) {
    auto second = std::async(std::launch::async, [&] { PendingFile(folder / name, {}).commit(); });
    EXPECT_THAT([&] { second.get(); }, ThrowsMessage<InputError>(HasSubstr("another job")));
  }
}

TEST(Reservation, ThatWasTakenOverCommitsNothingAndLeavesTheNewLock) {
  const ScratchFolder folder;
  {
    PendingFile file(folder / "out", {});
    folder.write("out.aktis-lock", "node7 812 - - 99\n");
    EXPECT_THAT([&] { file.commit(); }, ThrowsMessage<std::runtime_error>(HasSubstr("took it")));
  }
  EXPECT_THAT(folder.names(), ElementsAre("out.aktis-lock"));
}

}  // namespace
}  // namespace aktis::test
