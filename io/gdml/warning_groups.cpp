#include "io/gdml/warning_groups.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/base/format.hpp"

namespace aktis::gdml {
namespace {

template <class Pairs, class Key>
auto& find_or_append(Pairs& pairs, const Key& key) {
  const auto found = std::find_if(pairs.begin(), pairs.end(),
                                  [&key](const auto& pair) { return pair.first == key; });
  if (found != pairs.end()) return found->second;
  pairs.emplace_back().first = key;
  return pairs.back().second;
}

}  // namespace

void WarningGroups::add(const WarningCause& cause, const std::string& subject,
                        const std::string& detail) {
  std::vector<std::string>& details = find_or_append(find_or_append(causes_, cause), subject);
  if (detail.empty()) return;
  if (std::find(details.begin(), details.end(), detail) == details.end()) details.push_back(detail);
}

void WarningGroups::report(const std::string& where, const std::vector<std::string>& from_geant4,
                           Warnings& warnings) {
  for (const std::string& text : from_geant4) {
    add({"geant4-warning", "Geant4 warns"}, '"' + abridged(text, 200) + '"');
  }
  constexpr std::size_t most_subjects = 8, most_details = 3;
  for (const auto& [cause, subjects] : causes_) {
    const auto& [code, text] = cause;
    std::vector<std::string> entries;
    std::size_t left_out = 0;
    for (const auto& [subject, details] : subjects) {
      if (!details.empty()) {  // subjects with details, such as properties, are all listed
        entries.push_back(
            fmt::format("{} ({})", subject, join({details.begin(), details.end()}, most_details)));
      } else if (entries.size() < most_subjects) {
        entries.push_back(subject);
      } else {
        ++left_out;
      }
    }
    warnings.push_back({code, where,
                        fmt::format("{}: {}{}", text, fmt::join(entries, ", "),
                                    left_out > 0 ? fmt::format(" and {} more", left_out) : "")});
  }
}

}  // namespace aktis::gdml
