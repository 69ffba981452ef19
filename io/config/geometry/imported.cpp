#include "io/config/geometry/imported.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <utility>

#include "io/config/geometry/moves.hpp"
#include "io/config/optics/reader.hpp"
#include "io/converted/converted.hpp"
#include "io/gdml/child_process.hpp"

namespace aktis::config {
namespace {

constexpr std::array<std::pair<std::string_view, Delay>, 2> delays{
    {{"fixed", Delay::fixed}, {"exponential", Delay::exponential}}};

Import import_uncached(const Node& geometry, ImportRequest& request, Context& context) {
  // The volumes of a running Geant4 application need no file.
  const bool live = context.importer && !geometry.find("gdml") && !geometry.find("converted");
  if (!live && geometry.one_of({"gdml", "converted"}) == "converted") {
    geometry.forbid("segments",
                    "the twisted solids of a converted file are meshed already; convert it again");
    const Node name = geometry.at("converted");
    const std::filesystem::path file = context.input(name);
    return {with_place_of(name, [&] { return read_converted(file, context.warnings()); }), {file}};
  }
  if (live) {
    geometry.forbid(
        "birks", "Geant4 draws the numbers of photons; call SetBirksConstant in the application");
  }
  if (!live) request.gdml = context.input(geometry.at("gdml"));
  const Node segments = geometry.at("segments", std::to_string(default_segments));
  request.segments = static_cast<int>(segments.count(8, limits::segments));
  if (request.segments % 4 != 0) segments.expected("a multiple of 4");
  if (!context.importer) require_geant4_thread(geometry.at("gdml").where());
  const auto read = [&] {
    return (context.importer ? context.importer : import_in_child)(request, context.warnings());
  };
  // `aktis convert FILE.gdml` has no config to point into.
  const bool has_pointer = request.gdml && *request.gdml != context.inputs().front();
  return has_pointer ? with_place_of(geometry.at("gdml"), read) : read();
}

/// Whether a cached import can be used again. It lacks the materials and surfaces that the config
/// replaced, so the new config must replace those too.
bool is_reusable(const ImportRequest& old, const ImportRequest& request) {
  const auto holds = [](const std::set<std::string>& all, const std::set<std::string>& some) {
    return std::includes(all.begin(), all.end(), some.begin(), some.end());
  };
  return !old.gdml ||
         (holds(request.materials, old.materials) && holds(request.surfaces, old.surfaces));
}

Detector import_geometry(const Node& geometry, const Detector& own, Context& context) {
  ImportRequest request;
  for (const Material& material : own.materials) request.materials.insert(material.name);
  for (const Surface& surface : own.surfaces) request.surfaces.insert(surface.name);
  Import result;
  const auto old = context.makes_solids ? nullptr : context.previous_cache->imported;
  if (old && is_reusable(old->request, request)) {
    // This writes the default into the document, as a fresh import does.
    if (old->request.gdml) geometry.at("segments", std::to_string(default_segments));
    context.cache.imported = old;
    result = old->import;
  } else {
    result = import_uncached(geometry, request, context);
    if (context.caches_import) {
      std::vector<Shape> shapes = std::exchange(result.detector.shapes, {});
      context.cache.imported =
          std::make_shared<InputCache::Imported>(InputCache::Imported{request, result});
      result.detector.shapes = std::move(shapes);
    }
  }
  for (const std::filesystem::path& file : result.inputs) context.add_input(file);
  return std::move(result.detector);
}

/// Puts `own` in the place of every entry of its name, and tells whether there was one.
template <class T>
bool replace_by_name(std::vector<T>& list, const T& own) {
  const auto is_namesake = [&own](const T& entry) { return entry.name == own.name; };
  std::replace_if(list.begin(), list.end(), is_namesake, own);
  return std::any_of(list.begin(), list.end(), is_namesake);
}

void set_birks(const Node& node, std::vector<Material>& materials) {
  node.allow({"material", "constant"});
  const Node name = node.at("material");
  const double constant = node.at("constant").number({0, 1e15});
  bool found = false;
  for (Material& material : materials) {
    if (material.name != name.name()) continue;
    found = true;
    if (!material.scintillation) name.fail("this material does not scintillate");
    for (const ParticleYield& yield : material.scintillation->by_particle) {
      if (yield.particle != Particle::electron) continue;
      name.fail("this material has yields by particle, which take the place of Birks' law");
    }
    material.scintillation->birks = constant;
  }
  if (found) return;
  name.fail(unknown_word("material", name.name(), names_in(materials)) +
            "; the geometry must use it");
}

/// Many files leave their optics or their sensors to the code of an application.
void warn_of_missing_optics(const Node& geometry, const Detector& detector, Warnings& warnings) {
  const auto any = [](const auto& list, const auto& test) {
    return std::any_of(list.begin(), list.end(), test);
  };
  if (!any(detector.materials, [](const Material& material) { return material.has_index; })) {
    warnings.push_back({"no-refractive-index", geometry.where(),
                        "no material has an index, so light ends at the first boundary; "
                        R"(define the file's materials under "materials")"});
  }
  if (detector.tree && !any(detector.surfaces, can_detect) &&
      any(detector.tree->logical,
          [](const LogicalVolume& volume) { return volume.tag.has_value(); })) {
    warnings.push_back({"sensor-tags-unused", geometry.where(),
                        "nothing detects, since a SensDet tag alone does not; "
                        R"(for that, add "sensors": [{"tag": "*"}])"});
  }
}

}  // namespace

Import import_in_child(const ImportRequest& request, Warnings& warnings) {
  const auto import = [&request] {
    Warnings own;
    const Import result = import_gdml(request, own);
    return import_bytes(result, own);
  };
  return read_import(gdml::in_child_process(import, request.gdml->string()), *request.gdml,
                     warnings);
}

void require_geant4_thread(const std::string& where) {
  static std::atomic<bool> taken{false};
  thread_local const bool is_this_thread = !taken.exchange(true);
  if (is_this_thread) return;
  throw InputError(where,
                   "this needs Geant4, which works only on the thread that used it first; use that "
                   "thread, or the files that `aktis convert` and `aktis steps` write");
}

bool is_imported(const Node& geometry, const Context& context) {
  return geometry.find("gdml") || geometry.find("converted") ||
         (context.importer && !geometry.find("world"));
}

Detector read_imported(const Node& root, Context& context) {
  const Node geometry = root.at("geometry");
  for (const std::string_view key : {"world", "items"}) {
    geometry.forbid(key, R"(this key cannot stand beside "gdml" or "converted")");
  }
  geometry.allow({"gdml", "converted", "segments", "wls_delay", "birks", "skins", "borders",
                  "sensors", "moves"});
  if (context.importer) geometry.forbid("moves", "Geant4's own volumes would not move");
  for (const auto& part : root.at("parts", "{}").named_members()) {
    part.second.fail(R"(parts cannot be placed in a geometry from "gdml" or "converted")");
  }
  Detector own;
  const Optics optics(root, context, own);
  Detector detector = import_geometry(geometry, own, context);
  if (const auto node = geometry.find("wls_delay")) {
    const Delay delay = choose(*node, "delay", delays);
    for (Material& material : detector.materials) {
      for (Reemission& shifter : material.reemission) shifter.delay = delay;
    }
  }

  for (Material& material : own.materials) {
    if (detector.tree) material.rules = BoundaryRules::geant4;
    for (const Material& imported : detector.materials) {
      if (!material.ranges && imported.name == material.name) material.ranges = imported.ranges;
    }
    if (replace_by_name(detector.materials, material)) continue;
    const Node node = root.at("materials").at(material.name);
    node.fail(unknown_word("material", material.name, names_in(detector.materials)) +
              "; here it must replace one that the geometry uses");
  }
  if (const auto birks = geometry.find("birks")) {
    for (const Node& entry : birks->list()) set_birks(entry, detector.materials);
  }
  std::vector<Surface> added;
  for (const Surface& surface : own.surfaces) {
    if (!replace_by_name(detector.surfaces, surface)) added.push_back(surface);
  }
  const std::vector<Surface> unused =
      apply_volume_surfaces(geometry, std::move(added), context, detector);
  if (!unused.empty()) {
    const Node node = root.at("surfaces").at(unused[0].name);
    node.fail(unknown_word("surface", unused[0].name, names_in(detector.surfaces)) +
              "; here it must replace one that the geometry uses, or be named under "
              R"("skins", "borders" or "sensors")");
  }
  if (context.makes_solids) apply_named_moves(geometry, detector);
  warn_of_missing_optics(geometry, detector, context.warnings());
  return detector;
}

}  // namespace aktis::config
