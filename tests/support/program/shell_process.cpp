#include "tests/support/program/shell_process.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <stdexcept>
#include <utility>

#include "drivers/cli/command.hpp"

namespace aktis::test {

ShellProcess::ShellProcess(const ScratchFolder& folder, const std::string& line, Errors errors) {
  using cli::shell_quoted;
  std::string error_file = streams_ / "err";
  if (errors == Errors::to_terminal) {
    terminal_ = ::posix_openpt(O_RDWR | O_NOCTTY);
    if (terminal_ < 0 || ::grantpt(terminal_) != 0 || ::unlockpt(terminal_) != 0) {
      throw std::runtime_error("no pseudo-terminal");
    }
    error_file = ::ptsname(terminal_);
  }
  const std::string bin = std::filesystem::path(AKTIS_PROGRAM).parent_path();
  const std::string script = "export TERM=xterm PATH=" + shell_quoted(bin) + ":\"$PATH\"; cd " +
                             shell_quoted(folder / "") + " || exit 99; exec >" +
                             shell_quoted(streams_ / "out") + " 2>" + shell_quoted(error_file) +
                             "; " + line;
  id_ = ::fork();
  if (id_ < 0) throw std::runtime_error("cannot fork");
  if (id_ == 0) {
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) std::signal(signal, SIG_DFL);
    ::execl("/bin/sh", "sh", "-c", script.c_str(), nullptr);
    ::_exit(99);
  }
}

ShellProcess::~ShellProcess() {
  if (id_ > 0) {
    send(SIGKILL);
    ::waitpid(id_, nullptr, 0);
  }
  if (terminal_ >= 0) ::close(terminal_);
}

void ShellProcess::send(int signal) const {
  if (id_ > 0) ::kill(id_, signal);
}

Finished ShellProcess::wait() {
  std::string shown;
  char byte = 0;
  while (terminal_ >= 0 && ::read(terminal_, &byte, 1) == 1) shown += byte;
  int status = 0;
  rusage usage{};
  ::wait4(std::exchange(id_, 0), &status, 0, &usage);
  return {WIFSIGNALED(status) ? -WTERMSIG(status) : WEXITSTATUS(status), streams_.read("out"),
          shown + streams_.read("err"), usage.ru_maxrss};
}

// Open MPI's settings keep it to this machine's shared memory; other libraries ignore them.
std::string on_ranks(int count) {
  return "env OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_pml=ob1"
         " OMPI_MCA_btl=^tcp,openib,ofi,uct,usnic OMPI_MCA_rmaps_base_oversubscribe=1"
         " PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe OMP_NUM_THREADS=1 " AKTIS_MPIEXEC
         " -n " +
         std::to_string(count) + " ";
}

}  // namespace aktis::test
