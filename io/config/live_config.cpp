#include "io/config/live_config.hpp"

#include <algorithm>

#include "io/config/sections.hpp"

namespace aktis {
namespace {

ChangeScope scope_of(std::string_view change) {
  const std::string pointer = std::string(change.substr(0, change.find('='))) + '/';
  const auto is_within = [&pointer](const std::string& section) {
    return pointer.rfind(section + '/', 0) == 0;
  };
  for (const char* section : {"/materials", "/surfaces", "/geometry/skins", "/geometry/borders",
                              "/geometry/sensors", "/geometry/wls_delay", "/geometry/birks"}) {
    if (is_within(section)) return ChangeScope::optics;
  }
  return is_within("/geometry") || is_within("/parts") ? ChangeScope::solids : ChangeScope::run;
}

template <class Named>
Named joined(Named newer, const Named& older) {
  newer.insert(older.begin(), older.end());
  return newer;
}

template <class Named>
void warn_of_unused(const Named& given, const Named& used, const std::string& file,
                    Warnings& warnings) {
  for (const auto& entry : given) {
    if (used.count(entry.first) != 0) continue;
    warnings.push_back(file + ": " + quote(entry.first) +
                       " was given in memory, but the config does not name it");
  }
}

}  // namespace

ChangeScope scope_of(const std::vector<std::string>& changes, const InMemoryInputs& in_memory) {
  ChangeScope reach = in_memory.meshes.empty() && in_memory.placements.empty()
                          ? ChangeScope::run
                          : ChangeScope::solids;
  for (const std::string& change : changes) reach = std::max(reach, scope_of(change));
  return reach;
}

LiveConfig::LiveConfig(std::string_view text, std::filesystem::path file,
                       const std::vector<std::string>& overrides, const InMemoryInputs& in_memory)
    : file_(std::move(file)),
      folder_(std::filesystem::current_path() / file_.parent_path()),
      supplies_(in_memory) {
  read(text, overrides, nullptr, ChangeScope::solids);
  check_use_of(in_memory);
}

LiveConfig LiveConfig::changed(const std::vector<std::string>& changes,
                               const InMemoryInputs& more) const {
  return changed(changes, more, scope_of(changes, more));
}

LiveConfig LiveConfig::with_recorded(const std::vector<std::string>& changes) const {
  return changed(changes, {}, ChangeScope::run);
}

LiveConfig LiveConfig::changed(const std::vector<std::string>& changes, const InMemoryInputs& more,
                               ChangeScope reach) const {
  LiveConfig next;
  next.file_ = file_;
  next.folder_ = folder_;
  next.supplies_ = {joined(more.meshes, supplies_.meshes), joined(more.tables, supplies_.tables),
                    joined(more.placements, supplies_.placements)};
  next.read(given_, changes, this, reach);
  next.check_use_of(more);
  return next;
}

void LiveConfig::check_use_of(const InMemoryInputs& given) {
  warn_of_unused(given.meshes, supplies_.meshes, file_.string(), warnings);
  warn_of_unused(given.tables, supplies_.tables, file_.string(), warnings);
  warn_of_unused(given.placements, supplies_.placements, file_.string(), warnings);
}

void LiveConfig::read(std::string_view text, const std::vector<std::string>& overrides,
                      const LiveConfig* earlier, ChangeScope reach) {
  config::Document document(file_.string(), text);
  for (const std::string& assignment : overrides) document.set(assignment);
  given_ = document.text();
  const auto run = config::Node(document).find("run");
  has_explicit_seed = run && run->is_object() && run->find("seed");
  config::Context context(file_, warnings);
  // Names keep their meaning when the process moves to another folder.
  std::error_code ignored;
  if (!std::filesystem::equivalent(context.folder / ".", folder_, ignored))
    context.folder = folder_;
  context.in_memory = supplies_;
  context.earlier = earlier != nullptr ? earlier->memory_.get() : nullptr;
  context.remembers_import = true;
  context.makes_solids = reach == ChangeScope::solids;
  config = config::read_sections(document, context);
  // Placements are not read without the solids.
  if (!context.makes_solids) context.used_in_memory.placements = supplies_.placements;
  supplies_ = std::move(context.used_in_memory);
  memory_ = std::make_shared<const config::InputCache>(std::move(context.memory));
}

}  // namespace aktis
