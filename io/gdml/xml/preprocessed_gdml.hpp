// A copy of a GDML file, in memory, that Geant4's parser reads safely and as it was meant.
#pragma once

#include "io/gdml/warning_groups.hpp"
#include "io/gdml/xml/document.hpp"

namespace aktis::gdml {

/// Returns the path by which Xerces opens the copy, and adds the original and the files that it
/// includes to `inputs`. Throws InputError.
///
/// Entities are expanded, included modules are preprocessed likewise, and optical surfaces are
/// rewritten so that Geant4 needs no data files for them. Only surfaces of the type "coated" will
/// be read as x_ray.
std::string preprocess_gdml(const std::filesystem::path& file, XercesSession& xerces,
                            std::vector<std::filesystem::path>& inputs,
                            WarningGroups& warning_groups);

}  // namespace aktis::gdml
