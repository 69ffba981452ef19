#include "io/config/config.hpp"

#include <array>

#include "core/model/light_map.hpp"
#include "geometry/check/wavelength_coverage.hpp"
#include "io/config/sections.hpp"
#include "io/text/read_file.hpp"

namespace aktis {
namespace {

using config::Node;

constexpr std::uint64_t newest_format = 1;

constexpr std::array<std::pair<std::string_view, Velocity>, 2> velocities{
    {{"group", Velocity::group}, {"phase", Velocity::phase}}};

RunSettings read_run(const Node& node) {
  node.allow({"events", "seed", "max_steps", "max_lost_fraction", "velocity", "weighted", "batch"});
  const auto count = [&node](std::string_view key, std::uint64_t fallback, std::uint64_t least,
                             std::uint64_t most) {
    return node.at(key, std::to_string(fallback)).count(least, most);
  };
  RunSettings run;
  run.seed = count("seed", run.seed, 0, UINT64_MAX);
  run.max_steps = static_cast<std::uint32_t>(count("max_steps", run.max_steps, 1, limits::steps));
  run.max_lost_fraction =
      node.at("max_lost_fraction", format_number(run.max_lost_fraction)).number({0, 1});
  run.velocity = config::choose(node.at_or_string("velocity", "group"), "velocity", velocities);
  run.weighted = node.at("weighted", "false").boolean();
  run.batch = count("batch", run.batch, 0, limits::batch);
  return run;
}

void read_output(const Node& node, const config::Context& context, Config& result) {
  node.allow({"file", "save"});
  if (const auto file = node.find("file")) result.output_file = context.path(*file);
  result.keep = {};
  const std::array<std::pair<std::string_view, bool*>, 5> results{
      {{"hits", &result.keep.hits},
       {"photons", &result.keep.states},
       {"tracks", &result.keep.tracks},
       {"photoelectrons", &result.keep_readout.photoelectrons},
       {"signals", &result.keep_readout.signals}}};
  const char* usual = result.readout ? R"(["hits", "photoelectrons", "signals"])" : R"(["hits"])";
  for (const Node& entry : node.at("save", usual).list()) {
    *config::choose(entry, "result", results) = true;
    if (!result.readout && (result.keep_readout.photoelectrons || result.keep_readout.signals)) {
      entry.fail(R"(this needs a "readout"; "readout": {} has ideal sensors)");
    }
  }
  result.keep.states = result.keep.states || result.keep.tracks;
}

/// Geant4 tracks a gun's particles through the GDML file itself, which knows nothing of "moves".
void refuse_guns_after_moves(const Node& geometry, const std::vector<Source>& sources) {
  const auto moves = geometry.find("moves");
  if (!moves || !geometry.find("gdml") || moves->named_members().empty()) return;
  for (const Source& source : sources) {
    if (!std::holds_alternative<ParticleGun>(source.kind)) continue;
    throw InputError(source.where,
                     "its particles would cross the volumes where the GDML file puts them, and not "
                     "where /geometry/moves does; move them in that file");
  }
}

}  // namespace

Config read_config(const std::filesystem::path& file, const std::vector<std::string>& overrides,
                   Warnings& warnings, OpenSolids open_solids, const Importer& importer) {
  return parse_config(read_text(file, limits::config_bytes), file, overrides, warnings, open_solids,
                      importer);
}

Config parse_config(std::string_view text, const std::filesystem::path& file,
                    const std::vector<std::string>& overrides, Warnings& warnings,
                    OpenSolids open_solids, const Importer& importer) {
  config::Document document(file.string(), text);
  for (const std::string& assignment : overrides) document.set(assignment);
  config::Context context(file, warnings);
  context.keeps_open_solids = open_solids == OpenSolids::keep;
  context.importer = importer;
  return config::read_sections(document, context);
}

Config config::read_sections(Document& document, Context& context) {
  const Node root(document);
  // The format comes first, since a newer one has keys that are unknown here.
  if (const Node format = root.at("format", "1"); format.count(1, UINT64_MAX) > newest_format) {
    format.fail(
        "this config has format {}, but this version of Aktis reads format {}; "
        "use a newer Aktis",
        format.text(), newest_format);
  }
  root.allow({"$schema", "format", "materials", "surfaces", "parts", "geometry", "sources", "run",
              "readout", "channel_ids", "output", "map", "pdf"});
  if (const auto schema = root.find("$schema")) schema->name();

  Warnings& warnings = context.warnings();
  Config result;
  result.run = read_run(root.at("run", "{}"));
  if (const auto ids = root.find("channel_ids"))
    result.channel_ids = read_channel_ids(*ids, context);
  if (const auto readout = root.find("readout")) result.readout = read_readout(*readout, context);
  if (result.run.weighted) {
    root.forbid("readout",
                "a photoelectron cannot be made of a weighted photon; set /run/weighted to false");
  }
  read_output(root.at("output", "{}"), context, result);
  result.detector = read_detector(root, context);
  result.sources = read_sources(root.at("sources", "[]"), result.detector, context);
  refuse_guns_after_moves(root.at("geometry"), result.sources);
  result.run.events = read_events(root, result.sources, warnings);
  result.maps = std::make_shared<MapSections>(read_map_sections(root, result.detector, context));
  warn_of_light_outside_tables(root.place(), result.detector, result.sources, warnings);
  warn_of_unused_efficiencies(root.place(), result.detector, warnings);
  result.resolved = document.text();
  result.inputs = context.inputs();
  result.mesh_units = std::move(context.mesh_units);
  return result;
}

}  // namespace aktis
