#include "drivers/geant4/compare/reference.hpp"

#include <G4Event.hh>
#include <G4LogicalVolume.hh>
#include <G4OpBoundaryProcess.hh>
#include <G4PhysicalVolumeStore.hh>
#include <G4Step.hh>
#include <G4VSolid.hh>
#include <algorithm>
#include <unordered_map>

#include "core/base/format.hpp"
#include "drivers/geant4/units.hpp"

namespace aktis::compare {
namespace {

constexpr std::size_t photons_per_event = 256;

/// Geant4's stack is last in, first out, so a primary's descendants follow it without a break.
class ReferenceActions : public geant4::UserActions {
 public:
  ReferenceActions(const geant4::RunManager& run_manager, const std::vector<PhotonState>& photons,
                   std::uint32_t max_steps, FateCounts& counts)
      : world_(*run_manager.world().GetLogicalVolume()->GetSolid()),
        boundary_(*run_manager.photon_processes().boundary),
        photons_(photons),
        max_steps_(max_steps),
        counts_(counts),
        primary_(counts.photons) {}

  /// The CPU time since the first event began. Before that event, Geant4 voxelises the geometry.
  double seconds() const { return thread_seconds() - began_; }

  void start(G4Event& event) override {
    if (next_ == 0) began_ = thread_seconds();
    steps_of_parent_.clear();
    const std::size_t end = std::min(photons_.size(), next_ + photons_per_event);
    while (next_ < end) {
      const PhotonState& photon = photons_[next_++];
      if (world_.Inside(geant4::to_geant4(photon.position)) == kOutside) {
        ++primary_;
        count(Process::escaped);
      } else {
        event.AddPrimaryVertex(vertex(photon));
      }
    }
  }

  void observe(const G4Step& step, bool stuck) override {
    G4Track& track = *step.GetTrack();
    if (track.GetCurrentStepNumber() == 1) {
      primary_ += track.GetParentID() == 0 ? 1 : 0;
      steps_ = track.GetParentID() == 0 ? 0 : steps_of_parent_.at(track.GetParentID());
    }
    if (boundary_.GetStatus() != StepTooSmall) ++steps_;
    if (stuck) {
      count(Process::lost);
    } else if (track.GetTrackStatus() != fAlive) {
      finish(step);
    } else if (steps_ >= max_steps_) {
      track.SetTrackStatus(fStopAndKill);
      count(Process::step_limit);
    }
  }

 private:
  static G4PrimaryVertex* vertex(const PhotonState& photon) {
    const G4ThreeVector direction = geant4::to_geant4(photon.direction).unit();
    auto* particle = new G4PrimaryParticle(G4OpticalPhoton::Definition());
    particle->SetMomentumDirection(direction);
    particle->SetKineticEnergy(geant4::energy_of(photon.wavelength));
    particle->SetPolarization(geant4::to_geant4(photon.polarization).perpPart(direction).unit());
    auto* vertex = new G4PrimaryVertex(geant4::to_geant4(photon.position), photon.time);
    vertex->SetPrimary(particle);
    return vertex;
  }

  void count(Process fate) { counts_.fates[static_cast<int>(fate)].add(primary_); }

  void finish(const G4Step& step) {
    const G4StepPoint& end = *step.GetPostStepPoint();
    if (end.GetStepStatus() == fWorldBoundary) return count(Process::escaped);
    if (end.GetStepStatus() == fPostStepDoItProc) return absorb(step);
    const G4OpBoundaryProcessStatus status = boundary_.GetStatus();
    if (status == Detection) return detect(step);
    // A back-painted surface without properties ends a photon and sets no status.
    const bool absorbed = status == Absorption || status == NoRINDEX || status == Undefined;
    count(absorbed ? Process::surface_absorbed : Process::lost);
  }

  /// As in Aktis, the first photon that a shifter emits counts as the absorbed photon going on.
  void absorb(const G4Step& step) {
    const std::size_t emitted = step.GetNumberOfSecondariesInCurrentStep();
    if (emitted == 0) return count(Process::bulk_absorbed);
    counts_.secondaries.add(primary_, emitted - 1);
    if (steps_ < max_steps_) {
      steps_of_parent_[step.GetTrack()->GetTrackID()] = steps_;
      return;
    }
    step.GetTrack()->SetTrackStatus(fKillTrackAndSecondaries);
    counts_.fates[static_cast<int>(Process::step_limit)].add(primary_, emitted);
  }

  void detect(const G4Step& step) {
    const G4StepPoint& start = *step.GetPreStepPoint();
    const G4StepPoint& end = *step.GetPostStepPoint();
    count(Process::detected);
    counts_.detected_by_volume[end.GetPhysicalVolume()->GetName()].add(primary_);
    counts_.sample.add({end.GetGlobalTime(),
                        static_cast<float>(geant4::wavelength_of(start.GetKineticEnergy())),
                        cast<float>(geant4::from_geant4(end.GetPosition())),
                        cast<float>(geant4::from_geant4(end.GetMomentumDirection()))});
  }

  const G4VSolid& world_;
  const G4OpBoundaryProcess& boundary_;
  const std::vector<PhotonState>& photons_;
  std::uint32_t max_steps_;
  FateCounts& counts_;
  std::size_t next_ = 0;
  double began_ = thread_seconds();
  std::uint64_t primary_;
  std::uint32_t steps_ = 0;
  std::unordered_map<int, std::uint32_t> steps_of_parent_;
};

void warn_of_replicas(Warnings& warnings) {
  for (const G4VPhysicalVolume* volume : *G4PhysicalVolumeStore::GetInstance()) {
    if (volume->VolumeType() != kReplica) continue;
    const std::string message =
        quote(volume->GetName()) +
        " is a replica. Geant4 lets through some of the light that a replica's faces reflect, so "
        "the programs may differ; to rule that out, compare with its copies placed one by one.";
    return add_once(warnings, {"compare-replica", "", message});
  }
}

}  // namespace

void track_in_geant4(geant4::RunManager& run_manager, const std::vector<PhotonState>& photons,
                     std::uint32_t max_steps, FateCounts& counts, Warnings& warnings) {
  warn_of_replicas(warnings);
  ReferenceActions actions(run_manager, photons, max_steps, counts);
  const auto events = (photons.size() + photons_per_event - 1) / photons_per_event;
  run_manager.run(static_cast<std::uint32_t>(events), actions, warnings);
  counts.seconds += actions.seconds();
  counts.photons += photons.size();
}

}  // namespace aktis::compare
