// Gathers what is worth a warning, so that each cause is told once.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "core/base/error.hpp"

namespace aktis::gdml {

class WarningGroups {
 public:
  /// Notes that `cause` applies to `subject`. Repeats are dropped.
  void add(const std::string& cause, const std::string& subject);
  /// Likewise for a detail of the subject: "SUBJECT (DETAIL, DETAIL)".
  void add(const std::string& cause, const std::string& subject, const std::string& detail);

  /// Appends "WHERE: CAUSE: SUBJECT, SUBJECT" for each cause.
  void report(const std::string& where, Warnings& warnings) const;

 private:
  template <class Value>
  using Ordered = std::vector<std::pair<std::string, Value>>;

  Ordered<Ordered<std::vector<std::string>>> causes_;
};

}  // namespace aktis::gdml
