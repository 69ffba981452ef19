#include "drivers/geant4/compare/geant4_setup.hpp"

#include <fmt/format.h>

#include <G4LogicalBorderSurface.hh>
#include <G4LogicalSkinSurface.hh>
#include <G4Material.hh>
#include <G4OpticalParameters.hh>
#include <G4OpticalSurface.hh>
#include <G4Version.hh>

#include "core/base/format.hpp"
#include "drivers/geant4/compare/translation.hpp"
#include "drivers/geant4/compare/versions.hpp"
#include "drivers/geant4/import_volumes.hpp"
#include "io/config/geometry/imported.hpp"
#include "io/config/json/node.hpp"
#include "io/gdml/geant4_messages.hpp"
#include "io/gdml/optics.hpp"

namespace aktis::compare {
namespace {

/// The run manager's objects belong to this comparison, which may change them.
template <class T>
T* changeable(const T* object) {
  return const_cast<T*>(object);
}

Delay wls_delay(const std::string& file, const Config& config) {
  config::Document document(file, config.resolved);
  const auto delay = config::Node(document).at("geometry").find("wls_delay");
  return delay && delay->name() == "exponential" ? Delay::exponential : Delay::fixed;
}

[[noreturn]] void refuse_geometry(const std::string& file) {
  throw InputError(file + ": /geometry", "Geant4 can be compared only on a \"gdml\" geometry");
}

}  // namespace

Importer Geant4Setup::importer() {
  return [this](const ImportRequest& request, Warnings& warnings) {
    if (!request.gdml) refuse_geometry(file_);
    request_ = request;
    // A trial in a child process catches any fault that would crash this one.
    Warnings repeated;
    config::import_in_child(request, repeated);
    run_manager_ = &geant4::RunManager::open(request.gdml, warnings);
    const GdmlFile& file = run_manager_->file();
    Import import =
        geant4::import_volumes(file.world(), file.options(), request, original_, warnings);
    import.inputs = file.inputs();
    return import;
  };
}

void Geant4Setup::replace_materials(const Detector& detector, Delay delay,
                                    Warnings& warnings) const {
  for (std::size_t i = 0; i < original_.materials.size(); ++i) {
    const Material& material = detector.materials[i];
    G4Material& geant4_material = *changeable(original_.materials[i]);
    if (request_.materials.count(material.name) != 0) {
      const std::string where = file_ + ": /materials" + config::pointer_step(material.name);
      geant4_material.SetMaterialPropertiesTable(translate(material, delay, where));
    } else if (gdml::has_broken_velocity(geant4_material)) {
      set_group_velocity(*geant4_material.GetMaterialPropertiesTable(), material);
      warnings.push_back(
          {"geant4-fault-repaired", "",
           fmt::format(
               "Geant4 derives no speed of light from the RINDEX of {}, which has an energy "
               "twice. Here it was given Aktis's.",
               quote(material.name))});
    }
  }
}

// NOLINTBEGIN(clang-analyzer-cplusplus.NewDeleteLeaks): Geant4 owns skins and borders
/// Sets every skin and border anew, with the file's own surface wherever the config keeps that.
void Geant4Setup::replace_surfaces(const Detector& detector) {
  std::map<std::uint32_t, G4OpticalSurface*> translated;
  const auto optical = [&](std::uint32_t index) {
    const Surface& surface = detector.surfaces[index];
    if (index < original_.surfaces.size() && request_.surfaces.count(surface.name) == 0) {
      return dynamic_cast<G4OpticalSurface*>(changeable(original_.surfaces[index]));
    }
    G4OpticalSurface*& made = translated[index];
    const std::string where = file_ + ": /surfaces" + config::pointer_step(surface.name);
    return made != nullptr ? made : made = translate(surface, where);
  };
  const VolumeTree& tree = detector.tree.value();
  for (std::size_t i = 0; i < tree.logical.size(); ++i) {
    if (!tree.logical[i].skin) continue;
    G4LogicalVolume* volume = changeable(original_.logical[i]);
    G4LogicalSkinSurface* skin = G4LogicalSkinSurface::GetSurface(volume);
    if (skin == nullptr) skin = new G4LogicalSkinSurface("skin", volume, nullptr);
    skin->SetSurfaceProperty(optical(*tree.logical[i].skin));
  }
  for (const Border& wanted : tree.borders) {
    G4VPhysicalVolume* from = changeable(original_.physical[wanted.from]);
    G4VPhysicalVolume* to = changeable(original_.physical[wanted.to]);
    G4LogicalBorderSurface* border = G4LogicalBorderSurface::GetSurface(from, to);
    if (border == nullptr) border = new G4LogicalBorderSurface("border", from, to, nullptr);
    border->SetSurfaceProperty(optical(wanted.surface));
  }
  for (std::size_t i = 0; i < tree.physical.size(); ++i) {
    const PhysicalVolume& volume = tree.physical[i];
    if (volume.copies.empty()) continue;
    const auto sensor =
        volume.sensor ? volume.sensor : tree.logical[volume.copies[0].logical].sensor;
    if (sensor) run_manager_->photon_processes().sensors[original_.physical[i]] = optical(*sensor);
  }
}
// NOLINTEND(clang-analyzer-cplusplus.NewDeleteLeaks)

geant4::RunManager& Geant4Setup::prepare(const Config& config, Warnings& warnings) {
  if (run_manager_ == nullptr) refuse_geometry(file_);
  if (config.run.velocity != Velocity::group) {
    throw InputError(file_ + ": /run/velocity", "Geant4 moves photons at the group velocity only");
  }
  if (config.run.weighted) {
    throw InputError(file_ + ": /run/weighted", "Geant4 does not weight photons");
  }
  {
    const Geant4Messages messages(file_);
    const Delay delay = wls_delay(file_, config);
    const char* profile = delay == Delay::fixed ? "delta" : "exponential";
    G4OpticalParameters::Instance()->SetWLSTimeProfile(profile);
    G4OpticalParameters::Instance()->SetWLS2TimeProfile(profile);
    replace_materials(config.detector, delay, warnings);
    replace_surfaces(config.detector);
  }
  const Warnings differences = version_differences(G4VERSION_NUMBER);
  warnings.insert(warnings.end(), differences.begin(), differences.end());
  run_manager_->prepare(geant4::Physics::optical, warnings);
  return *run_manager_;
}

}  // namespace aktis::compare
