#include "drivers/cli/console.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <map>
#include <system_error>

#include "core/base/format.hpp"
#include "drivers/app/maps/compatibility.hpp"
#include "io/safe_write/pending_file.hpp"

namespace aktis::cli {
namespace {

void clean_up_and_end(int signal) {
  remove_pending_files();
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

/// A closed stream would hand its number to the next file opened, and messages would land in that
/// file. It is opened read-only, so writes still fail.
void occupy_closed_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (::fcntl(stream, F_GETFD) < 0) ::open("/dev/null", O_RDONLY);
  }
}

}  // namespace

void prepare_process() {
  occupy_closed_streams();
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGXCPU, SIGABRT}) {
    // What nohup and shells ignore stays ignored.
    if (std::signal(signal, clean_up_and_end) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
}

void print(const std::string& text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
  }
}

void report(const std::string& kind, const std::string& message) {
  std::string line = fmt::format("aktis: {}: {}", kind, printable(message));
  if (line.back() != '\n') line += '\n';
  std::fputs(line.c_str(), stderr);
}

void report_warnings(const Warnings& warnings) {
  for (const Diagnostic& warning : warnings) report("warning", with_advice(warning));
}

std::string with_advice(const Diagnostic& warning) {
  static constexpr std::string_view list_overlaps = "`aktis check` lists all overlaps.";
  static const std::map<std::string_view, std::string_view> advice_by_code{
      {"daughter-protrudes", list_overlaps},
      {"drawn-as-sheet", "--mark faults shows where it is open."},
      {"lost-photons", "`aktis check` looks for the causes of lost light."},
      {"more-overlaps", list_overlaps},
      {"serial-only", "`aktis info` lists the backends, and --backend chooses one."},
      {"siblings-overlap", list_overlaps}};
  const auto advice = advice_by_code.find(warning.code);
  if (advice == advice_by_code.end()) return warning.text();
  return fmt::format("{}\n  {}", warning.text(), advice->second);
}

std::string with_advice(const std::exception& error) {
  if (dynamic_cast<const ArgumentError*>(&error) != nullptr)
    return fmt::format("--{}", error.what());
  if (const auto* mismatch = dynamic_cast<const app::MismatchError*>(&error)) {
    return fmt::format("{}, or allow this with --accept {}", error.what(), mismatch->name());
  }
  if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr &&
      dynamic_cast<const OutOfMemory*>(&error) == nullptr) {
    return OutOfMemory(false).what();
  }
  return error.what();
}

}  // namespace aktis::cli
