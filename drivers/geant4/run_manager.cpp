#include "drivers/geant4/run_manager.hpp"

#include <fmt/format.h>

#include <CLHEP/Random/MixMaxRng.h>

#include <G4Box.hh>
#include <G4DecayPhysics.hh>
#include <G4EmParameters.hh>
#include <G4EmStandardPhysics.hh>
#include <G4EnvironmentUtils.hh>
#include <G4GeometryManager.hh>
#include <G4LogicalVolume.hh>
#include <G4MuonMinus.hh>
#include <G4MuonMinusCapture.hh>
#include <G4NistManager.hh>
#include <G4PVPlacement.hh>
#include <G4ProcessManager.hh>
#include <G4RunManager.hh>
#include <G4UserSteppingAction.hh>
#include <G4VModularPhysicsList.hh>
#include <G4VUserDetectorConstruction.hh>
#include <G4VUserPrimaryGeneratorAction.hh>
#include <G4Version.hh>
#include <algorithm>
#include <cstdlib>
#include <utility>

#include "core/base/assert.hpp"
#include "io/gdml/geant4_messages.hpp"

namespace aktis::geant4 {
namespace {

/// Points `variable` at a data set that Geant4 does not find itself, as with conda's folder names.
void require_data(const char* variable, const std::string& name) {
  if (G4FindDataDir(variable) != nullptr) return;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(AKTIS_GEANT4_DATA, ignored)) {
    if (entry.path().filename().string().rfind(name, 0) != 0) continue;
    setenv(variable, entry.path().c_str(), 1);
    return;
  }
  throw InputError(
      "", fmt::format("Geant4's data set {} is missing; install it, and set {} to its folder", name,
                      variable));
}

/// A mu- that stops falls into an atom, where it either decays or is captured by the nucleus.
struct MuonCapturePhysics : G4VPhysicsConstructor {
  void ConstructParticle() override {}
  void ConstructProcess() override {
    G4MuonMinus::Definition()->GetProcessManager()->AddRestProcess(new G4MuonMinusCapture);
  }
};

G4VUserPhysicsList* physics_list(Physics physics, PhotonProcesses& photons) {
  auto* list = new G4VModularPhysicsList;
  list->SetVerboseLevel(0);
  list->RegisterPhysics(make_photon_physics(photons));
  if (physics == Physics::charged) {
    list->RegisterPhysics(new G4EmStandardPhysics(0));
    list->RegisterPhysics(new G4DecayPhysics(0));
    list->RegisterPhysics(new MuonCapturePhysics);
    // Light is made along straight steps, so speed and direction must change little over one.
    G4EmParameters::Instance()->SetStepFunction(0.1, 0.1 * CLHEP::mm);
    G4EmParameters::Instance()->SetStepFunctionMuHad(0.1, 0.1 * CLHEP::mm);
  }
  return list;
}

G4VPhysicalVolume* large_box() {
  constexpr double half = CLHEP::km;
  G4Material* water = G4NistManager::Instance()->FindOrBuildMaterial("G4_WATER");
  auto* box = new G4LogicalVolume(new G4Box("world", half, half, half), water, "world");
  return new G4PVPlacement(nullptr, {}, box, "world", nullptr, false, 0);
}

struct GivenWorld : G4VUserDetectorConstruction {
  explicit GivenWorld(G4VPhysicalVolume* given) : world(given) {}
  G4VPhysicalVolume* Construct() override { return world; }

  G4VPhysicalVolume* world;
};

/// Takes a G4Exception that would abort the event as a warning, and sets `stuck` instead.
struct TrackingMessages : Geant4Messages {
  TrackingMessages(const std::string& where, bool& flag) : Geant4Messages(where), stuck(flag) {}

  G4bool Notify(const char* origin, const char* code, G4ExceptionSeverity severity,
                const char* text) override {
    const bool aborts = severity == EventMustBeAborted;
    stuck = stuck || aborts;
    return Geant4Messages::Notify(origin, code, aborts ? JustWarning : severity, text);
  }

  bool& stuck;
};

void add_geant4_warnings(const Geant4Messages& messages, Warnings& warnings) {
  constexpr std::size_t most = 3;
  const std::vector<std::string>& texts = messages.warnings();
  for (std::size_t i = 0; i < std::min(most, texts.size()); ++i) {
    add_once(warnings, {"geant4-warning", "", "Geant4 warns: " + texts[i]});
  }
  if (texts.size() > most) {
    warnings.push_back(
        {"geant4-warning", "", fmt::format("Geant4 has {} more warnings.", texts.size() - most)});
  }
}

}  // namespace

/// One object can serve as both actions, since the run manager is never deleted.
struct RunManager::Callbacks : G4VUserPrimaryGeneratorAction, G4UserSteppingAction {
  UserActions* actions = nullptr;
  bool stuck = false;

  void GeneratePrimaries(G4Event* event) override { actions->start(*event); }
  void UserSteppingAction(const G4Step* step) override {
    if (stuck) step->GetTrack()->SetTrackStatus(fStopAndKill);
    actions->observe(*step, std::exchange(stuck, false));
  }
};

RunManager::RunManager(const std::optional<std::filesystem::path>& gdml, Warnings& warnings)
    : path_(gdml),
      where_(gdml ? gdml->string() : "Geant4"),
      world_(gdml ? &file_.emplace(*gdml, warnings).world() : large_box()) {}

RunManager& RunManager::open(const std::optional<std::filesystem::path>& gdml, Warnings& warnings) {
  static auto* const run_manager = new RunManager(gdml, warnings);
  const auto& path = run_manager->path_;
  if (path && gdml ? !std::filesystem::equivalent(*path, *gdml) : path != gdml) {
    throw InputError("", "Geant4 is in use for another geometry; it needs a process for each");
  }
  return *run_manager;
}

void RunManager::start(Physics physics) {
  require_data("G4ENSDFSTATEDATA", "ENSDFSTATE");
  if (physics == Physics::charged) {
    require_data("G4LEDATA", "EMLOW");
    require_data("G4LEVELGAMMADATA", "PhotonEvaporation");
  }
  physics_ = physics;
  {
    // A run manager installs a handler of exceptions, which the end of this scope takes away.
    const Geant4Messages banner(where_);
    manager_ = new G4RunManager;
  }
  const Geant4Messages messages(where_);
  manager_->SetUserInitialization(new GivenWorld(world_));
  manager_->SetUserInitialization(physics_list(physics, photons_));
  callbacks_ = new Callbacks;
  manager_->SetUserAction(static_cast<G4VUserPrimaryGeneratorAction*>(callbacks_));
  manager_->SetUserAction(static_cast<G4UserSteppingAction*>(callbacks_));
  manager_->Initialize();
  // Or else Geant4's stores complain on standard output as the process ends.
  std::atexit([] { G4GeometryManager::GetInstance()->OpenGeometry(); });
}

void RunManager::prepare(Physics physics, Warnings& warnings) {
  if (manager_ == nullptr) start(physics);
  if (physics_ < physics) throw std::logic_error("Geant4 was started with less physics");
  const Geant4Messages messages(where_);
  manager_->PhysicsHasBeenModified();
  manager_->BeamOn(0);
  add_geant4_warnings(messages, warnings);
}

void RunManager::run(std::uint32_t events, UserActions& actions, Warnings& warnings) {
  AKTIS_EXPECT(manager_ != nullptr);  // `prepare` comes first
  TrackingMessages messages(where_, callbacks_->stuck);
  callbacks_->actions = &actions;
  constexpr std::uint32_t most = 1U << 30U;
  for (std::uint32_t left = events; left > 0; left -= std::min(left, most)) {
    manager_->BeamOn(static_cast<int>(std::min(left, most)));
  }
  add_geant4_warnings(messages, warnings);
}

void seed_random_numbers(std::uint64_t seed, std::uint32_t stream, std::uint32_t event) {
  static auto* const engine = new CLHEP::MixMaxRng;
  const long words[] = {static_cast<long>(seed & 0xffffffffU), static_cast<long>(seed >> 32U),
                        stream, event};
  engine->setSeeds(words, 4);
  G4Random::setTheEngine(engine);
}

std::string version() {
  return fmt::format("{}.{}.{}", G4VERSION_NUMBER / 100, G4VERSION_NUMBER / 10 % 10,
                     G4VERSION_NUMBER % 10);
}

}  // namespace aktis::geant4
