// Where the optical physics of other versions of Geant4 differs from that of 11.4, which Aktis has.
#pragma once

#include <fmt/format.h>

#include "core/base/diagnostics.hpp"

namespace aktis::compare {

/// `version` is as G4VERSION_NUMBER: 1122 for 11.2.2.
inline Warnings version_differences(int version) {
  // The first version with the new behaviour, and what earlier ones do. From the sources of
  // G4OpBoundaryProcess, G4OpWLS and G4OpWLS2.
  constexpr std::pair<int, const char*> changes[] = {
      {1122,
       "Between dielectrics with a TRANSMITTANCE above 0, it takes that also as the chance of "
       "refraction, in place of Fresnel's."},
      {1140,
       "A wavelength shifter tries 100 times for an energy below the absorbed one, and then emits "
       "nothing; so it gives less light where only a few percent of its spectrum lie below that."},
      {1140,
       "Light in the gap of a back-painted surface returns to the paint any number of times, not "
       "at most 100."}};
  const std::string name = fmt::format("Geant4 {}.{}", version / 100, version / 10 % 10);
  if (version >= 1150) {
    return {{"geant4-version", "",
             name + " is newer than 11.4, which Aktis follows. Its optical physics may differ."}};
  }
  Warnings differences;
  for (const auto& [first_version, before] : changes) {
    if (version >= first_version) continue;
    differences.push_back({"geant4-version", "",
                           fmt::format("{}.{} differs from 11.4, which Aktis follows. {}", name,
                                       version % 10, before)});
  }
  return differences;
}

}  // namespace aktis::compare
