// A Geant4 application that counts the hits of each event, with Aktis or without it.
//
//   offload_example aktis|geant4 DETECTOR.gdml MACRO
//
// The lines that mention `offload` are all that Aktis needs.
#include <G4EmStandardPhysics.hh>
#include <G4Event.hh>
#include <G4GDMLParser.hh>
#include <G4GeneralParticleSource.hh>
#include <G4OpBoundaryProcess.hh>
#include <G4OpticalPhysics.hh>
#include <G4ProcessManager.hh>
#include <G4RunManagerFactory.hh>
#include <G4UImanager.hh>
#include <G4UserEventAction.hh>
#include <G4UserRunAction.hh>
#include <G4UserSteppingAction.hh>
#include <G4VModularPhysicsList.hh>
#include <G4VUserActionInitialization.hh>
#include <G4VUserDetectorConstruction.hh>
#include <G4VUserPrimaryGeneratorAction.hh>
#include <aktis/offload.hpp>
#include <algorithm>
#include <iostream>
#include <optional>
#include <set>

namespace {

aktis::Offload* offload = nullptr;

struct Response {
  int hits = 0;
  double first_time = DBL_MAX;
  std::set<int> sensors;

  void add(int sensor, double time) {
    ++hits;
    first_time = std::min(first_time, time);
    sensors.insert(sensor);
  }

  void print(int event) const {
    G4cout << "event " << event << ": " << hits << " hits on " << sensors.size() << " sensors";
    if (hits > 0) G4cout << ", the first at " << first_time / CLHEP::ns << " ns";
    G4cout << G4endl;
  }
};

struct EventAction : G4UserEventAction {
  Response response;

  void BeginOfEventAction(const G4Event*) override { response = {}; }

  void EndOfEventAction(const G4Event* event) override {
    if (!offload) return response.print(event->GetEventID());
    offload->submit([id = event->GetEventID()](const std::vector<aktis::Offload::Hit>& hits) {
      Response late;
      for (const aktis::Offload::Hit& hit : hits) late.add(hit.copy_number(), hit.time);
      late.print(id);
    });
  }
};

struct RunAction : G4UserRunAction {
  void EndOfRunAction(const G4Run*) override {
    if (offload) offload->flush();
  }
};

/// Finds the hits when Geant4 follows the photons itself.
struct SteppingAction : G4UserSteppingAction {
  Response& response;
  const G4OpBoundaryProcess* boundary = nullptr;

  explicit SteppingAction(Response& target) : response(target) {}

  void UserSteppingAction(const G4Step* step) override {
    const G4StepPoint& end = *step->GetPostStepPoint();
    const G4ParticleDefinition* particle = step->GetTrack()->GetDefinition();
    if (particle != G4OpticalPhoton::Definition() || end.GetStepStatus() != fGeomBoundary) return;
    if (boundary == nullptr) {
      boundary = static_cast<const G4OpBoundaryProcess*>(
          particle->GetProcessManager()->GetProcess("OpBoundary"));
    }
    if (boundary->GetStatus() != Detection) return;
    response.add(end.GetTouchable()->GetCopyNumber(), end.GetGlobalTime());
  }
};

struct Generator : G4VUserPrimaryGeneratorAction {
  G4GeneralParticleSource source;

  void GeneratePrimaries(G4Event* event) override { source.GeneratePrimaryVertex(event); }
};

struct Actions : G4VUserActionInitialization {
  void Build() const override {
    auto* events = new EventAction;
    SetUserAction(new Generator);
    SetUserAction(new RunAction);
    SetUserAction(events);
    SetUserAction(new SteppingAction(events->response));
  }
};

struct Detector : G4VUserDetectorConstruction {
  G4GDMLParser parser;

  explicit Detector(const char* file) { parser.Read(file, false); }

  G4VPhysicalVolume* Construct() override { return parser.GetWorldVolume(); }
};

}  // namespace

int main(int argc, char** argv) {
  const std::string mode = argc == 4 ? argv[1] : "";
  if (mode != "aktis" && mode != "geant4") {
    std::cerr << "usage: offload_example aktis|geant4 DETECTOR.gdml MACRO\n";
    return 2;
  }
  std::optional<aktis::Offload> instance;
  if (mode == "aktis") offload = &instance.emplace();

  const std::unique_ptr<G4RunManager> manager(G4RunManagerFactory::CreateRunManager());
  auto* physics = new G4VModularPhysicsList;
  physics->RegisterPhysics(new G4EmStandardPhysics(0));
  physics->RegisterPhysics(new G4OpticalPhysics);
  if (offload) physics->RegisterPhysics(offload->physics());
  manager->SetUserInitialization(new Detector(argv[2]));
  manager->SetUserInitialization(physics);
  manager->SetUserInitialization(new Actions);
  return G4UImanager::GetUIpointer()->ApplyCommand(G4String("/control/execute ") + argv[3]) ? 1 : 0;
}
