#include "io/gdml/import.hpp"

#include <mutex>

#include "io/gdml/gdml_file.hpp"

namespace aktis {

Import import_gdml(const ImportRequest& request, Warnings& warnings) {
  static std::mutex geant4;  // its stores are global
  const std::scoped_lock lock(geant4);
  const GdmlFile file(*request.gdml, warnings);
  ConvertOptions options = file.options();
  options.segments = request.segments;
  options.own_materials = request.materials;
  options.own_surfaces = request.surfaces;
  return {convert_volumes(file.world(), options, warnings).detector, file.inputs()};
}

}  // namespace aktis
