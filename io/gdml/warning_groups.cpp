#include "io/gdml/warning_groups.hpp"

#include <algorithm>

namespace aktis::gdml {
namespace {

template <class Pairs>
auto& entry(Pairs& pairs, const std::string& key) {
  const auto found = std::find_if(pairs.begin(), pairs.end(),
                                  [&key](const auto& pair) { return pair.first == key; });
  if (found != pairs.end()) return found->second;
  pairs.emplace_back().first = key;
  return pairs.back().second;
}

std::string listed(const std::vector<std::string>& words, std::size_t most) {
  std::string text;
  for (std::size_t i = 0; i < std::min(words.size(), most); ++i) {
    text += (i == 0 ? "" : ", ") + words[i];
  }
  return words.size() <= most ? text
                              : text + " and " + std::to_string(words.size() - most) + " more";
}

}  // namespace

void WarningGroups::add(const std::string& cause, const std::string& subject) {
  entry(entry(causes_, cause), subject);
}

void WarningGroups::add(const std::string& cause, const std::string& subject,
                        const std::string& detail) {
  std::vector<std::string>& details = entry(entry(causes_, cause), subject);
  if (std::find(details.begin(), details.end(), detail) == details.end()) details.push_back(detail);
}

void WarningGroups::report(const std::string& where, Warnings& warnings) const {
  for (const auto& [cause, subjects] : causes_) {
    std::vector<std::string> words;
    bool detailed = false;
    for (const auto& [subject, details] : subjects) {
      words.push_back(details.empty() ? subject : subject + " (" + listed(details, 3) + ")");
      detailed = detailed || !details.empty();
    }
    // Subjects with details are properties, of which none may go unnamed.
    warnings.push_back(where + ": ");
    warnings.back().append(cause).append(": ").append(listed(words, detailed ? words.size() : 8));
  }
}

}  // namespace aktis::gdml
