#include "io/config/live_config.hpp"

#include <algorithm>

#include "geometry/scene/scene.hpp"
#include "io/config/geometry/moves.hpp"
#include "io/config/sections.hpp"

namespace aktis {
namespace {

ChangeScope scope_of_pointer(const std::string& pointer) {
  for (const char* section : {"/materials", "/surfaces", "/geometry/skins", "/geometry/borders",
                              "/geometry/sensors", "/geometry/wls_delay", "/geometry/birks"}) {
    if (config::is_within(pointer, section)) return ChangeScope::optics;
  }
  const bool solids =
      config::is_within(pointer, "/geometry") || config::is_within(pointer, "/parts");
  return solids ? ChangeScope::solids : ChangeScope::run;
}

/// Calls visit(member) for each kind of in-memory input.
template <class Visit>
void for_each_input_kind(const Visit& visit) {
  visit(&InMemoryInputs::meshes);
  visit(&InMemoryInputs::tables);
  visit(&InMemoryInputs::placements);
}

}  // namespace

ChangeScope scope_of(const std::vector<std::string>& changes, const InMemoryInputs& in_memory) {
  if (!in_memory.meshes.empty() || !in_memory.placements.empty()) return ChangeScope::solids;
  ChangeScope scope = ChangeScope::run;
  for (const std::string& change : changes)
    scope = std::max(scope, scope_of_pointer(change.substr(0, change.find('='))));
  return scope;
}

LiveConfig::LiveConfig(std::string_view text, const std::filesystem::path& file,
                       const std::vector<std::string>& overrides, const InMemoryInputs& in_memory,
                       OpenSolids open_solids)
    : LiveConfig({file, std::filesystem::current_path() / file.parent_path(), open_solids,
                  std::string(text)},
                 overrides, in_memory, ChangeScope::solids) {}

LiveConfig::LiveConfig(State state, const std::vector<std::string>& changes,
                       const InMemoryInputs& more, ChangeScope scope)
    : state_(std::move(state)),
      resolved_(std::make_shared<config::Document>(state_.file.string(), state_.given,
                                                   config::OverrideSource::program)) {
  for (const std::string& change : changes) resolved_->set(change);
  state_.given = resolved_->text();
  const auto run = config::Node(*resolved_).find("run");
  has_explicit_seed = run && run->is_object() && run->find("seed");

  config::Context context(state_.file, warnings);
  // Relative names keep their meaning when the process changes its working directory.
  std::error_code ignored;
  if (!std::filesystem::equivalent(context.folder / ".", state_.folder, ignored))
    context.folder = state_.folder;
  context.in_memory = more;
  for_each_input_kind([&](auto kind) { (context.in_memory.*kind).merge(state_.in_memory.*kind); });
  context.previous_cache = state_.cache.get();
  context.caches_import = true;
  context.makes_solids = scope == ChangeScope::solids;
  context.keeps_open_solids = state_.open_solids == OpenSolids::keep;
  config = config::read_sections(*resolved_, context);

  // Placements are not read without the solids.
  if (!context.makes_solids) context.used_in_memory.placements = context.in_memory.placements;
  state_.in_memory = std::move(context.used_in_memory);
  state_.cache = std::make_shared<const config::InputCache>(std::move(context.cache));
  for_each_input_kind([&](auto kind) {
    for (const auto& entry : more.*kind) {
      if ((state_.in_memory.*kind).count(entry.first) != 0) continue;
      warnings.push_back(
          {"in-memory-input-unused", state_.file.string(),
           quote(entry.first) + " was given in memory, but the config does not name it"});
    }
  });
}

LiveConfig LiveConfig::changed(const std::vector<std::string>& changes,
                               const InMemoryInputs& more) const {
  return {state_, changes, more, scope_of(changes, more)};
}

LiveConfig LiveConfig::with_moves(const std::vector<Move>& moves, const Detector& detector) const {
  const config::Node geometry = config::Node(*resolved_).at("geometry");
  return {state_,
          config::overrides_for_moves(moves, reverse_moves(moves, detector), detector, geometry),
          {},
          ChangeScope::run};
}

std::uint32_t LiveConfig::find_item(const Detector& detector, const std::string& name) const {
  return config::find_item(detector, config::Node(*resolved_).at("geometry"), name);
}

}  // namespace aktis
