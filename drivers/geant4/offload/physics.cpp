#include "drivers/geant4/offload/physics.hpp"

#include <G4Cerenkov.hh>
#include <G4OpticalPhoton.hh>
#include <G4ProcessManager.hh>
#include <G4Scintillation.hh>
#include <G4VPhysicsConstructor.hh>
#include <G4VProcess.hh>
#include <typeinfo>

#include "drivers/geant4/units.hpp"

namespace aktis::offload {
namespace {

/// A process that changes nothing, and is never called unless a subclass forces that.
class PassiveProcess : public G4VProcess {
 public:
  PassiveProcess(const G4String& name, std::shared_ptr<LightSink> sink)
      : G4VProcess(name, fUserDefined), sink_(std::move(sink)) {}

  G4double AlongStepGetPhysicalInteractionLength(const G4Track&, G4double, G4double, G4double&,
                                                 G4GPILSelection*) override {
    return DBL_MAX;
  }
  G4VParticleChange* AlongStepDoIt(const G4Track& track, const G4Step&) override {
    return no_change(track);
  }
  G4double AtRestGetPhysicalInteractionLength(const G4Track&,
                                              G4ForceCondition* condition) override {
    *condition = Forced;
    return DBL_MAX;
  }
  G4VParticleChange* AtRestDoIt(const G4Track& track, const G4Step&) override {
    return no_change(track);
  }

 protected:
  G4ParticleChange* no_change(const G4Track& track) {
    aParticleChange.Initialize(track);
    return &aParticleChange;
  }

  std::shared_ptr<LightSink> sink_;
};

/// Kills each optical photon before its first step, and hands it to the sink.
class PhotonCapture : public PassiveProcess {
 public:
  explicit PhotonCapture(std::shared_ptr<LightSink> sink)
      : PassiveProcess("AktisPhoton", std::move(sink)) {}

  G4double PostStepGetPhysicalInteractionLength(const G4Track&, G4double,
                                                G4ForceCondition* condition) override {
    *condition = ExclusivelyForced;
    return 0;
  }

  G4VParticleChange* PostStepDoIt(const G4Track& track, const G4Step&) override {
    const G4ThreeVector& direction = track.GetMomentumDirection();
    const G4ThreeVector across = track.GetPolarization().perpPart(direction);
    sink_->light().photons.push_back(
        {geant4::from_geant4(track.GetPosition()), track.GetGlobalTime(),
         cast<float>(geant4::from_geant4(direction)),
         across.mag() > 1e-6 ? cast<float>(geant4::from_geant4(across.unit())) : Vec3f{},
         static_cast<float>(geant4::wavelength_of(track.GetKineticEnergy())), track.GetParentID()});
    G4ParticleChange* change = no_change(track);
    change->ProposeTrackStatus(fStopAndKill);
    change->ProposeSteppingControl(AvoidHitInvocation);
    return change;
  }
};

/// Hands the sink each step for which G4Cerenkov or G4Scintillation has drawn photons. It runs
/// after those two, either of which a particle may lack.
class StepCapture : public PassiveProcess {
 public:
  StepCapture(std::shared_ptr<LightSink> sink, G4Cerenkov* cherenkov,
              G4Scintillation* scintillation)
      : PassiveProcess("AktisStep", std::move(sink)),
        cherenkov_(cherenkov),
        scintillation_(scintillation) {}

  /// Stops the two from making photons. That is done here, since each run resets them from
  /// G4OpticalParameters, which can no longer be changed.
  void StartTracking(G4Track* track) override {
    PassiveProcess::StartTracking(track);
    if (cherenkov_ && cherenkov_->GetStackPhotons()) cherenkov_->SetStackPhotons(false);
    if (scintillation_ && scintillation_->GetStackPhotons()) scintillation_->SetStackPhotons(false);
  }

  G4double PostStepGetPhysicalInteractionLength(const G4Track&, G4double,
                                                G4ForceCondition* condition) override {
    *condition = StronglyForced;
    return DBL_MAX;
  }

  G4VParticleChange* PostStepDoIt(const G4Track& track, const G4Step& step) override {
    // G4Cerenkov does not clear its count for a particle that has lost its charge.
    take(step, track.GetDynamicParticle()->GetCharge() != 0 ? count(cherenkov_) : 0);
    return no_change(track);
  }

  G4VParticleChange* AtRestDoIt(const G4Track& track, const G4Step& step) override {
    take(step, 0);
    return no_change(track);
  }

 private:
  /// A process that is switched off keeps its last count.
  template <class Process>
  std::uint32_t count(Process* process) {
    if (process == nullptr || process->GetNumPhotons() <= 0) return 0;
    const bool active = GetProcessManager()->GetProcessActivation(process);
    return active ? static_cast<std::uint32_t>(process->GetNumPhotons()) : 0;
  }

  void take(const G4Step& step, std::uint32_t cherenkov_photons) {
    const std::uint32_t scintillation_photons = count(scintillation_);
    if (cherenkov_photons == 0 && scintillation_photons == 0) return;
    EventLight& light = sink_->light();
    ParticleStep& row = light.steps.emplace_back(geant4::particle_step(step));
    row.event = light.event;
    row.medium = sink_->medium(step.GetPreStepPoint()->GetMaterial());
    row.cherenkov_photons = cherenkov_photons;
    row.scintillation_photons = scintillation_photons;
  }

  G4Cerenkov* cherenkov_;
  G4Scintillation* scintillation_;
};

/// A subclass may make its light in another way, so it is left to make its photons itself.
template <class Process>
Process* find(const G4ProcessManager& manager) {
  const G4ProcessVector& processes = *manager.GetProcessList();
  for (G4int i = 0; i < static_cast<G4int>(processes.size()); ++i) {
    G4VProcess& process = *processes[i];
    if (typeid(process) == typeid(Process)) return static_cast<Process*>(&process);
  }
  return nullptr;
}

class OffloadPhysics : public G4VPhysicsConstructor {
 public:
  explicit OffloadPhysics(std::shared_ptr<LightSink> sink)
      : G4VPhysicsConstructor("AktisOffload"), sink_(std::move(sink)) {}

  void ConstructParticle() override { G4OpticalPhoton::Definition(); }

  void ConstructProcess() override {
    auto& particles = *GetParticleIterator();
    for (particles.reset(); particles();) {
      G4ProcessManager* manager = particles.value()->GetProcessManager();
      if (manager == nullptr || manager->GetParticleType() != particles.value()) continue;
      if (particles.value() == G4OpticalPhoton::Definition()) {
        manager->AddDiscreteProcess(new PhotonCapture(sink_), ordLast);
      } else {
        listen(*manager);
      }
    }
  }

 private:
  void listen(G4ProcessManager& manager) const {
    auto* cherenkov = find<G4Cerenkov>(manager);
    auto* scintillation = find<G4Scintillation>(manager);
    if (cherenkov == nullptr && scintillation == nullptr) return;
    // A process at rest where there was none would change how the particle stops.
    const bool at_rest = scintillation && manager.GetAtRestIndex(scintillation) >= 0;
    manager.AddProcess(new StepCapture(sink_, cherenkov, scintillation),
                       at_rest ? ordLast : ordInActive, ordInActive, ordLast);
  }

  std::shared_ptr<LightSink> sink_;
};

}  // namespace

G4VPhysicsConstructor* make_physics(std::shared_ptr<LightSink> sink) {
  return new OffloadPhysics(std::move(sink));
}

}  // namespace aktis::offload
