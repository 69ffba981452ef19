// What one reading of a config leaves for the next, so that no file is read twice.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <utility>

#include "core/source.hpp"
#include "io/config/importer.hpp"
#include "io/files/curve_file.hpp"
#include "io/light/column_file.hpp"

namespace aktis::config {

struct Memory {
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
