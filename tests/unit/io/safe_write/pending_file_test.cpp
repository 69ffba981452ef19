#include "io/safe_write/pending_file.hpp"

#include <gmock/gmock.h>
#include <sys/stat.h>

#include "core/base/error.hpp"
#include "tests/support/files.hpp"

namespace aktis::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;

TEST(PendingFile, RefusesWhatItMustNotReplace) {
  const ScratchFolder folder;
  folder.write("qe.csv", "table");
  fs::create_symlink("qe.csv", folder / "link");
  fs::create_hard_link(folder / "qe.csv", folder / "twin");
  fs::create_symlink("loop", folder / "loop");
  ASSERT_EQ(mkfifo((folder / "pipe").c_str(), 0600), 0);
  const std::vector<std::string> before = folder.names();
  const std::map<std::string, std::string> causes = {{"qe.csv", "an input"},
                                                     {"link", "an input"},
                                                     {"twin", "an input"},
                                                     {"loop", "symbolic links"},
                                                     {"pipe", "not a file"},
                                                     {".", "is a folder"},
                                                     {"no/out.h5", "not exist"},
                                                     {"no/", "no file name"},
                                                     {"qe.csv/out.h5", "Not a directory"},
                                                     {std::string(300, 'x'), "too long"}};
  for (const auto& entry : causes) {
    EXPECT_THAT([&] { const PendingFile file(folder / entry.first, {folder / "qe.csv"}); },
                ThrowsMessage<InputError>(HasSubstr(entry.second)));
  }
  EXPECT_EQ(folder.names(), before);
}

TEST(PendingFile, WritesThroughLinksAndKeepsPermissions) {
  const ScratchFolder folder;
  const std::string longest(255, 'x');
  fs::create_symlink(longest, folder / "link");
  PendingFile(folder / "link", {}).commit();
  const fs::perms mine = fs::perms::owner_read | fs::perms::owner_write;
  folder.write(longest, "old");
  fs::permissions(folder / longest, mine);
  PendingFile(folder / "link", {}).commit();
  EXPECT_TRUE(fs::is_symlink(folder / "link"));
  EXPECT_EQ(folder.read(longest), "");
  EXPECT_EQ(fs::status(folder / longest).permissions(), mine);
  EXPECT_THAT(folder.names(), ElementsAre("link", longest));
}

TEST(PendingFile, CanBeRemovedWithoutItsDestructor) {
  const ScratchFolder folder;
  const PendingFile first(folder / "a", {}), second(folder / "a", {});
  EXPECT_EQ(folder.names().size(), 3U);
  remove_pending_files();
  EXPECT_THAT(folder.names(), IsEmpty());
}

}  // namespace
}  // namespace aktis::test
