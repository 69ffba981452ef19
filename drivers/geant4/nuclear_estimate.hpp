// The particle gun has no hadronic physics but muon capture. This estimates what that leaves out.
#pragma once

#include <G4Material.hh>
#include <G4Step.hh>
#include <G4VProcess.hh>
#include <algorithm>
#include <cmath>

namespace aktis::geant4 {

/// Nuclear interactions per mm, from the geometric cross section of two overlapping spheres,
/// pi r0^2 (A^(1/3) + B^(1/3) - overlap)^2: 0.4 barn for a proton on oxygen, and 2.1 on lead.
inline double nuclear_interactions_per_length(const G4Material& material, int projectile_nucleons) {
  constexpr double r0 = 1.35 * CLHEP::fermi, overlap = 0.83;
  double sum = 0;
  for (std::size_t i = 0; i < material.GetNumberOfElements(); ++i) {
    const double target_nucleons = (*material.GetElementVector())[i]->GetN();
    const double radius =
        r0 * (std::cbrt(target_nucleons) + std::cbrt(projectile_nucleons) - overlap);
    sum += material.GetVecNbOfAtomsPerVolume()[i] * CLHEP::pi * radius * radius;
  }
  return sum;
}

/// Adds up, over the hadrons and ions that Geant4 tracks, the probability that each would have had
/// a nuclear interaction on its path.
///
/// In flight it takes the geometric cross section and ignores the Coulomb barrier, which
/// overestimates the probability for slow particles. A negative hadron that comes to rest counts in
/// full, since a nucleus would capture it.
class NuclearEstimate {
 public:
  /// The steps of one track must come one after another.
  void add(const G4Step& step) {
    const G4ParticleDefinition& particle = *step.GetTrack()->GetDefinition();
    const int nucleons = std::abs(particle.GetBaryonNumber());
    if (nucleons == 0 && particle.GetParticleType() != "meson") return;
    if (step.GetTrack()->GetCurrentStepNumber() == 1) survival_ = 1;
    const G4StepPoint& end = *step.GetPostStepPoint();
    // A decay in flight also leaves no kinetic energy in the track.
    const bool decays_in_flight = end.GetStepStatus() == fPostStepDoItProc &&
                                  end.GetProcessDefinedStep()->GetProcessType() == fDecay;
    const bool captured =
        particle.GetPDGCharge() < 0 && end.GetKineticEnergy() == 0 && !decays_in_flight;
    const double depth =
        step.GetStepLength() * nuclear_interactions_per_length(
                                   *step.GetPreStepPoint()->GetMaterial(), std::max(nucleons, 1));
    const double probability = captured ? survival_ : -survival_ * std::expm1(-depth);
    interactions_ += probability;
    survival_ -= probability;
  }

  /// The expected number of tracks with a nuclear interaction.
  double interactions() const { return interactions_; }

 private:
  double interactions_ = 0;
  double survival_ = 1;  ///< the probability that the current track has had none so far
};

}  // namespace aktis::geant4
