// Sets up Geant4 with the geometry and the optics of a config, for a comparison.
#pragma once

#include <string>

#include "drivers/geant4/run_manager.hpp"
#include "io/config/config.hpp"
#include "io/gdml/convert.hpp"

namespace aktis::compare {

class Geant4Setup {
 public:
  explicit Geant4Setup(std::string config_file) : file_(std::move(config_file)) {}

  /// The importer with which to read the config. It loads the GDML file into the run manager, and
  /// converts the volumes from there.
  Importer importer();
  /// Gives Geant4 what the config adds to the file, and makes it ready. Throws InputError for what
  /// Geant4 cannot do.
  geant4::RunManager& prepare(const Config& config, Warnings& warnings);

 private:
  void replace_materials(const Detector& detector, Delay delay, Warnings& warnings) const;
  void replace_surfaces(const Detector& detector);

  std::string file_;
  geant4::RunManager* run_manager_ = nullptr;
  ImportRequest request_;
  Conversion original_;
};

}  // namespace aktis::compare
