#include "io/config/geometry/importer.hpp"

namespace aktis {

Import import_gdml(const ImportRequest& request, Warnings& /*warnings*/) {
  throw InputError(request.gdml->string(),
                   "this build of Aktis cannot read GDML: configure it with "
                   "-DAKTIS_ENABLE_GEANT4=ON, or run `aktis convert` with a build that has it, and "
                   "name the result under \"converted\"");
}

}  // namespace aktis
