#include "geometry/check/finding.hpp"

#include <array>
#include <sstream>

#include "geometry/scene/placement/expansion.hpp"

namespace aktis {

const char* name_of(Finding::Severity severity) {
  return severity == Finding::Severity::fault ? "fault" : "note";
}

const char* name_of(Finding::Kind kind) {
  constexpr std::array names{"units",
                             "hole",
                             "no_volume",
                             "flipped_edges",
                             "nonmanifold_edges",
                             "self_crossing",
                             "inside_out",
                             "overlap",
                             "contradiction",
                             "opaque_source",
                             "ambiguous_source",
                             "unreachable_sensor",
                             "beyond_table",
                             "incomplete"};
  static_assert(names.size() == static_cast<std::size_t>(Finding::Kind::incomplete) + 1);
  return names[static_cast<std::size_t>(kind)];
}

namespace check {

Finding about(const Expansion& expansion, std::uint32_t placed, const Vec3d& position,
              Finding finding) {
  finding.where = expansion.solids[placed].item->where;
  finding.message = expansion.label(placed) + " " + finding.message;
  finding.solids.insert(finding.solids.begin(), expansion.solids[placed].solid->name);
  finding.position = position;
  return finding;
}

std::string in_quotes(const std::string& name) { return '"' + name + '"'; }

std::string rounded(double value) {
  std::ostringstream text;
  text.precision(value >= 100 && value < 1e7 ? 7 : 3);
  text << (value >= 100 ? std::round(value) : value);
  return text.str();
}

std::string several(std::uint64_t count, const std::string& noun) {
  return std::to_string(count) + " " + noun + (count == 1 ? "" : "s");
}

}  // namespace check
}  // namespace aktis
