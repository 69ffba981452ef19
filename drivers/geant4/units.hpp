// Conversions between Geant4's quantities and Aktis's. Both use mm, ns and MeV.
#pragma once

#include <CLHEP/Units/SystemOfUnits.h>

#include <G4ThreeVector.hh>

#include "core/math/vec.hpp"
#include "core/model/curve.hpp"

namespace aktis::geant4 {

inline Vec3d from_geant4(const G4ThreeVector& v) { return {v.x(), v.y(), v.z()}; }

template <class T>
G4ThreeVector to_geant4(const Vec3<T>& v) {
  return {v.x, v.y, v.z};
}

inline double wavelength_of(double energy) { return hc * CLHEP::eV / energy; }
inline double energy_of(double wavelength) { return hc * CLHEP::eV / wavelength; }

}  // namespace aktis::geant4
