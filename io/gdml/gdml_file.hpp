// Reads a GDML file into Geant4's volumes, with Geant4's own parser.
#pragma once

#include <filesystem>
#include <vector>

#include "io/gdml/convert.hpp"

namespace aktis {

/// Owns the volumes, materials and surfaces of a file. Geant4 keeps these in global stores and
/// finds them by name, so only one GdmlFile may live at a time, and none beside other geometry.
/// No run manager may still use its volumes when it is destroyed.
class GdmlFile {
 public:
  /// Opens local files only, and prints nothing. Throws InputError. Some faults crash Geant4, and
  /// after any fault it cannot read another file, so try each file in a child process first.
  GdmlFile(const std::filesystem::path& file, Warnings& warnings);
  GdmlFile(const GdmlFile&) = delete;
  GdmlFile& operator=(const GdmlFile&) = delete;
  ~GdmlFile();

  /// The names of its volumes have lost their "0x..." suffix.
  G4VPhysicalVolume& world() const { return *world_; }
  /// The options for converting `world`: the file's name, and each volume's SensDet tag.
  const ConvertOptions& options() const { return options_; }
  /// The file, and those that it includes.
  const std::vector<std::filesystem::path>& inputs() const { return inputs_; }

 private:
  G4VPhysicalVolume* world_ = nullptr;
  ConvertOptions options_;
  std::vector<std::filesystem::path> inputs_;
  /// Where the file's own entries begin in Geant4's tables.
  std::size_t first_material_, first_element_, first_isotope_;
  std::vector<G4Material*> revived_;  ///< the materials that an earlier file made
};

}  // namespace aktis
