#include "drivers/geant4/compare/versions.hpp"

#include <fmt/format.h>

namespace aktis::compare {
namespace {

/// From the sources of G4OpBoundaryProcess, G4OpWLS and G4OpWLS2.
struct PhysicsChange {
  int version;         ///< the first version with the new behaviour
  const char* before;  ///< what earlier versions do
};

constexpr PhysicsChange physics_changes[] = {
    {1122,
     "Between dielectrics with a TRANSMITTANCE above 0, it takes that also as the chance of "
     "refraction, in place of Fresnel's."},
    {1140,
     "A wavelength shifter tries 100 times for an energy below the absorbed one, and then emits "
     "nothing; so it gives less light where only a few percent of its spectrum lie below that."},
    {1140,
     "Light in the gap of a back-painted surface returns to the paint any number of times, not at "
     "most 100."}};

}  // namespace

Warnings version_differences(int version) {
  const std::string name = fmt::format("Geant4 {}.{}", version / 100, version / 10 % 10);
  Warnings differences;
  if (version >= 1150) {
    differences.push_back(
        {"geant4-version", "",
         name + " is newer than 11.4, which Aktis follows. Its optical physics may differ."});
  }
  for (const PhysicsChange& change : physics_changes) {
    if (version >= change.version) continue;
    differences.push_back({"geant4-version", "",
                           fmt::format("{}.{} differs from 11.4, which Aktis follows. {}", name,
                                       version % 10, change.before)});
  }
  return differences;
}

}  // namespace aktis::compare
