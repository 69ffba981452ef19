#include "drivers/app/compare.hpp"

namespace aktis::app {

compare::Report compare_with_geant4(const CompareRequest& /*request*/, Warnings& /*warnings*/) {
  throw InputError("compare", "this build has no Geant4; configure with -DAKTIS_ENABLE_GEANT4=ON");
}

}  // namespace aktis::app
