#include "geometry/shapes/csg/diagrams.hpp"

#include <set>

namespace aktis {

Diagram Diagrams::test(std::uint32_t surface, Diagram below, Diagram above) {
  constexpr std::size_t max_nodes = 4'000'000;  // about 300 MB
  effort_.spend(1);
  if (below == above) return below;
  if (nodes_.size() == max_nodes) Effort::refuse();
  const auto [entry, is_new] =
      indices_.try_emplace({surface, below, above}, static_cast<Diagram>(nodes_.size()));
  if (is_new) nodes_.push_back({surface, below, above});
  return entry->second;
}

std::vector<Diagram> Diagrams::tests_of(Diagram a) const {
  std::set<Diagram> found;
  for (std::vector<Diagram> pending{a}; !pending.empty();) {
    const Diagram next = pending.back();
    pending.pop_back();
    if (is_constant(next) || !found.insert(next).second) continue;
    pending.push_back(nodes_[next].below);
    pending.push_back(nodes_[next].above);
  }
  return {found.begin(), found.end()};  // a node is made after its children
}

Diagram Diagrams::choose(Diagram condition, Diagram then, Diagram otherwise) {
  if (is_constant(condition) || then == otherwise) return condition == yes ? then : otherwise;
  if (then == yes && otherwise == no) return condition;
  std::map<Diagram, Diagram> image{{yes, then}, {no, otherwise}};
  for (const Diagram old : tests_of(condition)) {
    const TrimNode node = nodes_[old];
    image[old] = test(node.surface, image[node.below], image[node.above]);
  }
  return image[condition];
}

Diagram Diagrams::restricted(Diagram a, const std::function<Position(std::uint32_t)>& position) {
  if (is_constant(a)) return a;
  std::map<Diagram, Diagram> image{{yes, yes}, {no, no}};
  const std::function<Diagram(Diagram)> visit = [&](Diagram old) {
    if (const auto known = image.find(old); known != image.end()) return known->second;
    const TrimNode node = nodes_[old];
    const Position side = position(node.surface);
    const Diagram below = visit(side == Position::above ? node.above : node.below);
    const Diagram above = side == Position::across ? visit(node.above) : below;
    return image[old] = test(node.surface, below, above);
  };
  return visit(a);
}

Diagram Diagrams::simplified(Diagram a, std::map<std::uint32_t, bool>& is_above, int& budget) {
  if (is_constant(a) || --budget < 0) return a;
  const TrimNode node = nodes_[a];
  const auto [known, is_new] = is_above.try_emplace(node.surface, false);
  if (!is_new) return simplified(known->second ? node.above : node.below, is_above, budget);
  const Diagram below = simplified(node.below, is_above, budget);
  known->second = true;
  const Diagram above = simplified(node.above, is_above, budget);
  is_above.erase(known);
  return test(node.surface, below, above);
}

Diagram Diagrams::simplified(Diagram a) {
  std::map<std::uint32_t, bool> is_above;
  int budget = 1000;
  const Diagram result = simplified(a, is_above, budget);
  return budget < 0 ? a : result;
}

}  // namespace aktis
