#include "geometry/check/finding.hpp"

#include <array>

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

Finding finding_about(const Expansion& expansion, std::uint32_t placed, const Vec3d& position,
                      Finding finding) {
  finding.where = expansion.solids[placed].item->where;
  finding.message = expansion.label(placed) + " " + finding.message;
  finding.solids.insert(finding.solids.begin(), expansion.solids[placed].solid->name);
  finding.position = position;
  return finding;
}

}  // namespace check
}  // namespace aktis
