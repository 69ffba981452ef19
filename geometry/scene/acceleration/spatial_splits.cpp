// Spatial splits: several boxes for a large or long triangle pair that lies diagonally in its own
// box. After Ernst and Greiner, "Early split clipping for bounding volume hierarchies", 2007.
#include <array>
#include <numeric>

#include "geometry/mesh/polygon.hpp"
#include "geometry/scene/acceleration/bottom_level.hpp"

namespace aktis {
namespace {

// A split must save this many times the mean area of a box. To be worth a second BVH, all splits
// together must save this share of the summed area.
constexpr double min_split_saving = 1.5, min_total_saving = 0.15;

/// What is left of the two triangles of a pair after clipping.
struct PairPiece {
  std::array<ConvexPolygon, 2> halves;

  Bounds bounds() const {
    Bounds box;
    for (const ConvexPolygon& half : halves) {
      for (const Vec3d& corner : half) box.add(corner);
    }
    return box;
  }

  /// The part above the plane for a `side` of 1, and that below it for -1.
  PairPiece beyond(int axis, double plane, double side) const {
    const Vec3d normal{axis == 0 ? side : 0, axis == 1 ? side : 0, axis == 2 ? side : 0};
    return {{clipped(halves[0], normal, side * plane), clipped(halves[1], normal, side * plane)}};
  }
};

/// Halves a piece as long as that saves more than the area `least`.
void split_piece(const PairPiece& piece, double least, std::vector<Bounds>& boxes) {
  const Bounds box = piece.bounds();
  std::vector<PairPiece> best;
  double best_area = box.area() - least;
  for (int axis = 0; axis < 3 && best_area > 0; ++axis) {
    const PairPiece above = piece.beyond(axis, box.centre()[axis], 1);
    const PairPiece below = piece.beyond(axis, box.centre()[axis], -1);
    const double area = above.bounds().area() + below.bounds().area();
    if (area >= best_area) continue;
    best_area = area;
    best = {above, below};
  }
  if (best.empty()) boxes.push_back(box);
  for (const PairPiece& part : best) split_piece(part, least, boxes);
}

double area_of(const std::vector<Bounds>& boxes) {
  return std::accumulate(boxes.begin(), boxes.end(), 0.0,
                         [](double sum, const Bounds& box) { return sum + box.area(); });
}

}  // namespace

SplitPieces split_triangle_pairs(const BinaryBvh& bvh,
                                 const std::function<ExactTrianglePair(std::uint32_t)>& corners) {
  const std::vector<Bounds> whole = bvh.items();
  const double area = area_of(whole), least = min_split_saving * area / bvh.leaves();
  SplitPieces pieces;
  for (std::uint32_t pair = 0; pair < whole.size(); ++pair) {
    if (whole[pair].area() > least) {
      const ExactTrianglePair q = corners(pair);
      split_piece({{ConvexPolygon{q.a, q.b, q.c}, ConvexPolygon{q.a, q.c, q.d}}}, least,
                  pieces.boxes);
    } else {
      pieces.boxes.push_back(whole[pair]);
    }
    pieces.triangle_pairs.resize(pieces.boxes.size(), pair);
  }
  if (area_of(pieces.boxes) >= (1 - min_total_saving) * area) return {};
  AKTIS_ENSURE(pieces.boxes.size() < 2 * whole.size());
  return pieces;
}

}  // namespace aktis
