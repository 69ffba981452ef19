#include "geometry/mesh/bounds.hpp"

#include <numeric>

namespace aktis {

BoundsTree::BoundsTree(const std::vector<MeshBounds>& boxes) {
  if (boxes.empty()) return;
  std::vector<std::uint32_t> items(boxes.size());
  std::iota(items.begin(), items.end(), 0U);
  nodes_.reserve(2 * boxes.size());
  build(boxes, items.data(), items.data() + items.size());
}

void BoundsTree::build(const std::vector<MeshBounds>& boxes, std::uint32_t* first,
                       std::uint32_t* last) {
  MeshBounds bounds;
  MeshBounds centres;
  std::for_each(first, last, [&](std::uint32_t i) {
    bounds.add(boxes[i].lower);
    bounds.add(boxes[i].upper);
    centres.add(boxes[i].lower + boxes[i].upper);
  });
  const std::size_t self = nodes_.size();
  nodes_.push_back({bounds, *first});
  if (last - first > 1) {
    const Vec3d size = centres.upper - centres.lower;
    const int axis = size.x > std::max(size.y, size.z) ? 0 : size.y > size.z ? 1 : 2;
    std::uint32_t* const middle = first + (last - first) / 2;
    std::nth_element(first, middle, last, [&](std::uint32_t a, std::uint32_t b) {
      return boxes[a].lower[axis] + boxes[a].upper[axis] <
             boxes[b].lower[axis] + boxes[b].upper[axis];
    });
    build(boxes, first, middle);
    build(boxes, middle, last);
  }
  nodes_[self].end = static_cast<std::uint32_t>(nodes_.size());
}

}  // namespace aktis
