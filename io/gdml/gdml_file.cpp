#include "io/gdml/gdml_file.hpp"

#include <G4AssemblyStore.hh>
#include <G4GDMLReadStructure.hh>
#include <G4GeometryManager.hh>
#include <G4LogicalBorderSurface.hh>
#include <G4LogicalSkinSurface.hh>
#include <G4LogicalVolume.hh>
#include <G4LogicalVolumeStore.hh>
#include <G4Material.hh>
#include <G4PhysicalVolumeStore.hh>
#include <G4ReflectionFactory.hh>
#include <G4SolidStore.hh>
#include <G4SurfaceProperty.hh>
#include <boost/io/ios_state.hpp>
#include <exception>
#include <iostream>
#include <mutex>
#include <sstream>

#include "io/config/geometry/importer.hpp"
#include "io/gdml/geant4_messages.hpp"
#include "io/gdml/xml/preprocessed_gdml.hpp"
#include "io/text/strings.hpp"

namespace aktis {
namespace {

/// Geant4 cannot safely delete a material, an element or an isotope. When a file is closed, their
/// names get this prefix instead, so that the next file does not find them.
constexpr std::string_view retired_prefix = "(closed file) ";

template <class Table>
void retire(const Table& table, std::size_t first) {
  for (std::size_t i = first; i < table.size(); ++i) {
    if (table[i] != nullptr && !text::starts_with(table[i]->GetName(), retired_prefix)) {
      table[i]->SetName(std::string(retired_prefix) + table[i]->GetName());
    }
  }
}

/// Takes the prefix off the NIST materials that the open file shares with an earlier one, and
/// returns them. Geant4 builds each only once, and then hands it out under whatever name it has.
std::vector<G4Material*> revive_materials() {
  std::vector<G4Material*> revived;
  for (const G4LogicalVolume* volume : *G4LogicalVolumeStore::GetInstance()) {
    G4Material* material = volume->GetMaterial();
    if (material == nullptr || !text::starts_with(material->GetName(), retired_prefix)) continue;
    material->SetName(material->GetName().substr(retired_prefix.size()));
    revived.push_back(material);
  }
  return revived;
}

/// The parser reports the tags that it skips only in its log.
void warn_of_skipped_tags(const std::string& log, gdml::WarningGroups& warning_groups) {
  text::Lines lines(log);
  for (std::string_view line; lines.next(line);) {
    const std::size_t open = line.find('\'');
    if (!text::contains(line, "GDML tag") || open == std::string_view::npos) continue;
    const std::string tag(line.substr(open + 1, line.rfind('\'') - open - 1));
    warning_groups.add({"gdml-tag-skipped", "Geant4 skips these tags in a volume or an assembly"},
                       "<" + tag + ">");
  }
}

G4VPhysicalVolume* parse_gdml(G4GDMLReadStructure& reader, const std::string& copy,
                              const std::filesystem::path& file,
                              gdml::WarningGroups& warning_groups) {
  std::stringbuf log, evaluator;  // the latter says what is wrong with an expression
  const boost::io::ios_rdbuf_saver out(G4cout, &log), err(std::cerr, &evaluator);
  try {
    reader.Read(copy, false, false, false);
  } catch (const InputError& error) {
    const std::string detail(text::trimmed(evaluator.str()));
    if (detail.empty()) throw;
    throw InputError("", error.what() + ("; " + text::replaced(detail, "\n", " ")));
  } catch (const std::exception& error) {
    throw InputError(file.string(),
                     std::string("Geant4's parser failed on this file (") + error.what() + ")");
  }
  G4VPhysicalVolume* world = reader.GetWorldVolume("Default");
  reader.StripNames();
  warn_of_skipped_tags(log.str(), warning_groups);
  return world;
}

std::map<const G4LogicalVolume*, std::string> tags_of(const G4GDMLReadStructure& reader) {
  std::map<const G4LogicalVolume*, std::string> tags;
  for (const auto& [volume, list] : *reader.GetAuxMap()) {
    for (const G4GDMLAuxStructType& entry : list) {
      if (entry.type != "SensDet") continue;
      tags[volume] = entry.value;
      const G4LogicalVolume* image = G4ReflectionFactory::Instance()->GetReflectedLV(volume);
      if (image != nullptr) tags[image] = entry.value;
    }
  }
  return tags;
}

}  // namespace

GdmlFile::GdmlFile(const std::filesystem::path& file, Warnings& warnings)
    : first_material_(G4Material::GetNumberOfMaterials()),
      first_element_(G4Element::GetNumberOfElements()),
      first_isotope_(G4Isotope::GetNumberOfIsotopes()) {
  if (!G4LogicalVolumeStore::GetInstance()->empty()) {
    throw std::runtime_error("a GDML file cannot be read while Geant4 holds another geometry");
  }
  options_.where = file.string();
  const Geant4Messages messages(options_.where);
  gdml::XercesSession xerces;
  gdml::WarningGroups warning_groups;
  const std::string copy = gdml::preprocess_gdml(file, xerces, inputs_, warning_groups);

  G4GDMLReadStructure reader;
  world_ = parse_gdml(reader, copy, file, warning_groups);
  if (world_ == nullptr) {
    throw InputError(options_.where,
                     R"(it needs one <setup>, or one named "Default" among several)");
  }
  revived_ = revive_materials();
  options_.sensor_tags = tags_of(reader);
  // Geant4 reads "coated" as x_ray, and preprocess_gdml has left no other x_ray surface.
  for (G4SurfaceProperty* surface : *G4SurfaceProperty::GetSurfacePropertyTable()) {
    if (surface->GetType() == x_ray) surface->SetType(coated);
  }
  warning_groups.report(options_.where, messages.warnings(), warnings);
}

GdmlFile::~GdmlFile() {
  // A fault leaves half-made objects, whose destructors can crash before it is reported.
  if (std::uncaught_exceptions() > 0) return;
  const Geant4Messages silence("");
  G4GeometryManager* manager = G4GeometryManager::GetInstance();
  if (manager->IsGeometryClosed()) manager->OpenGeometry();
  G4LogicalSkinSurface::CleanSurfaceTable();
  G4LogicalBorderSurface::CleanSurfaceTable();
  G4SurfaceProperty::CleanSurfacePropertyTable();
  G4ReflectionFactory::Instance()->Clean();
  G4AssemblyStore::Clean();
  G4PhysicalVolumeStore::Clean();
  G4LogicalVolumeStore::Clean();
  G4SolidStore::Clean();
  retire(*G4Material::GetMaterialTable(), first_material_);
  retire(*G4Element::GetElementTable(), first_element_);
  retire(*G4Isotope::GetIsotopeTable(), first_isotope_);
  retire(revived_, 0);
}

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
