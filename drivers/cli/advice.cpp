// What the program adds to warnings and errors.
#include <fmt/format.h>

#include <map>

#include "drivers/app/maps/compatibility.hpp"
#include "drivers/cli/console.hpp"

namespace aktis::cli {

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
