#include "drivers/cli/live_report.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <utility>

#include "core/base/format.hpp"
#include "drivers/cli/console.hpp"

namespace aktis::cli {
namespace {

constexpr std::size_t bar_width = 30;
constexpr double seconds_between_drawings = 0.1;

bool is_capable_terminal() {
  const char* const kind = std::getenv("TERM");
  return ::isatty(STDERR_FILENO) == 1 && (kind == nullptr || std::string(kind) != "dumb");
}

/// Overwrites the last line. It is cut to the terminal's width, since a wrapped one would stay.
void draw(std::string line) {
  winsize size{};
  if (::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0) {
    line = line.substr(0, size.ws_col - 1U);
  }
  std::fputs(("\r" + line + "\033[K").c_str(), stderr);
}

std::string duration(double seconds) {
  if (seconds < 100) return fmt::format("{:.0f} s", seconds);
  if (seconds < 6000) return fmt::format("{:.0f} min", seconds / 60);
  return fmt::format("{:.1f} h", seconds / 3600);
}

}  // namespace

void LiveReport::operator()(std::uint64_t done, std::uint64_t total) {
  if (reported_ < warnings_.size()) flush();
  if (done == 0) watch_ = {};
  const double seconds = watch_.seconds();
  if (total == 0 || (done > 0 && seconds < next_drawing_)) return;
  next_drawing_ = seconds + seconds_between_drawings;
  if (!is_capable_terminal()) return;

  const double fraction = static_cast<double>(done) / static_cast<double>(total);
  const std::string bar(static_cast<std::size_t>(fraction * bar_width), '#');
  std::string line =
      fmt::format("[{:.<{}}] {:.0f}% of {}", bar, bar_width, 100 * fraction, counted(total, noun_));
  if (done > 0) line += fmt::format(", {} left", duration(seconds * (1 - fraction) / fraction));
  draw(line);
  drawn_ = true;
}

void LiveReport::flush() {
  wipe();
  for (; reported_ < warnings_.size(); ++reported_) report_warnings({warnings_[reported_]});
}

void LiveReport::wipe() {
  if (std::exchange(drawn_, false)) std::fputs("\r\033[K", stderr);
}

}  // namespace aktis::cli
