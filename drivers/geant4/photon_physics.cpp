#include "drivers/geant4/photon_physics.hpp"

#include <G4Electron.hh>
#include <G4Gamma.hh>
#include <G4GeometryTolerance.hh>
#include <G4LogicalBorderSurface.hh>
#include <G4OpAbsorption.hh>
#include <G4OpBoundaryProcess.hh>
#include <G4OpMieHG.hh>
#include <G4OpRayleigh.hh>
#include <G4OpWLS.hh>
#include <G4OpWLS2.hh>
#include <G4Positron.hh>
#include <G4ProcessManager.hh>
#include <G4Proton.hh>
#include <G4VPhysicsConstructor.hh>
#include <G4Version.hh>
#include <cmath>

namespace aktis::geant4 {
namespace {

const G4MaterialPropertyVector* property(const G4Material& material, G4int index) {
  const G4MaterialPropertiesTable* table = material.GetMaterialPropertiesTable();
  return table != nullptr ? table->GetProperty(index) : nullptr;
}

class RepairedBoundary : public G4OpBoundaryProcess {
 public:
  explicit RepairedBoundary(PhotonProcesses& shared) : shared_(shared) {}

  /// Geant4's library does not export this method, and there are no sensitive detectors here.
  void SetInvokeSD(G4bool /*invoke*/) override {}

  G4VParticleChange* PostStepDoIt(const G4Track& track, const G4Step& step) override {
    const G4StepPoint& end = *step.GetPostStepPoint();
    const bool at_face = end.GetStepStatus() == fGeomBoundary;
    const bool was_reflected = GetStatus() >= FresnelReflection && GetStatus() <= BackScattering;
    // Light that is truly reflected takes a step of no length, back into its volume.
    const bool passed_through =
        was_reflected && track.GetCurrentStepNumber() > 1 && step.GetStepLength() > no_length_;
    if (at_face) apply_sensor(step.GetPreStepPoint()->GetPhysicalVolume(), end.GetPhysicalVolume());
    G4VParticleChange* change = G4OpBoundaryProcess::PostStepDoIt(track, step);
    if (passed_through) repair_time(step);
    if (at_face && change->GetTrackStatus() == fAlive) {
      repair_speed(*end.GetMaterial(), track.GetKineticEnergy());
      repair_polarization(track);
    }
    return change;
  }

 private:
  // NOLINTBEGIN(clang-analyzer-cplusplus.NewDeleteLeaks): Geant4 owns the border
  /// Puts a sensor's surface on the face that a photon is about to cross. It is a border surface,
  /// which has precedence over skins, and is made when a photon first needs it.
  void apply_sensor(G4VPhysicalVolume* from, G4VPhysicalVolume* to) {
    const auto sensor = shared_.sensors.find(to);
    if (sensor == shared_.sensors.end()) return;
    G4LogicalBorderSurface* border = G4LogicalBorderSurface::GetSurface(from, to);
    if (border == nullptr) border = new G4LogicalBorderSurface("sensor", from, to, nullptr);
    border->SetSurfaceProperty(sensor->second);
  }
  // NOLINTEND(clang-analyzer-cplusplus.NewDeleteLeaks)

  /// Corrects the time of the step after a rough face that the photon passed through, although its
  /// last microfacet reflected it.
  void repair_time(const G4Step& step) {
    const G4StepPoint& start = *step.GetPreStepPoint();
    const G4MaterialPropertyVector* speeds = property(*start.GetMaterial(), kGROUPVEL);
    const double speed = speeds ? speeds->Value(start.GetKineticEnergy()) : start.GetVelocity();
    if (speed == start.GetVelocity()) return;
    aParticleChange.ProposeGlobalTime(start.GetGlobalTime() + step.GetStepLength() / speed);
    if (GetStatus() != FresnelRefraction && GetStatus() != Transmission) {
      aParticleChange.ProposeVelocity(speed);
    }
    shared_.note_repair(
        "Geant4 leaves some photons their old speed behind a face, mostly a rough one. Here they "
        "were given that of the new medium.");
  }

  void repair_speed(const G4Material& beyond, double energy) {
    const G4OpBoundaryProcessStatus status = GetStatus();
    if (status != CoatedDielectricRefraction && status != CoatedDielectricFrustratedTransmission &&
        status != Dichroic) {
      return;
    }
    const G4MaterialPropertyVector* speed = property(beyond, kGROUPVEL);
    if (speed == nullptr || speed->Value(energy) == aParticleChange.GetVelocity()) return;
    aParticleChange.ProposeVelocity(speed->Value(energy));
    shared_.note_repair(
        "Geant4 leaves a photon its old speed behind a coated or dichroic surface. Here it was "
        "given that of the new medium.");
  }

  void repair_polarization(const G4Track& track) {
    const double square = aParticleChange.GetPolarization()->mag2();
    if (square > 0) return;
    const G4ThreeVector& direction = *aParticleChange.GetMomentumDirection();
    const G4ThreeVector facet = (direction - track.GetMomentumDirection()).unit();
    if (std::isnan(square)) {
      const G4ThreeVector& old = track.GetPolarization();
      aParticleChange.ProposePolarization(2 * old.dot(facet) * facet - old);
      shared_.note_repair(
          "Geant4 loses the polarisation (NaN) in a total reflection at a coated surface. Here it "
          "was mirrored.");
    } else {
      aParticleChange.ProposePolarization(facet.perpPart(direction).unit());
      shared_.note_repair(
          "Geant4 sets the polarisation to zero where it means p, at a rough metal with a complex "
          "index. Here it was set to p.");
    }
  }

  PhotonProcesses& shared_;
  double no_length_ = G4GeometryTolerance::GetInstance()->GetSurfaceTolerance();
};

template <class Process, G4int spectrum_index>
class RepairedShifter : public Process {
 public:
  explicit RepairedShifter(PhotonProcesses& shared) : shared_(shared) {}

  G4VParticleChange* PostStepDoIt(const G4Track& track, const G4Step& step) override {
    const G4MaterialPropertyVector* spectrum = property(*track.GetMaterial(), spectrum_index);
    constexpr bool aborts = G4VERSION_NUMBER >= 1140;
    if (!aborts || spectrum == nullptr || track.GetKineticEnergy() >= spectrum->GetMinEnergy()) {
      return Process::PostStepDoIt(track, step);
    }
    shared_.note_repair(
        "Geant4 aborts when a shifter absorbs a photon of less energy than it can emit. Here the "
        "photon was absorbed for good.");
    this->aParticleChange.Initialize(track);
    this->aParticleChange.ProposeTrackStatus(fStopAndKill);
    return &this->aParticleChange;
  }

 private:
  PhotonProcesses& shared_;
};

class PhotonPhysics : public G4VPhysicsConstructor {
 public:
  explicit PhotonPhysics(PhotonProcesses& shared)
      : G4VPhysicsConstructor("optical photons"), shared_(shared) {}

  void ConstructParticle() override {
    G4OpticalPhoton::Definition();
    G4Gamma::Definition();  // Geant4 needs these four for its table of cuts
    G4Electron::Definition();
    G4Positron::Definition();
    G4Proton::Definition();
  }

  void ConstructProcess() override {
    G4ProcessManager& manager = *G4OpticalPhoton::Definition()->GetProcessManager();
    auto* boundary = new RepairedBoundary(shared_);
    shared_.boundary = boundary;
    manager.AddDiscreteProcess(new G4OpAbsorption);
    manager.AddDiscreteProcess(new G4OpRayleigh);
    manager.AddDiscreteProcess(new G4OpMieHG);
    manager.AddDiscreteProcess(boundary);
    manager.AddDiscreteProcess(new RepairedShifter<G4OpWLS, kWLSCOMPONENT>(shared_));
    manager.AddDiscreteProcess(new RepairedShifter<G4OpWLS2, kWLSCOMPONENT2>(shared_));
  }

 private:
  PhotonProcesses& shared_;
};

}  // namespace

G4VPhysicsConstructor* make_photon_physics(PhotonProcesses& shared) {
  return new PhotonPhysics(shared);
}

}  // namespace aktis::geant4
