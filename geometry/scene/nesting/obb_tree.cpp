// Gottschalk, Lin and Manocha, "OBBTree: a hierarchical structure for rapid interference
// detection", SIGGRAPH 1996.
#include "geometry/scene/nesting/obb_tree.hpp"

#include <array>

namespace aktis {
namespace {

Vec3d row(const Rotation<double>& r, int i) { return i == 0 ? r.x : i == 1 ? r.y : r.z; }
double volume(const Vec3d& size) { return size.x * size.y * size.z; }

double half_width(const OrientedBox& box, const Vec3d& axis) {
  return dot(absolute(box.axes * axis), box.half);
}

Bounds bounds_along(const OrientedBox& box, const Rotation<double>& axes) {
  const Vec3d middle = axes * box.centre;
  const Vec3d half{half_width(box, axes.x), half_width(box, axes.y), half_width(box, axes.z)};
  return {middle - half, middle + half};
}

/// The separating-axis test, with only the longest edges crossed: the rest seldom decide.
bool may_overlap(const OrientedBox& a, const OrientedBox& b) {
  const Vec3d between = b.centre - a.centre;
  for (int i = 0; i < 3; ++i) {
    const Vec3d of_a = row(a.axes, i), of_b = row(b.axes, i);
    if (std::abs(dot(between, of_a)) > a.half[i] + half_width(b, of_a)) return false;
    if (std::abs(dot(between, of_b)) > b.half[i] + half_width(a, of_b)) return false;
  }
  const Vec3d across = cross(row(a.axes, largest_axis(a.half)), row(b.axes, largest_axis(b.half)));
  return norm(across) < 1e-6 ||
         std::abs(dot(between, across)) <= half_width(a, across) + half_width(b, across);
}

class ObbTree {
 public:
  explicit ObbTree(const std::vector<OrientedBox>& boxes) : boxes_(boxes), entries_(boxes.size()) {
    for (std::uint32_t i = 0; i < entries_.size(); ++i) entries_[i].item = i;
    nodes_.reserve(boxes.size());
    build(entries_.data(), entries_.data() + entries_.size(), 0);
  }

  template <class Visit>
  void pairs(const Visit& visit) const {
    for (const Node& node : nodes_) visit_pairs(node.left, node.right, visit);
  }

 private:
  /// Items are numbered first, and then nodes.
  using Index = std::uint32_t;

  struct Node {
    OrientedBox box;
    Index left, right;
  };

  struct Entry {
    Index item = 0;
    Bounds bounds;  ///< along the axes of the node that is being split
    Vec3d tip;      ///< from the centre to the end of the longest axis, likewise
  };

  bool is_item(Index index) const { return index < boxes_.size(); }
  const Node& node(Index index) const { return nodes_[index - boxes_.size()]; }
  const OrientedBox& box(Index index) const {
    return is_item(index) ? boxes_[index] : node(index).box;
  }

  template <class Visit>
  void visit_pairs(Index a, Index b, const Visit& visit) const {
    if (!may_overlap(box(a), box(b))) return;
    if (is_item(a) && is_item(b)) return visit(std::min(a, b), std::max(a, b));
    const auto size = [&](Index index) {
      return is_item(index) ? -1 : Bounds{{}, box(index).half}.area();
    };
    if (size(b) > size(a)) std::swap(a, b);
    visit_pairs(node(a).left, b, visit);
    visit_pairs(node(a).right, b, visit);
  }

  /// Keeps the sample's longest axis, and rotates about it towards the farthest box, so that a flat
  /// layer of fibres gets a flat box.
  Rotation<double> fitted_axes(const OrientedBox& sample, const Entry* first,
                               const Entry* last) const {
    const Vec3d x = row(sample.axes, largest_axis(sample.half));
    Vec3d z;
    for (const Entry* entry = first; entry != last; ++entry) {
      const Vec3d normal = cross(x, boxes_[entry->item].centre - sample.centre);
      if (dot(normal, normal) > dot(z, z)) z = normal;
    }
    if (norm(z) <= 1e-6 * norm(sample.half)) return sample.axes;
    const Vec3d y = normalized(cross(z, x));
    return {x, y, cross(x, y)};
  }

  OrientedBox fit(Entry* first, Entry* last) const {
    const OrientedBox& sample = boxes_[first[(last - first) / 2].item];
    const Rotation<double> choices[2] = {sample.axes, fitted_axes(sample, first, last)};
    Bounds all[2];
    for (const Entry* entry = first; entry != last; ++entry) {
      for (int i = 0; i < 2; ++i) all[i].add(bounds_along(boxes_[entry->item], choices[i]));
    }
    const int best = volume(all[1].size()) < 0.9 * volume(all[0].size()) ? 1 : 0;
    const Rotation<double>& axes = choices[best];
    const Vec3d lead = row(sample.axes, largest_axis(sample.half));
    for (Entry* entry = first; entry != last; ++entry) {
      const OrientedBox& item = boxes_[entry->item];
      const int axis = largest_axis(item.half);
      const Vec3d tip = item.half[axis] * row(item.axes, axis);
      entry->bounds = bounds_along(item, axes);
      entry->tip = axes * (dot(tip, lead) < 0 ? -tip : tip);
    }
    const Bounds padded = all[best].padded(1e-14 * all[best].extent());
    return {unrotate(axes, padded.centre()), 0.5 * padded.size(), axes};
  }

  /// The axis whose halving leaves the least volume, with a bias to the longest.
  static int best_axis(const Entry* first, const Entry* last, const Bounds& centres) {
    const Vec3d spread = centres.size(), middle = centres.centre();
    int best = largest_axis(spread);
    const double widest = spread[best];
    double least = Bounds::huge;
    for (int axis = 0; axis < 3; ++axis) {
      std::array<Bounds, 2> halves;
      for (const Entry* entry = first; entry != last; ++entry) {
        halves[entry->bounds.centre()[axis] < middle[axis] ? 0 : 1].add(entry->bounds);
      }
      if (halves[0].empty() || halves[1].empty()) continue;
      const double cost =
          (volume(halves[0].size()) + volume(halves[1].size())) * (1 - 0.1 * spread[axis] / widest);
      if (cost < least) best = axis;
      least = std::min(least, cost);
    }
    return best;
  }

  /// Splits by position or, where the boxes differ more in those, by direction and length.
  static Entry* split(Entry* first, Entry* last, bool evenly) {
    Bounds centres, tips;
    for (const Entry* entry = first; entry != last; ++entry) {
      centres.add(entry->bounds.centre());
      tips.add(entry->tip);
    }
    const bool by_tip = largest_magnitude(tips.size()) > 0.5 * largest_magnitude(centres.size());
    const int axis = by_tip ? largest_axis(tips.size()) : best_axis(first, last, centres);
    const auto key = [&](const Entry& entry) {
      return (by_tip ? entry.tip : entry.bounds.centre())[axis];
    };
    const double threshold = (by_tip ? tips : centres).centre()[axis];
    Entry* middle = std::partition(first, last, [&](const Entry& e) { return key(e) < threshold; });
    if (!evenly && middle != first && middle != last) return middle;
    middle = first + (last - first) / 2;
    std::nth_element(first, middle, last,
                     [&](const Entry& a, const Entry& b) { return key(a) < key(b); });
    return middle;
  }

  Index build(Entry* first, Entry* last, int depth) {
    constexpr int deepest_free_split = 48;
    if (last - first == 1) return first->item;
    const OrientedBox around = fit(first, last);
    Entry* middle = split(first, last, depth > deepest_free_split);
    const Index left = build(first, middle, depth + 1);
    const Index right = build(middle, last, depth + 1);
    nodes_.push_back({around, left, right});
    return static_cast<Index>(boxes_.size() + nodes_.size() - 1);
  }

  const std::vector<OrientedBox>& boxes_;
  std::vector<Entry> entries_;
  std::vector<Node> nodes_;
};

}  // namespace

OrientedBox oriented(const Bounds& bounds, const Transform& placement) {
  return {placement.to_outer(bounds.centre()), 0.5 * bounds.size(), inverse(placement.rotation)};
}

void for_overlapping_pairs(const std::vector<OrientedBox>& boxes,
                           const std::function<void(std::uint32_t, std::uint32_t)>& visit) {
  if (!boxes.empty()) ObbTree(boxes).pairs(visit);
}

}  // namespace aktis
