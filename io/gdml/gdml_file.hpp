// Reads a GDML file into Geant4's volumes, with Geant4's own parser.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "core/base/error.hpp"

class G4LogicalVolume;
class G4VPhysicalVolume;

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

  /// Names have lost their "0x..." suffix.
  G4VPhysicalVolume& world() const { return *world_; }
  /// The value of each volume's SensDet tag.
  const std::map<const G4LogicalVolume*, std::string>& sensor_tags() const { return sensor_tags_; }
  /// The file, and those that it includes.
  const std::vector<std::filesystem::path>& inputs() const { return inputs_; }

 private:
  class Stores;

  std::unique_ptr<Stores> stores_;
  G4VPhysicalVolume* world_ = nullptr;
  std::map<const G4LogicalVolume*, std::string> sensor_tags_;
  std::vector<std::filesystem::path> inputs_;
};

}  // namespace aktis
