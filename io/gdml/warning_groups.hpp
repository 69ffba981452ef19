// Groups warnings by cause, so that a file with a fault in 100 materials gives one warning.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "core/base/diagnostics.hpp"

namespace aktis::gdml {

struct WarningCause {
  std::string code;  ///< of the Diagnostic
  std::string text;

  bool operator==(const WarningCause& other) const { return text == other.text; }
};

class WarningGroups {
 public:
  /// Notes that `cause` applies to `subject`, such as a property. A `detail`, such as the material
  /// that has the property, is listed as "SUBJECT (DETAIL, DETAIL)". Repeats are dropped.
  void add(const WarningCause& cause, const std::string& subject, const std::string& detail = {});
  /// Notes the texts of Geant4's own warnings.
  void add_from_geant4(const std::vector<std::string>& texts);

  /// Appends a warning "CAUSE: SUBJECT, SUBJECT" for each cause.
  void report(const std::string& where, Warnings& warnings) const;

 private:
  using Subjects = std::vector<std::pair<std::string, std::vector<std::string>>>;

  std::vector<std::pair<WarningCause, Subjects>> causes_;  ///< in the order of their first use
};

}  // namespace aktis::gdml
