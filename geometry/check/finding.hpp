// What a check says about a detector. docs/reference/check.md describes each kind.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/math/vec.hpp"

namespace aktis {

struct Expansion;

struct Finding {
  enum class Severity { fault, note };
  /// Causes come before their effects.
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
  std::string where;  ///< in the config; empty for the whole of it
  std::string message, remedy;
  std::vector<std::string> solids{};
  std::optional<Vec3d> position{};  ///< in the world
  std::uint64_t count = 1;          ///< of the copies or sources that it stands for
};

using Findings = std::vector<Finding>;

const char* name_of(Finding::Severity severity);
const char* name_of(Finding::Kind kind);

namespace check {

using Kind = Finding::Kind;
using Severity = Finding::Severity;

inline Severity fault_if(bool condition) { return condition ? Severity::fault : Severity::note; }

/// A finding about a placed solid. The message follows the solid's label.
Finding about(const Expansion& expansion, std::uint32_t placed, const Vec3d& position,
              Finding finding);

std::string in_quotes(const std::string& name);
/// With three digits.
std::string rounded(double value);
/// "1 hole", "3 holes"
std::string several(std::uint64_t count, const std::string& noun);

}  // namespace check
}  // namespace aktis
