#include "drivers/cli/progress.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <string>

#include <fmt/format.h>
#include "core/base/format.hpp"

namespace aktis::cli {
namespace {

constexpr std::size_t bar_width = 30;
constexpr double seconds_between_drawings = 0.1;

bool is_capable_terminal() {
  const char* const kind = std::getenv("TERM");
  return ::isatty(STDERR_FILENO) == 1 && (kind == nullptr || std::string(kind) != "dumb");
}

/// Overwrites the last line, which a line that wraps could not do.
void draw(std::string line) {
  winsize size{};
  if (::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0) {
    line = line.substr(0, size.ws_col - 1U);
  }
  std::fputs(("\r" + line + "\033[K").c_str(), stderr);
}

std::string duration(double seconds) {
  if (seconds < 100) return fmt::format("{:.0f}", seconds) + " s";
  if (seconds < 6000) return fmt::format("{:.0f}", seconds / 60) + " min";
  return fmt::format("{:.1f}", seconds / 3600) + " h";
}

}  // namespace

ProgressBar::ProgressBar(std::uint64_t all, std::string noun)
    : all_(all), noun_(std::move(noun)), visible_(all > 0 && is_capable_terminal()) {
  show(0);
}

ProgressBar::~ProgressBar() {
  if (visible_) std::fputs("\r\033[K", stderr);
}

void ProgressBar::show(std::uint64_t done) {
  const double seconds = watch_.seconds();
  if (!visible_ || seconds < next_drawing_) return;
  next_drawing_ = seconds + seconds_between_drawings;

  const double fraction = static_cast<double>(done) / static_cast<double>(all_);
  std::string bar(static_cast<std::size_t>(fraction * bar_width), '#');
  bar.resize(bar_width, '.');
  std::string line =
      "[" + bar + "] " + fmt::format("{:.0f}", 100 * fraction) + "% of " + counted(all_, noun_);
  if (done > 0) line += ", " + duration(seconds * (1 - fraction) / fraction) + " left";
  draw(line);
}

}  // namespace aktis::cli
