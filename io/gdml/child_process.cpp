#include "io/gdml/child_process.hpp"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdint>
#include <cstring>

#include "core/base/error.hpp"

namespace aktis::gdml {
namespace {

enum class ChildOutcome : std::uint64_t { done, bad_input, no_memory, failed };

/// The child writes this, and then its result or its message.
struct ReplyHeader {
  ChildOutcome outcome = ChildOutcome::done;
  std::uint64_t size = 0;
};

/// Calls read or write until all bytes have gone through the pipe. False if it closes before.
template <class Call, class Byte>
bool transfer(const Call& call, int pipe, Byte* bytes, std::size_t size) {
  while (size > 0) {
    const ssize_t count = call(pipe, bytes, size);
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) return false;
    bytes += count;
    size -= static_cast<std::size_t>(count);
  }
  return true;
}

[[noreturn]] void run_child(const std::function<std::string()>& work, int pipe) {
#ifdef __linux__
  prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT}) std::signal(fault, SIG_DFL);
  ReplyHeader header;
  std::string text;
  try {
    text = work();
  } catch (const InputError& error) {
    header.outcome = ChildOutcome::bad_input;
    text = error.what();
  } catch (const std::bad_alloc&) {
    header.outcome = ChildOutcome::no_memory;
  } catch (const std::exception& error) {
    header.outcome = ChildOutcome::failed;
    text = error.what();
  } catch (...) {
    _exit(1);
  }
  header.size = text.size();
  transfer(write, pipe, reinterpret_cast<const char*>(&header), sizeof(header));
  transfer(write, pipe, text.data(), text.size());
  _exit(0);
}

/// False if the pipe closes before the whole reply has come.
bool receive_reply(int pipe, ReplyHeader& header, std::string& text) {
  if (!transfer(read, pipe, reinterpret_cast<char*>(&header), sizeof(header))) return false;
  try {
    text.resize(header.size);
  } catch (const std::bad_alloc&) {
    header.outcome = ChildOutcome::no_memory;
  }
  return transfer(read, pipe, text.data(), text.size());
}

[[noreturn]] void report_crash(int signal, const std::string& where) {
  const std::string name = signal != 0 ? strsignal(signal) : "no signal";
  if (signal == SIGKILL || signal == SIGTERM || signal == SIGINT) {
    throw std::runtime_error(where + ": the process that reads this file was stopped (" + name +
                             "); memory may have run out");
  }
  throw InputError(where, "Geant4's parser crashes on this file (" + name +
                              R"(); look for a matrix whose "coldim" comes to 0, a division that )"
                              "does not fit its mother, or an element that lacks a part or refers "
                              "to itself");
}

}  // namespace

std::string in_child_process(const std::function<std::string()>& work, const std::string& where) {
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) return work();
  const pid_t id = fork();
  close(ends[id == 0 ? 0 : 1]);
  if (id == 0) run_child(work, ends[1]);
  if (id < 0) {
    close(ends[0]);
    return work();
  }
  ReplyHeader header;
  std::string text;
  const bool has_replied = receive_reply(ends[0], header, text);
  close(ends[0]);
  int status = 0;
  while (waitpid(id, &status, 0) < 0 && errno == EINTR) {
  }
  if (!has_replied) report_crash(WIFSIGNALED(status) ? WTERMSIG(status) : 0, where);
  if (header.outcome == ChildOutcome::bad_input) throw InputError("", text);
  if (header.outcome == ChildOutcome::no_memory) throw std::bad_alloc();
  if (header.outcome == ChildOutcome::failed) throw std::runtime_error(text);
  return text;
}

}  // namespace aktis::gdml
