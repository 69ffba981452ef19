// A config that a program changes between runs.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "io/config/config.hpp"
#include "io/config/in_memory_inputs.hpp"

namespace aktis {

namespace config {
struct InputCache;
}

/// How much of a detector a change can alter. Each includes those before it.
enum class ChangeScope {
  run,     ///< nothing of it
  optics,  ///< its materials and surfaces, and which of them a solid has
  solids,
};

/// Each change is POINTER=JSON.
ChangeScope scope_of(const std::vector<std::string>& changes, const InMemoryInputs& in_memory);

/// Every failure is an InputError.
class LiveConfig {
 public:
  /// As parse_config.
  LiveConfig(std::string_view text, std::filesystem::path file,
             const std::vector<std::string>& overrides, const InMemoryInputs& in_memory);

  /// Unless the changes reach the solids, its detector has neither shapes nor placements of items.
  /// A table is read again only if a change names it, or if it is among `more`.
  LiveConfig changed(const std::vector<std::string>& changes, const InMemoryInputs& more) const;

  /// For changes that tell of what has been done to the detector already. Its detector is as for a
  /// change that does not reach the solids.
  LiveConfig with_recorded(const std::vector<std::string>& changes) const;

  Config config;
  bool has_explicit_seed = false;  ///< /run/seed is not a default
  Warnings warnings;

 private:
  LiveConfig() = default;

  LiveConfig changed(const std::vector<std::string>& changes, const InMemoryInputs& more,
                     ChangeScope reach) const;
  void read(std::string_view text, const std::vector<std::string>& overrides,
            const LiveConfig* earlier, ChangeScope reach);
  void check_use_of(const InMemoryInputs& given);

  std::filesystem::path file_, folder_;
  std::string given_;  ///< JSON text: with the changes, but without defaults
  InMemoryInputs supplies_;
  std::shared_ptr<const config::InputCache> memory_;
};

}  // namespace aktis
