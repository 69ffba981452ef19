#include "drivers/cli/geant4_commands.hpp"

#include "drivers/cli/setup.hpp"

namespace aktis::cli {

#ifndef AKTIS_ENABLE_GEANT4
ExitStatus compare_with_geant4(const Arguments& /*arguments*/) {
  throw InputError("compare", "this build has no Geant4; configure with -DAKTIS_ENABLE_GEANT4=ON");
}
#endif

std::vector<Command> geant4_commands() {
  const Option photons{
      "geant4-photons", "N",
      "the most photons that Geant4 follows; default: " + std::to_string(default_geant4_photons)};
  return {{"compare",
           "run a GDML config in Geant4 and in Aktis, side by side",
           {photons, backend_option(), device_option()},
           compare_with_geant4},
          {"steps",
           "fire a config's particle guns, and save their steps for a build without Geant4",
           {{"output,o", "FILE", "the HDF5 file to write, or a table if it ends in .csv"}},
           save_steps}};
}

}  // namespace aktis::cli
