// A copy of a GDML file, in memory, that Geant4's parser reads safely and as it was meant.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "io/gdml/warning_groups.hpp"
#include "io/gdml/xml/document.hpp"

namespace aktis::gdml {

/// Entities are expanded, included modules are preprocessed likewise, and optical surfaces are
/// rewritten so that Geant4 needs no data files for them. Only surfaces of the type "coated" will
/// be read as x_ray. A XercesSession must be alive.
class PreprocessedGdml {
 public:
  /// Throws InputError.
  PreprocessedGdml(const std::filesystem::path& file, WarningGroups& warning_groups);

  /// The path by which Xerces opens the copy.
  const std::string& path() const { return path_; }
  /// The original, and the files that it includes.
  const std::vector<std::filesystem::path>& inputs() const { return inputs_; }

 private:
  std::string copy(const std::filesystem::path& file);
  void visit(Element& element, const std::filesystem::path& file);
  void include_module(Element& element, const std::filesystem::path& file);

  WarningGroups* warning_groups_;
  MemoryFiles files_;
  std::vector<std::filesystem::path> inputs_;
  /// The path of each copy, by the original's canonical path; empty while the copy is being made.
  std::map<std::filesystem::path, std::string> copies_;
  std::string path_;
};

}  // namespace aktis::gdml
