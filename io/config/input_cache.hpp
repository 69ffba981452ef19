// What one reading of a config leaves for the next, so that no file is read twice.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <utility>

#include "core/model/source.hpp"
#include "io/config/geometry/importer.hpp"
#include "io/sources/column_file.hpp"
#include "io/tables/curves/curve_file.hpp"

namespace aktis::config {

struct InputCache {
  struct Rows {
    SourceKind kind;
    std::weak_ptr<const ColumnFile> supply;  ///< that they came from, if any
  };
  struct Imported {
    ImportRequest request;
    Import import;  ///< without shapes, and before the config's changes
  };

  std::map<std::pair<std::string, Quantity>, Curve> curves;  ///< by their JSON text
  std::map<std::string, Rows> rows;                          ///< by all that they depend on
  std::shared_ptr<const Imported> imported;
};

}  // namespace aktis::config
