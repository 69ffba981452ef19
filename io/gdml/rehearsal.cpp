#include "io/gdml/rehearsal.hpp"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>

#include "core/error.hpp"

namespace aktis::gdml {
namespace {

/// The child's report is its message, if any, and then this.
constexpr char finished = '\n';

[[noreturn]] void run_child(const std::function<void()>& work, const std::string& where, int pipe) {
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT}) std::signal(fault, SIG_DFL);
  std::string report;
  try {
    work();
  } catch (const InputError& error) {
    report = error.what();
  } catch (const std::exception& error) {
    report = where + ": Geant4's parser failed on this file (" + error.what() + ")";
  } catch (...) {
    report = where + ": Geant4's parser failed on this file";
  }
  report += finished;
  for (std::string_view rest = report; !rest.empty();) {
    const ssize_t count = write(pipe, rest.data(), rest.size());
    if (count < 0 && errno != EINTR) break;
    if (count > 0) rest.remove_prefix(static_cast<std::size_t>(count));
  }
  _exit(0);
}

std::string read_all(int pipe) {
  std::string text;
  std::array<char, 4096> buffer{};
  for (;;) {
    const ssize_t count = read(pipe, buffer.data(), buffer.size());
    if (count == 0 || (count < 0 && errno != EINTR)) return text;
    if (count > 0) text.append(buffer.data(), static_cast<std::size_t>(count));
  }
}

}  // namespace

void rehearse(const std::function<void()>& work, const std::string& where) {
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) return;
  const pid_t child = fork();
  if (child == 0) run_child(work, where, ends[1]);
  close(ends[1]);
  std::string report = read_all(ends[0]);
  close(ends[0]);
  if (child < 0) return;
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  if (report.empty() || report.back() != finished) {
    const std::string signal = WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "no signal";
    throw InputError(where, "Geant4's parser crashes on this file (" + signal +
                                R"(); look for a matrix whose "coldim" comes to 0, or an element )"
                                "that lacks a part or refers to itself");
  }
  report.pop_back();
  if (!report.empty()) throw InputError("", report);
}

}  // namespace aktis::gdml
