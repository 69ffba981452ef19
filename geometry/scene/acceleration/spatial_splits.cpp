#include "geometry/scene/acceleration/spatial_splits.hpp"

#include <array>
#include <numeric>

namespace aktis {
namespace {

// The chance that a ray meets a box goes with its area. A cut must save this many mean boxes, and
// all cuts together this share of all boxes, to be worth another tree.
constexpr double least_saving = 1.5, least_share = 0.15;

using Polygon = std::vector<Vec3d>;

/// What is left of a quad's two triangles.
struct Piece {
  std::array<Polygon, 2> halves;

  Bounds bounds() const {
    Bounds box;
    for (const Polygon& half : halves) {
      for (const Vec3d& corner : half) box.add(corner);
    }
    return box;
  }

  /// The part above the plane for a `side` of 1, and that below it for -1.
  Piece beyond(int axis, double plane, double side) const {
    Piece part;
    for (std::size_t half = 0; half < halves.size(); ++half) {
      const Polygon& whole = halves[half];
      for (std::size_t i = 0; i < whole.size(); ++i) {
        const Vec3d from = whole[i], to = whole[(i + 1) % whole.size()];
        const double a = side * (from[axis] - plane), b = side * (to[axis] - plane);
        if (a >= 0) part.halves[half].push_back(from);
        if ((a < 0) != (b < 0)) part.halves[half].push_back(fma(a / (a - b), to - from, from));
      }
    }
    return part;
  }
};

/// Halves a piece as long as that saves more than the area `least`.
void cut(const Piece& piece, double least, std::vector<Bounds>& boxes) {
  const Bounds box = piece.bounds();
  std::vector<Piece> best;
  double best_area = box.area() - least;
  for (int axis = 0; axis < 3 && best_area > 0; ++axis) {
    const Piece above = piece.beyond(axis, box.centre()[axis], 1);
    const Piece below = piece.beyond(axis, box.centre()[axis], -1);
    const double area = above.bounds().area() + below.bounds().area();
    if (area >= best_area) continue;
    best_area = area;
    best = {above, below};
  }
  if (best.empty()) boxes.push_back(box);
  for (const Piece& part : best) cut(part, least, boxes);
}

double area_of(const std::vector<Bounds>& boxes) {
  return std::accumulate(boxes.begin(), boxes.end(), 0.0,
                         [](double sum, const Bounds& box) { return sum + box.area(); });
}

}  // namespace

QuadPieces split_quads(const BinaryBvh& tree,
                       const std::function<ExactTrianglePair(std::uint32_t)>& corners) {
  const std::vector<Bounds> whole = tree.items();
  const double area = area_of(whole), least = least_saving * area / tree.leaves();
  QuadPieces pieces;
  for (std::uint32_t pair = 0; pair < whole.size(); ++pair) {
    if (whole[pair].area() > least) {
      const ExactTrianglePair q = corners(pair);
      cut({{Polygon{q.a, q.b, q.c}, Polygon{q.a, q.c, q.d}}}, least, pieces.boxes);
    } else {
      pieces.boxes.push_back(whole[pair]);
    }
    pieces.triangle_pairs.resize(pieces.boxes.size(), pair);
  }
  if (area_of(pieces.boxes) >= (1 - least_share) * area) return {};
  return pieces;
}

}  // namespace aktis
