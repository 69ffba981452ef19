#include "core/base/format.hpp"

#include <gtest/gtest.h>

namespace aktis {
namespace {

TEST(Text, SpellsOutWhatIsNotUtf8) {
  EXPECT_EQ(as_utf8("\u00b5m \u5149 \U0001f4a1\t"), "\u00b5m \u5149 \U0001f4a1\t");
  EXPECT_EQ(as_utf8(std::string("a\0b", 3)), R"(a\x00b)");
  EXPECT_EQ(as_utf8("\xe5\x85"), R"(\xe5\x85)");                  // cut short
  EXPECT_EQ(as_utf8("\xe0\x80\xaf"), R"(\xe0\x80\xaf)");          // overlong
  EXPECT_EQ(as_utf8("\xed\xa0\x80"), R"(\xed\xa0\x80)");          // a surrogate
  EXPECT_EQ(as_utf8("\xf4\x90\x80\x80"), R"(\xf4\x90\x80\x80)");  // beyond U+10FFFF
  EXPECT_EQ(printable("\033[2J\n"), "\\x1b[2J\n");
}

TEST(Text, FormatsNumbersAndTables) {
  EXPECT_EQ(grouped(999), "999");
  EXPECT_EQ(grouped(UINT64_MAX), "18,446,744,073,709,551,615");
  EXPECT_EQ(counted(1, "step"), "1 step");
  EXPECT_EQ(byte_size(999), "999 B");
  EXPECT_EQ(byte_size(999'600), "1 MB");
  EXPECT_EQ(byte_size(31'400'000), "31.4 MB");
  EXPECT_EQ(text_table("lr", {{"\u00b5m", "1"}, {"mm", "100"}, {"x"}}),
            "\u00b5m    1\nmm  100\nx\n");
}

}  // namespace
}  // namespace aktis
