// Running the program as a user does, from a shell.
#pragma once

#include <sys/types.h>

#include <string>

#include "tests/support/files.hpp"

namespace aktis::test {

struct Finished {
  int status = 0;  ///< the exit status, or minus the signal that ended it
  std::string out, err;
  long peak_kilobytes = 0;
};

/// A shell line that runs in `folder`, with the program on its PATH.
class ShellProcess {
 public:
  enum class Errors { to_file, to_terminal };

  ShellProcess(const ScratchFolder& folder, const std::string& line,
               Errors errors = Errors::to_file);
  ShellProcess(const ShellProcess&) = delete;
  ShellProcess& operator=(const ShellProcess&) = delete;
  ~ShellProcess();

  void send(int signal) const;
  Finished wait();

 private:
  ScratchFolder streams_;
  pid_t id_ = 0;
  int terminal_ = -1;
};

/// What goes before a command to run it on this many ranks.
std::string on_ranks(int count);

}  // namespace aktis::test
