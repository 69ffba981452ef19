// Groups warnings by cause, so that a file with a fault in 100 materials gives one warning.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "core/base/diagnostics.hpp"

namespace aktis::gdml {

/// The code of a Diagnostic, and the text that introduces the list of subjects.
using WarningCause = std::pair<std::string, std::string>;

class WarningGroups {
 public:
  /// Notes that `cause` applies to `subject`, such as a property. A `detail`, such as the material
  /// that has the property, is listed as "SUBJECT (DETAIL, DETAIL)". Repeats are dropped.
  void add(const WarningCause& cause, const std::string& subject, const std::string& detail = {});

  /// Appends a warning "CAUSE: SUBJECT, SUBJECT" for each cause, and one for Geant4's own warnings.
  void report(const std::string& where, const std::vector<std::string>& from_geant4,
              Warnings& warnings);

 private:
  using Subjects = std::vector<std::pair<std::string, std::vector<std::string>>>;

  std::vector<std::pair<WarningCause, Subjects>> causes_;  ///< in the order of their first use
};

}  // namespace aktis::gdml
