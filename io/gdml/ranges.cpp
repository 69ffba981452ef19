// The ranges by which Geant4 quenches the deposits of neutral particles.
#include <G4Material.hh>
#include <G4NistManager.hh>
#include <G4PhysicalConstants.hh>
#include <G4hICRU49p.hh>
#include <algorithm>
#include <cmath>

#include "io/gdml/optics.hpp"

namespace aktis::gdml {
namespace {

/// The energy grid has five points in each decade.
constexpr double mantissas[] = {1, 1.6, 2.5, 4, 6.3};
constexpr int first_decade = -5, end_decade = 3;  // of MeV

/// Stopping powers in MeV/mm by ionisation, and the ranges that follow from them.
class StoppingPower {
 public:
  explicit StoppingPower(const G4Material& material)
      : material_(material),
        excitation_(material.GetIonisation()->GetMeanExcitationEnergy()),
        factor_(CLHEP::twopi_mc2_rcl2 * material.GetElectronDensity()) {}

  /// Berger and Seltzer's formula, with Geant4's continuation below its validity.
  double of_electron(double energy) const {
    const double least = 0.25 * CLHEP::keV * std::sqrt(material_.GetIonisation()->GetZeffective());
    if (energy < least) {
      const double x = energy / least;
      return of_electron(least) * (x > 0.25 ? 1 / std::sqrt(x) : 1.4 * std::sqrt(x) / (0.1 + x));
    }
    const double tau = energy / CLHEP::electron_mass_c2;
    const double gamma_square = (tau + 1) * (tau + 1), beta_square = 1 - 1 / gamma_square;
    const double bracket =
        std::log((tau + 2) / 2) + 2 * std::log(energy / excitation_) + 1 - beta_square +
        (tau * tau / 8 - (2 * tau + 1) * std::log(2.0)) / gamma_square - density_effect(tau);
    return factor_ * bracket / beta_square;
  }

  /// ICRU 49's fits up to 2 MeV, and above that Bethe's formula, scaled to join them.
  double of_proton(double energy) const {
    constexpr double joint = 2 * CLHEP::MeV;
    if (energy > joint) {
      return bethe(energy) * (1 + (of_proton(joint) / bethe(joint) - 1) * joint / energy);
    }
    double sum = 0;
    for (std::size_t i = 0; i < material_.GetNumberOfElements(); ++i) {
      sum += material_.GetVecNbOfAtomsPerVolume()[i] *
             fits_.ElectronicStoppingPower((*material_.GetElementVector())[i]->GetZ(), energy);
    }
    return sum * 1e-15 * CLHEP::eV * CLHEP::cm2;
  }

  /// The range at each of the ascending energies. Below 100 eV, the stopping power is taken to be
  /// proportional to the speed.
  std::vector<double> ranges(double (StoppingPower::*power)(double) const,
                             const std::vector<double>& energies) const {
    double reached = 100 * CLHEP::eV;
    double range = 2 * reached / (this->*power)(reached);
    std::vector<double> result;
    for (const double energy : energies) {
      while (reached < energy) {
        const double next = std::min(1.05 * reached, energy);
        range += (next - reached) / (this->*power)((reached + next) / 2);
        reached = next;
      }
      result.push_back(range * std::sqrt(energy / reached));
    }
    return result;
  }

 private:
  /// `tau` is the kinetic energy over the mass.
  double density_effect(double tau) const {
    return material_.GetIonisation()->DensityCorrection(std::log10(tau * (tau + 2)) / 2);
  }

  double bethe(double energy) const {
    constexpr double masses = CLHEP::electron_mass_c2 / CLHEP::proton_mass_c2;
    const double tau = energy / CLHEP::proton_mass_c2, gamma = tau + 1;
    const double beta_square = 1 - 1 / (gamma * gamma);
    const double scale = 2 * CLHEP::electron_mass_c2 * tau * (tau + 2);
    const double largest_transfer = scale / (1 + 2 * gamma * masses + masses * masses);
    return factor_ / beta_square *
           (std::log(scale * largest_transfer / (excitation_ * excitation_)) - 2 * beta_square -
            density_effect(tau));
  }

  const G4Material& material_;
  G4hICRU49p fits_;
  double excitation_, factor_;
};

/// Rounds to four digits, which keeps a converted file short. NaN becomes an infinite range.
double rounded_range(double range) {
  if (!(range > 1e-30 && range < 1e30)) return 1e30;
  const double scale = std::pow(10.0, 3 - std::floor(std::log10(range)));
  return std::round(range * scale) / scale;
}

}  // namespace

ParticleRanges ranges_in(const G4Material& material) {
  // A recoil's range is that of a proton of a scaled energy, over the mean square of the nuclei's
  // charges. Geant4's scale is the proton's mass in MeV over the nuclei's in atomic units.
  double scale = 0, charge_square = 0;
  for (std::size_t i = 0; i < material.GetNumberOfElements(); ++i) {
    const int z = (*material.GetElementVector())[i]->GetZasInt();
    const double share =
        material.GetVecNbOfAtomsPerVolume()[i] / material.GetTotNbOfAtomsPerVolume();
    const double mass = std::max(G4NistManager::Instance()->GetAtomicMassAmu(z), 1.0);
    scale += share * CLHEP::proton_mass_c2 / mass;
    charge_square += share * z * z;
  }
  ParticleRanges result;
  std::vector<double> scaled;
  for (int decade = first_decade; decade < end_decade; ++decade) {
    for (const double mantissa : mantissas) {
      result.energy.push_back(rounded_range(mantissa * std::pow(10.0, decade)));
      scaled.push_back(scale * result.energy.back());
    }
  }
  const StoppingPower stopping(material);
  result.electron = stopping.ranges(&StoppingPower::of_electron, result.energy);
  result.recoil = stopping.ranges(&StoppingPower::of_proton, scaled);
  for (double& range : result.electron) range = rounded_range(range);
  for (double& range : result.recoil) range = rounded_range(range / charge_square);
  return result;
}

}  // namespace aktis::gdml
