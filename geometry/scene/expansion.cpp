#include "geometry/scene/expansion.hpp"

#include <sstream>
#include <unordered_map>

namespace aktis {
namespace {

bool is_identity(const Transform& t) {
  const Transform identity;
  return t.position == identity.position && t.rotation.x == identity.rotation.x &&
         t.rotation.y == identity.rotation.y && t.rotation.z == identity.rotation.z;
}

struct Expander {
  const Detector& detector;
  Expansion result{};
  std::unordered_map<const Item*, std::uint32_t> copies{};

  void add(const std::vector<Item>& items, std::uint32_t outer) {
    for (const Item& item : items) {
      for (const Transform& placement : item.placements) {
        std::uint32_t frame = outer;
        if (!is_identity(placement)) {
          frame = static_cast<std::uint32_t>(result.frames.size());
          result.frames.push_back(result.frames[outer] * placement);
        }
        if (const auto* solid = std::get_if<Solid>(&item.content)) {
          result.solids.push_back({&item, solid, frame, copies[&item]++});
        } else {
          add(detector.parts[std::get<PartUse>(item.content).part].items, frame);
        }
      }
    }
  }
};

}  // namespace

Expansion expand(const Detector& detector) {
  Expander expander{detector};
  expander.add(detector.items, Expansion::world_frame);
  return std::move(expander.result);
}

std::string Expansion::label(std::uint32_t placed) const {
  const Placed& which = solids[placed];
  const std::string name = '"' + which.solid->name + '"';
  return which.copy == 0 ? name : name + " (copy " + std::to_string(which.copy) + ")";
}

std::string position_text(const Vec3d& position) {
  const auto tidy = [](double x) { return std::abs(x) < 1e-9 ? 0 : x; };
  std::ostringstream text;
  text << '(' << tidy(position.x) << ", " << tidy(position.y) << ", " << tidy(position.z) << ") mm";
  return text.str();
}

}  // namespace aktis
