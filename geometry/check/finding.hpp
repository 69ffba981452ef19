// What a check says about a detector. docs/reference/check.md describes each kind.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/math/vec.hpp"

namespace aktis {

struct Expansion;

struct Finding {
  enum class Severity { fault, note };
  /// Findings are listed in this order, which puts causes before their effects.
  enum class Kind {
    units,
    hole,
    no_volume,
    flipped_edges,
    nonmanifold_edges,
    self_crossing,
    inside_out,
    overlap,
    contradiction,
    opaque_source,
    ambiguous_source,
    unreachable_sensor,
    beyond_table,
    incomplete,
  };

  Severity severity = Severity::fault;
  Kind kind = Kind::hole;
  std::string message, remedy;
  std::vector<std::string> solids{};
  std::uint64_t count = 1;          ///< of the copies or sources that it stands for
  std::optional<Vec3d> position{};  ///< in the world
  std::string where{};              ///< the place in the config; empty for the whole of it
};

using Findings = std::vector<Finding>;

const char* name_of(Finding::Severity severity);
const char* name_of(Finding::Kind kind);

namespace check {

using Kind = Finding::Kind;
using Severity = Finding::Severity;

inline Severity fault_if(bool condition) { return condition ? Severity::fault : Severity::note; }

/// Completes a finding about a placed solid. The solid's label is put before the message.
Finding finding_about(const Expansion& expansion, std::uint32_t placed, const Vec3d& position,
                      Finding finding);

/// If `first` has a finding for `key`, counts a repeat of it and returns true. Otherwise it notes
/// that the next finding to be appended is the one for `key`.
template <class Key>
bool count_repeat(std::map<Key, std::size_t>& first, const Key& key, Findings& findings) {
  const auto [entry, added] = first.try_emplace(key, findings.size());
  if (!added) ++findings[entry->second].count;
  return !added;
}

}  // namespace check
}  // namespace aktis
