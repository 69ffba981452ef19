// The Geant4 that the aktis program runs by itself, for comparisons and for particle guns.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "core/base/error.hpp"
#include "drivers/geant4/photon_physics.hpp"
#include "io/gdml/gdml_file.hpp"

class G4Event;
class G4Step;
class G4VPhysicalVolume;

namespace aktis::geant4 {

class UserActions {
 public:
  virtual ~UserActions() = default;

  /// Adds the primaries.
  virtual void start(G4Event& event) = 0;
  /// A track with which Geant4 could not go on is `stuck`, and ends with this step.
  virtual void observe(const G4Step& step, bool stuck) = 0;
};

enum class Physics {
  optical,
  charged,  ///< also decays and the standard electromagnetic processes, which make no light
};

/// Geant4 cannot be started twice, so a process has one laboratory, and keeps it to its end.
class RunManager {
 public:
  /// Without a file, the world is a large box. Throws InputError if it is open with another world.
  static RunManager& open(const std::optional<std::filesystem::path>& gdml, Warnings& warnings);

  const GdmlFile& file() const;
  G4VPhysicalVolume& world() const;
  PhotonProcesses& photon_processes() const;

  /// Builds the tables for the materials as they are now; call it before `run`. No call may ask for
  /// more physics than the first. Throws InputError if a data set is missing.
  void prepare(Physics physics, Warnings& warnings);
  /// Throws InputError if Geant4 gives up.
  void run(std::uint32_t events, UserActions& experiment, Warnings& warnings);

 private:
  struct Parts;

  RunManager(const std::optional<std::filesystem::path>& gdml, Warnings& warnings);
  ~RunManager();

  void start(Physics physics);

  std::unique_ptr<Parts> parts_;
};

/// Restarts Geant4's random numbers, at a place of their own for each three numbers.
void seed_random_numbers(std::uint64_t seed, std::uint32_t stream, std::uint32_t event);

/// Such as "11.4.2".
std::string version();

}  // namespace aktis::geant4
