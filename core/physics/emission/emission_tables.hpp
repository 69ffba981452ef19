// Flattens the materials' Cherenkov and scintillation properties into the arrays that kernels read.
#pragma once

#include "core/physics/emission/cherenkov.hpp"
#include "core/physics/emission/scintillation.hpp"
#include "core/physics/optics_tables.hpp"

namespace aktis {

class CherenkovTables {
 public:
  explicit CherenkovTables(const std::vector<Material>& materials);

  /// `place` takes each array and returns a pointer to where kernels will find it.
  template <class Place>
  CherenkovView view(Place&& place) const {
    return {place("radiators", radiators_), place("Cherenkov bins", bins_),
            place("Cherenkov sums", sums_)};
  }

 private:
  Radiator add_radiator(const Curve& index);

  std::vector<Radiator> radiators_;
  std::vector<CherenkovBin> bins_;
  std::vector<CherenkovSums> sums_;
};

class ScintillationTables {
 public:
  /// Adds the materials' spectra to `spectra`.
  ScintillationTables(const std::vector<Material>& materials, OpticsTables& spectra);

  template <class Place>
  ScintillationView view(Place&& place) const {
    return {place("scintillators", scintillators_), place("light by energy", points_),
            place("decay components", components_)};
  }

 private:
  Scintillator add(const Scintillation& given, const ParticleYield* own,
                   const std::vector<SpectrumRef>& spectra);

  std::vector<Scintillator> scintillators_;
  std::vector<YieldPoint> points_;
  std::vector<DecayComponent> components_;
};

}  // namespace aktis
