// The contents of a config's files, kept so that a changed config need not read them again.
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
    std::weak_ptr<const ColumnFile> table;  ///< the in-memory table that they came from, if any
  };
  struct Imported {
    ImportRequest request;
    Import import;  ///< without shapes, and before the config's changes
  };

  std::map<std::pair<std::string, Quantity>, Curve> curves;  ///< by their key and JSON text
  std::map<std::string, Rows> rows;                          ///< steps and photons, by their inputs
  std::shared_ptr<const Imported> imported;
};

}  // namespace aktis::config
