#include "drivers/geant4/offload/converted_detector.hpp"

#include <fmt/format.h>

#include <G4Material.hh>
#include <G4Navigator.hh>
#include <G4OpticalParameters.hh>
#include <G4TransportationManager.hh>
#include <algorithm>

#include "core/base/format.hpp"
#include "drivers/geant4/import_volumes.hpp"
#include "io/config/config.hpp"
#include "io/config/json/node.hpp"
#include "io/text/read_file.hpp"

namespace aktis::offload {
namespace {

const std::string application = "the application's geometry";

/// The config's text, with an empty "geometry" if it has none. Refuses what the application
/// decides.
std::string completed(const std::optional<std::string>& file) {
  config::Document document(file.value_or(application),
                            file ? read_text(*file, limits::config_bytes) : "{}");
  const config::Node root(document);
  root.forbid("sources", "the light comes from the application");
  const config::Node geometry = root.at("geometry", "{}");
  for (const char* key : {"gdml", "converted", "items"}) {
    geometry.forbid(key, "the geometry is the application's");
  }
  const config::Node run = root.at("run", "{}");
  run.forbid("events", "the events are the application's");
  return document.text();
}

/// Takes out of a material what the application has switched off.
void follow_switches(const G4OpticalParameters& parameters, Material& material) {
  if (!parameters.GetProcessActivation("OpAbsorption")) material.absorption_length.reset();
  if (!parameters.GetProcessActivation("OpRayleigh")) material.rayleigh_length.reset();
  if (!parameters.GetProcessActivation("OpMieHG")) material.mie.reset();
  if (!parameters.GetProcessActivation("OpWLS") && !parameters.GetProcessActivation("OpWLS2")) {
    material.reemission.clear();
  }
  if (!material.scintillation) return;
  if (!parameters.GetScintByParticleType()) material.scintillation->by_particle.clear();
  if (!parameters.GetScintFiniteRiseTime()) {
    for (ScintillationComponent& part : material.scintillation->components) part.rise_time = 0;
  }
}

void refuse_switches(const G4OpticalParameters& parameters, const Conversion& conversion) {
  if (!parameters.GetProcessActivation("OpBoundary")) {
    throw InputError(application, "Aktis cannot follow light with OpBoundary switched off");
  }
  if (parameters.GetProcessActivation("OpWLS") == parameters.GetProcessActivation("OpWLS2")) return;
  const char* ignored = parameters.GetProcessActivation("OpWLS") ? "WLSABSLENGTH2" : "WLSABSLENGTH";
  for (const G4Material* material : conversion.materials) {
    const G4MaterialPropertiesTable* table = material->GetMaterialPropertiesTable();
    if (table == nullptr || table->GetProperty(ignored) == nullptr) continue;
    throw InputError(
        application,
        fmt::format(
            "the material {} has {}, whose process alone is switched off; remove the property",
            quote(material->GetName()), ignored));
  }
}

Import import_world(const ImportRequest& request, Conversion& conversion, Warnings& warnings) {
  const G4OpticalParameters& parameters = *G4OpticalParameters::Instance();
  ConvertOptions options;
  options.where = application;
  options.exponential_wls = parameters.GetWLSTimeProfile() == "exponential";
  options.exponential_wls2 = parameters.GetWLS2TimeProfile() == "exponential";
  const G4Navigator& navigator =
      *G4TransportationManager::GetTransportationManager()->GetNavigatorForTracking();
  Import import =
      geant4::import_volumes(*navigator.GetWorldVolume(), options, request, conversion, warnings);
  refuse_switches(parameters, conversion);
  for (Material& material : import.detector.materials) follow_switches(parameters, material);
  return import;
}

}  // namespace

ConvertedDetector convert_detector(const std::optional<std::string>& file, Batcher& batcher,
                                   Warnings& warnings) {
  Conversion conversion;
  Config config = parse_config(completed(file), file.value_or(application), {}, warnings,
                               OpenSolids::refuse, [&](const ImportRequest& request, Warnings& to) {
                                 return import_world(request, conversion, to);
                               });
  if (config.keep.states) {
    throw InputError(app::config_name(config) + ": /output/save",
                     R"(an application's run cannot save "photons" or "tracks")");
  }
  ConvertedDetector converted;
  batcher.call([&](EventRunner& runner) {
    const app::LoadedDetector& loaded = runner.load(std::move(config), warnings);
    converted.config = loaded.config();
    converted.scene = &loaded.scene();
  });
  for (std::uint32_t i = 0; i < conversion.materials.size(); ++i) {
    converted.media.emplace(conversion.materials[i], i);
  }
  for (const Channel& channel : converted.scene->channels()) {
    std::vector<Offload::Level>& levels = converted.levels.emplace_back();
    for (const PathStep& step : converted.scene->path(channel.solid)) {
      levels.push_back({conversion.physical[step.physical], step.number});
    }
    std::reverse(levels.begin(), levels.end());
  }
  if (converted.levels.empty()) {
    warnings.push_back({"no-channels", "",
                        "No surface has an EFFICIENCY, so there will be no hits. A config can mark "
                        "volumes as \"sensors\"."});
  }
  return converted;
}

}  // namespace aktis::offload
