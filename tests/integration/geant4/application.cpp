// A Geant4 application for application.py. It runs `run.mac` on `scene.gdml`, and writes a line
// for each event and each hit to `hits.txt`. With `readout`, each event's photoelectrons and
// signals go to `readout.txt`.
//
//   application geant4|hits|submit|unflushed|unclaimed|twice
//   [config|save|early|same|skip|readout]...
#include <G4DecayPhysics.hh>
#include <G4EmStandardPhysics.hh>
#include <G4Event.hh>
#include <G4GDMLParser.hh>
#include <G4GeneralParticleSource.hh>
#include <G4GenericMessenger.hh>
#include <G4OpBoundaryProcess.hh>
#include <G4OpticalPhysics.hh>
#include <G4ProcessManager.hh>
#include <G4Run.hh>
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
#include <fstream>
#include <mutex>
#include <set>
#include <sstream>
#include <thread>
#include <utility>

#include "drivers/geant4/units.hpp"

namespace {

using aktis::Offload;

struct Shared {
  std::set<std::string> words;
  std::optional<Offload> offload;
  std::mutex mutex;
  std::ofstream file{"hits.txt"}, readout{"readout.txt"};

  bool has(const char* word) const { return words.count(word) > 0; }

  void write(int run, int event, const std::string& hits) {
    const std::scoped_lock lock(mutex);
    file << "event " << run << ' ' << event << '\n' << hits;
  }

  void write_readout(int event, const Offload::Result& result) {
    const std::scoped_lock lock(mutex);
    readout.precision(17);
    for (const Offload::Photoelectron& row : result.photoelectrons) {
      readout << "photoelectrons " << event << ' ' << row.channel << ' ' << row.time << ' '
              << row.charge << ' ' << row.dark << ' ' << row.volume()->GetName() << '\n';
    }
    for (const Offload::Signal& row : result.signals) {
      readout << "signals " << event << ' ' << row.channel << ' ' << row.time << ' ' << row.charge
              << ' ' << row.count << ' ' << row.volume()->GetName() << '\n';
    }
  }
};

std::string line_of(const Offload::Hit& hit) {
  std::ostringstream line;
  line.precision(15);
  line << hit.time << ' ';
  line.precision(6);
  line << aktis::geant4::wavelength_of(hit.energy) << ' ' << hit.position.z() << ' '
       << hit.direction.z() << ' ' << hit.parent_id << ' ';
  for (std::size_t depth = 0; depth < hit.levels->size(); ++depth) {
    line << hit.volume(depth)->GetName() << ':' << hit.copy_number(depth) << '/';
  }
  line << '\n';
  return line.str();
}

std::string lines_of(const std::vector<Offload::Hit>& hits) {
  std::string lines;
  for (const Offload::Hit& hit : hits) lines += line_of(hit);
  return lines;
}

struct Events : G4UserEventAction {
  Shared& shared;
  std::string own_hits;

  explicit Events(Shared& all) : shared(all) {}

  void EndOfEventAction(const G4Event* event) override {
    // A worker counts only the runs in which it took part.
    const int run = G4RunManagerFactory::GetMasterRunManager()->GetCurrentRun()->GetRunID();
    const int id = event->GetEventID();
    if (shared.has("readout")) {
      const auto receive = [&all = shared, run, id](const Offload::Result& result) {
        all.write(run, id, lines_of(result.hits));
        all.write_readout(id, result);
      };
      if (shared.has("hits")) return receive(shared.offload->result());
      return shared.offload->submit_for_result(receive);
    }
    if (shared.has("twice")) shared.offload->hits();
    if (shared.has("hits") || shared.has("twice")) own_hits += lines_of(shared.offload->hits());
    if (!shared.has("submit") && !shared.has("unflushed")) {
      return shared.write(run, id, std::exchange(own_hits, {}));
    }
    const std::thread::id thread = std::this_thread::get_id();
    shared.offload->submit([&all = shared, run, id, thread](const std::vector<Offload::Hit>& hits) {
      if (std::this_thread::get_id() == thread) all.write(run, id, lines_of(hits));
    });
  }
};

struct Runs : G4UserRunAction {
  Shared& shared;

  explicit Runs(Shared& all) : shared(all) {}

  void EndOfRunAction(const G4Run*) override {
    if (shared.has("submit")) shared.offload->flush();
  }
};

struct Steps : G4UserSteppingAction {
  std::string& hits;

  explicit Steps(std::string& lines) : hits(lines) {}

  void UserSteppingAction(const G4Step* step) override {
    const G4StepPoint& end = *step->GetPostStepPoint();
    const G4Track& track = *step->GetTrack();
    if (track.GetDefinition() != G4OpticalPhoton::Definition()) return;
    if (end.GetStepStatus() != fGeomBoundary || track.GetTrackStatus() == fAlive) return;
    const auto* boundary = track.GetDefinition()->GetProcessManager()->GetProcess("OpBoundary");
    if (static_cast<const G4OpBoundaryProcess*>(boundary)->GetStatus() != Detection) return;
    std::vector<Offload::Level> levels;
    const G4VTouchable& place = *end.GetTouchable();
    for (int depth = 0; depth <= place.GetHistoryDepth(); ++depth) {
      levels.push_back({place.GetVolume(depth), place.GetCopyNumber(depth)});
    }
    hits += line_of({&levels, 0, track.GetParentID(), end.GetGlobalTime(), track.GetKineticEnergy(),
                     end.GetPosition(), track.GetMomentumDirection()});
  }
};

struct Primaries : G4VUserPrimaryGeneratorAction {
  G4GeneralParticleSource source;

  void GeneratePrimaries(G4Event* event) override { source.GeneratePrimaryVertex(event); }
};

struct Actions : G4VUserActionInitialization {
  Shared& shared;

  explicit Actions(Shared& all) : shared(all) {}

  void Build() const override {
    auto* events = new Events(shared);
    SetUserAction(new Primaries);
    SetUserAction(new Runs(shared));
    SetUserAction(events);
    SetUserAction(new Steps(events->own_hits));
  }
};

/// Its commands change the material "medium".
struct World : G4VUserDetectorConstruction {
  G4GDMLParser parser;
  G4GenericMessenger commands{this, "/medium/"};

  World() {
    parser.Read("scene.gdml", false);
    commands.DeclareMethod("birks", &World::set_birks).SetToBeBroadcasted(false);
    commands.DeclareMethod("absorption", &World::set_absorption).SetToBeBroadcasted(false);
  }

  void set_birks(double constant) {
    G4Material::GetMaterial("medium")->GetIonisation()->SetBirksConstant(constant);
  }
  void set_absorption(double length) {
    G4Material::GetMaterial("medium")->GetMaterialPropertiesTable()->AddProperty(
        "ABSLENGTH", std::vector{CLHEP::eV, 5 * CLHEP::eV}, std::vector{length, length});
  }

  G4VPhysicalVolume* Construct() override { return parser.GetWorldVolume(); }
};

}  // namespace

int main(int argc, char** argv) {
  Shared shared;
  shared.words = {argv + 1, argv + argc};
  Offload::Options options;
  if (shared.has("config")) options.config = "offload.json";
  if (shared.has("save")) options.save_to = "saved";
  options.same_detector = shared.has("same");
  options.skip_events = shared.has("skip");
  if (!shared.has("geant4")) shared.offload.emplace(options);

  const std::unique_ptr<G4RunManager> manager(G4RunManagerFactory::CreateRunManager());
  auto* physics = new G4VModularPhysicsList;
  physics->RegisterPhysics(new G4EmStandardPhysics(0));
  physics->RegisterPhysics(new G4DecayPhysics(0));
  if (shared.has("early")) physics->RegisterPhysics(shared.offload->physics());
  physics->RegisterPhysics(new G4OpticalPhysics);
  if (shared.offload && !shared.has("early")) physics->RegisterPhysics(shared.offload->physics());
  manager->SetUserInitialization(new World);
  manager->SetUserInitialization(physics);
  manager->SetUserInitialization(new Actions(shared));
  return G4UImanager::GetUIpointer()->ApplyCommand("/control/execute run.mac") == 0 ? 0 : 1;
}
