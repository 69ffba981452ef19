// The Geant4 run manager that Aktis starts by itself, for comparisons and for particle guns.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "drivers/geant4/photon_physics.hpp"
#include "io/gdml/gdml_file.hpp"

class G4Event;
class G4RunManager;
class G4Step;

namespace aktis::geant4 {

/// What a caller does in each event and at each step.
class UserActions {
 public:
  virtual ~UserActions() = default;

  /// Adds the primaries.
  virtual void start(G4Event& event) = 0;
  /// `stuck` means that Geant4 could not go on with the track, which ends with this step.
  virtual void observe(const G4Step& step, bool stuck) = 0;
};

enum class Physics {
  optical,
  /// Also decays, the capture of a mu- at rest, and the standard electromagnetic processes. None
  /// of these makes optical photons.
  charged,
};

/// Geant4 cannot be started twice, so a process has one RunManager, and keeps it until it exits.
class RunManager {
 public:
  /// Returns the one instance. Without a GDML file, the world is a 2 km cube. Throws InputError if
  /// the instance already has another world.
  static RunManager& open(const std::optional<std::filesystem::path>& gdml, Warnings& warnings);

  const GdmlFile& file() const { return file_.value(); }
  G4VPhysicalVolume& world() const { return *world_; }
  PhotonProcesses& photon_processes() const { return photons_; }

  /// Builds the tables for the materials as they are now; call it before `run`. No call may ask for
  /// more physics than the first. Throws InputError if a data set is missing.
  void prepare(Physics physics, Warnings& warnings);
  /// Throws InputError if Geant4 gives up.
  void run(std::uint32_t events, UserActions& actions, Warnings& warnings);

 private:
  struct Callbacks;

  RunManager(const std::optional<std::filesystem::path>& gdml, Warnings& warnings);
  void start(Physics physics);

  std::optional<std::filesystem::path> path_;
  std::string where_;  ///< what messages call the geometry
  std::optional<GdmlFile> file_;
  G4VPhysicalVolume* world_;
  Physics physics_ = Physics::optical;
  mutable PhotonProcesses photons_;  ///< shared with Geant4's processes
  G4RunManager* manager_ = nullptr;
  Callbacks* callbacks_ = nullptr;
};

/// Restarts Geant4's random engine with an independent sequence for each seed, stream and event.
void seed_random_numbers(std::uint64_t seed, std::uint32_t stream, std::uint32_t event);

/// The version of Geant4, such as "11.4.2".
std::string version();

}  // namespace aktis::geant4
