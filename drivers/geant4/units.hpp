// Conversions between Geant4's quantities and Aktis's. Both use mm, ns and MeV.
#pragma once

#include <CLHEP/Units/SystemOfUnits.h>

#include <G4Step.hh>
#include <G4ThreeVector.hh>
#include <algorithm>

#include "core/math/vec.hpp"
#include "core/model/curve.hpp"
#include "core/model/source.hpp"

namespace aktis::geant4 {

inline Vec3d from_geant4(const G4ThreeVector& v) { return {v.x(), v.y(), v.z()}; }

template <class T>
G4ThreeVector to_geant4(const Vec3<T>& v) {
  return {v.x, v.y, v.z};
}

inline double wavelength_of(double energy) { return hc * CLHEP::eV / energy; }
inline double energy_of(double wavelength) { return hc * CLHEP::eV / wavelength; }

/// Fills all but the event, the medium and the numbers of photons. As in Geant4's own processes,
/// the end time follows from the speeds, not from a decay that ends the step, and a neutral
/// particle's light comes from the step's end.
inline ParticleStep particle_step(const G4Step& step) {
  const G4StepPoint& start = *step.GetPreStepPoint();
  const G4StepPoint& end = *step.GetPostStepPoint();
  const G4ParticleDefinition& particle = *step.GetTrack()->GetDefinition();
  const bool neutral = particle.GetPDGCharge() == 0;
  const double speed = (start.GetVelocity() + end.GetVelocity()) / 2;
  ParticleStep row;
  row.end = from_geant4(end.GetPosition());
  row.end_time = start.GetGlobalTime() + (speed > 0 ? step.GetStepLength() / speed : 0);
  row.start = neutral ? row.end : from_geant4(start.GetPosition());
  row.start_time = neutral ? row.end_time : start.GetGlobalTime();
  row.length = neutral ? 0 : static_cast<float>(step.GetStepLength());
  row.start_beta = static_cast<float>(std::min(start.GetBeta(), 1.0));
  row.end_beta = static_cast<float>(std::min(end.GetBeta(), 1.0));
  row.charge = static_cast<float>(particle.GetPDGCharge());
  row.energy = static_cast<float>(std::max(step.GetTotalEnergyDeposit(), 0.0));
  row.kinetic_energy = static_cast<float>(start.GetKineticEnergy());
  row.track = step.GetTrack()->GetTrackID();
  row.particle = particle.GetPDGEncoding();
  return row;
}

}  // namespace aktis::geant4
