// A fixture for tests of the program, end to end.
#pragma once

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tests/support/program/shell_process.hpp"

namespace aktis::test {

class ProgramTest : public testing::Test {
 protected:
  Finished shell(const std::string& line) const { return ShellProcess(folder, line).wait(); }

  nlohmann::json result(const std::string& line) const {
    const Finished finished = shell(line + " --json");
    EXPECT_EQ(finished.status, 0) << line << '\n' << finished.err;
    return nlohmann::json::parse(finished.out);
  }

  void expect_error(const std::string& line, int status, const std::string& words) const {
    const Finished finished = shell(line);
    EXPECT_EQ(finished.status, status) << line;
    EXPECT_THAT(finished.err,
                testing::AllOf(testing::HasSubstr("aktis: error: "), testing::ContainsRegex(words)))
        << line;
    EXPECT_EQ(finished.out, "") << line;
  }

  ScratchFolder folder;
};

}  // namespace aktis::test
