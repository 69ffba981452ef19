// A config that a program changes between runs. It reads again only what a change affects.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "io/config/config.hpp"
#include "io/config/in_memory_inputs.hpp"

namespace aktis {

struct Move;

namespace config {
class Document;
struct InputCache;
}  // namespace config

/// How much of a detector a change can alter. Each value includes those before it.
enum class ChangeScope {
  run,     ///< nothing of the detector
  optics,  ///< its materials and surfaces, and which of them a solid has
  solids,  ///< its shapes and placements
};

/// Each change is POINTER=JSON.
ChangeScope scope_of(const std::vector<std::string>& changes, const InMemoryInputs& in_memory);

/// Every failure is an InputError. No method reads `config`, so a caller may move it away.
class LiveConfig {
 public:
  /// Reads `text` as parse_config does.
  LiveConfig(std::string_view text, const std::filesystem::path& file,
             const std::vector<std::string>& overrides, const InMemoryInputs& in_memory,
             OpenSolids open_solids = OpenSolids::refuse);

  /// The config after `changes`. Unless their scope is the solids, its detector has no shapes and
  /// no placements of items. A table is read again only if a change names it or it is among `more`.
  LiveConfig changed(const std::vector<std::string>& changes, const InMemoryInputs& more) const;

  /// The config with `moves` of one item recorded in it. `detector` is the one before the moves.
  /// The result's own detector has no shapes or placements.
  LiveConfig with_moves(const std::vector<Move>& moves, const Detector& detector) const;

  /// The Move::item of the item or physical volume of this name.
  std::uint32_t find_item(const Detector& detector, const std::string& name) const;

  Config config;
  bool has_explicit_seed = false;  ///< /run/seed is not a default
  Warnings warnings;

 private:
  /// What one reading passes on to the next.
  struct State {
    std::filesystem::path file, folder;
    OpenSolids open_solids;
    std::string given;  ///< JSON text: with the changes, but without defaults
    InMemoryInputs in_memory{};
    std::shared_ptr<const config::InputCache> cache{};
  };

  LiveConfig(State state, const std::vector<std::string>& changes, const InMemoryInputs& more,
             ChangeScope scope);

  State state_;
  std::shared_ptr<config::Document> resolved_;
};

}  // namespace aktis
