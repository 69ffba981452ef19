// A copy of a GDML file, in memory, that Geant4's parser reads safely and as it was meant.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "io/gdml/warning_groups.hpp"
#include "io/gdml/xml/document.hpp"

namespace aktis::gdml {

/// The copy has no entities, and its modules are such copies too. Its surfaces need no data files.
/// The only ones that Geant4 will take for x_ray are those of the type "coated". It needs a
/// XercesSession.
class PreprocessedGdml {
 public:
  /// Throws InputError.
  PreprocessedGdml(const std::filesystem::path& file, WarningGroups& warning_groups);

  /// By which Xerces opens it.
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
  /// By the original's canonical path; empty while the copy is being made.
  std::map<std::filesystem::path, std::string> copies_;
  std::string path_;
};

}  // namespace aktis::gdml
