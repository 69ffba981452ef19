#include "backends/sources/volume/convex_cell.hpp"

#include <algorithm>

namespace aktis {

ConvexCell::ConvexCell(const Bounds& box) {
  for (int axis = 0; axis < 3; ++axis) {
    if (box.lower[axis] >= box.upper[axis]) return;
    walls_.push_back({Vec3d{}.with(axis, -1), -box.lower[axis]});
    walls_.push_back({Vec3d{}.with(axis, 1), box.upper[axis]});
  }
  for (int corner = 0; corner < 8; ++corner) {
    Vec3d position;
    Walls& walls = vertex_walls_.emplace_back();
    for (int axis = 0; axis < 3; ++axis) {
      const int high = corner / (1 << axis) % 2;
      position = position.with(axis, (high == 1 ? box.upper : box.lower)[axis]);
      walls[axis] = static_cast<std::uint8_t>(2 * axis + high);
    }
    vertices_.push_back(position);
  }
}

bool ConvexCell::lies_on(std::size_t vertex, std::uint32_t wall) const {
  const Walls& own = vertex_walls_[vertex];
  return own[0] == wall || own[1] == wall || own[2] == wall;
}

bool ConvexCell::is_edge(std::size_t a, std::size_t b, Walls& shared) const {
  int count = 0;
  for (const std::uint8_t wall : vertex_walls_[a]) {
    if (lies_on(b, wall)) shared[count++] = wall;
  }
  return count == 2;
}

ConvexCell ConvexCell::clipped(CellWall side, double rounding) const {
  AKTIS_EXPECT(can_be_cut() && rounding > 0);
  const auto above = [&](const Vec3d& p) { return dot(side.normal, p) - side.height; };
  while (std::any_of(vertices_.begin(), vertices_.end(),
                     [&](const Vec3d& p) { return std::abs(above(p)) < rounding; })) {
    side.height -= 2 * rounding;
  }
  ConvexCell part;
  part.vertices_.reserve(vertices_.size() + walls_.size());
  part.vertex_walls_.reserve(vertices_.size() + walls_.size());
  part.walls_ = walls_;
  part.walls_.push_back(side);
  for (std::size_t in = 0; in < vertices_.size(); ++in) {
    const double depth = -above(vertices_[in]);
    if (depth < 0) continue;
    part.vertices_.push_back(vertices_[in]);
    part.vertex_walls_.push_back(vertex_walls_[in]);
    for (std::size_t out = 0; out < vertices_.size(); ++out) {
      const double height = above(vertices_[out]);
      Walls walls{0, 0, static_cast<std::uint8_t>(walls_.size())};
      if (height < 0 || !is_edge(in, out, walls)) continue;
      part.vertices_.push_back(
          fma(depth / (depth + height), vertices_[out] - vertices_[in], vertices_[in]));
      part.vertex_walls_.push_back(walls);
    }
  }
  part.drop_unused_walls();
  return part;
}

void ConvexCell::drop_unused_walls() {
  std::array<std::uint8_t, 256> numbers{};
  for (const Walls& walls : vertex_walls_) {
    for (const std::uint8_t wall : walls) numbers[wall] = 1;
  }
  std::uint8_t kept = 0;
  for (std::size_t wall = 0; wall < walls_.size(); ++wall) {
    if (numbers[wall] == 0) continue;
    walls_[kept] = walls_[wall];
    numbers[wall] = kept++;
  }
  walls_.resize(kept);
  for (Walls& walls : vertex_walls_) {
    for (std::uint8_t& wall : walls) wall = numbers[wall];
  }
}

Interval ConvexCell::along(const Vec3d& direction) const {
  Interval range{Bounds::huge, -Bounds::huge};
  for (const Vec3d& vertex : vertices_) {
    const double value = dot(vertex, direction);
    range = {std::min(range.lower, value), std::max(range.upper, value)};
  }
  return range;
}

Vec3d ConvexCell::centre() const {
  Vec3d sum;
  for (const Vec3d& vertex : vertices_) sum = sum + vertex;
  return (1 / static_cast<double>(vertices_.size())) * sum;
}

Vec3d ConvexCell::diameter() const {
  const auto farthest_from = [&](const Vec3d& p) {
    return *std::max_element(
        vertices_.begin(), vertices_.end(),
        [&](const Vec3d& a, const Vec3d& b) { return dot(a - p, a - p) < dot(b - p, b - p); });
  };
  const Vec3d end = farthest_from(vertices_[0]);
  return farthest_from(end) - end;
}

std::vector<ConvexCell::Corners> ConvexCell::triangles() const {
  const auto count = static_cast<std::uint32_t>(vertices_.size());
  std::array<std::uint32_t, 256> hubs{};  // by wall: the vertex that its triangles share
  for (std::uint32_t vertex = count; vertex-- > 0;) {
    for (const std::uint8_t wall : vertex_walls_[vertex]) hubs[wall] = vertex;
  }
  std::vector<Corners> result;
  result.reserve(2 * std::size_t{count});
  for (std::uint32_t a = 0; a < count; ++a) {
    for (std::uint32_t b = a + 1; b < count; ++b) {
      Walls walls{};
      if (!is_edge(a, b, walls)) continue;
      for (const std::uint8_t wall : {walls[0], walls[1]}) {
        if (hubs[wall] != a) result.push_back({hubs[wall], a, b, wall});
      }
    }
  }
  return result;
}

std::vector<ConvexCell::Corners> ConvexCell::tetrahedra() const {
  std::vector<Corners> result = triangles();
  const auto is_flat = [](const Corners& triangle) { return triangle[0] == 0; };
  result.erase(std::remove_if(result.begin(), result.end(), is_flat), result.end());
  for (Corners& corners : result) corners[3] = 0;
  return result;
}

double ConvexCell::volume_of(const Corners& tetrahedron) const {
  const auto edge = [&](int i) { return vertices_[tetrahedron[i]] - vertices_[tetrahedron[3]]; };
  return std::abs(dot(edge(0), cross(edge(1), edge(2)))) / 6;
}

double ConvexCell::volume() const {
  double sum = 0;
  for (const Corners& tetrahedron : tetrahedra()) sum += volume_of(tetrahedron);
  return sum;
}

}  // namespace aktis
