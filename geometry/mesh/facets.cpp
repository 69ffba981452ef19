#include "geometry/mesh/facets.hpp"

#include "core/model/process.hpp"
#include "geometry/mesh/edges.hpp"

namespace aktis {
namespace {

/// Two triangles that share an edge, each given as 3 * triangle + the edge's first corner.
struct PairCandidate {
  float waste;  ///< the area of their common box over the sum of their own
  std::uint32_t first, second;
};

std::vector<PairCandidate> pair_candidates(const Mesh& mesh) {
  const auto vertex = [&](std::uint32_t edge, std::uint32_t step) {
    return mesh.triangles[edge / 3][(edge + step) % 3];
  };
  const auto edges = static_cast<std::uint32_t>(3 * mesh.triangles.size());
  std::vector<std::pair<std::uint64_t, std::uint32_t>> sorted(edges);
  for (std::uint32_t edge = 0; edge < edges; ++edge) {
    const std::uint32_t from = vertex(edge, 0), to = vertex(edge, 1);
    sorted[edge] = {std::uint64_t{std::min(from, to)} << 32U | std::max(from, to), edge};
  }
  std::sort(sorted.begin(), sorted.end());

  std::vector<PairCandidate> result;
  for (std::uint32_t i = 1; i < edges; ++i) {
    const std::uint32_t a = sorted[i - 1].second, b = sorted[i].second;
    if (sorted[i - 1].first != sorted[i].first || vertex(a, 0) != vertex(b, 1)) continue;
    Bounds of_a = triangle_of(mesh, a / 3).bounds();
    const Bounds of_b = triangle_of(mesh, b / 3).bounds();
    const double apart = of_a.area() + of_b.area();
    of_a.add(of_b);
    if (of_a.area() < 1.25 * apart)
      result.push_back({static_cast<float>(of_a.area() / apart), a, b});
  }
  std::stable_sort(
      result.begin(), result.end(),
      [](const PairCandidate& a, const PairCandidate& b) { return a.waste < b.waste; });
  return result;
}

/// Pairs triangles greedily, those that fill their box best first.
std::vector<Facets::Corners> pair_up(const Mesh& mesh) {
  std::vector<Facets::Corners> triangle_pairs;
  std::vector<bool> used(mesh.triangles.size());
  for (const PairCandidate& candidate : pair_candidates(mesh)) {
    const std::uint32_t a = candidate.first / 3, b = candidate.second / 3;
    if (used[a] || used[b]) continue;
    used[a] = used[b] = true;
    const TriangleIndices& first = mesh.triangles[a];
    triangle_pairs.push_back({first[(candidate.first + 1) % 3], first[(candidate.first + 2) % 3],
                              first[candidate.first % 3],
                              mesh.triangles[b][(candidate.second + 2) % 3]});
  }
  for (std::size_t i = 0; i < mesh.triangles.size(); ++i) {
    const TriangleIndices& t = mesh.triangles[i];
    if (!used[i]) triangle_pairs.push_back({t[0], t[1], t[2], t[2]});
  }
  return triangle_pairs;
}

}  // namespace

Facets::Facets(const Mesh& mesh, bool flip, const BvhBuilder& builder)
    : vertices_(mesh.vertices), triangle_pairs_(pair_up(mesh)) {
  std::vector<Bounds> boxes;
  boxes.reserve(triangle_pairs_.size());
  for (Corners& pair : triangle_pairs_) {
    if (flip) std::swap(pair[1], pair[2] == pair[3] ? pair[0] : pair[3]);
    boxes.push_back(bounds(static_cast<std::uint32_t>(boxes.size())));
  }
  bvh_ = builder.build(boxes);

  DisjointSets joined(vertices_.size());
  for (const Corners& pair : triangle_pairs_) {
    for (const std::uint32_t vertex : pair) joined.join(vertex, pair[0]);
  }
  const auto size_of = [&](std::uint32_t pair) { return norm(triangle(pair).normal()); };
  std::vector<std::uint32_t> largest(vertices_.size(), none);
  for (std::uint32_t pair = 0; pair < size(); ++pair) {
    std::uint32_t& best = largest[joined.root(triangle_pairs_[pair][0])];
    if (best == none || size_of(pair) > size_of(best)) best = pair;
  }
  std::copy_if(largest.begin(), largest.end(), std::back_inserter(components_),
               [](std::uint32_t pair) { return pair != none; });
}

Bounds Facets::bounds(std::uint32_t pair) const {
  Bounds result = triangle(pair).bounds();
  result.add(corner(pair, 3));
  return result;
}

double Facets::distance(const Vec3d& point, double limit) const {
  return bvh_.minimise(
      limit, [&](const Bounds& box) { return box.distance(point); },
      [&](std::uint32_t pair) {
        return std::min(aktis::distance(triangle(pair), point),
                        aktis::distance(triangle(pair, triangle_count(pair) - 1), point));
      });
}

// Counts the signed crossings of a ray, and tries another if that one comes too near an edge.
int Facets::winding(const Vec3d& point) const {
  int sum = 0;
  bool certain = false;
  for (int attempt = 0; attempt < 16 && !certain; ++attempt) {
    const Vec3d d = rotation_about({1, 2.1, 3.3}, 41.3 + 137.5 * attempt) * Vec3d{0.83, -0.52, 0.2};
    sum = 0;
    certain = true;
    search([&](const Bounds& box) { return box.meets_ray(point, d); },
           [&](std::uint32_t, const Triangle& t) {
             const double facing = dot(t.normal(), d);
             const double along = dot(t.normal(), t.corner[0] - point) / facing;
             if (facing == 0 || along <= 0) return;
             const double inside = inset(t, fma(along, d, point));
             certain = certain && std::abs(inside) > 1e-10 * bvh_[0].bounds.extent();
             if (inside > 0) sum += facing > 0 ? 1 : -1;
           });
  }
  return sum;
}

std::optional<Vec3d> Facets::edge_through(std::uint32_t edges, std::uint32_t faces,
                                          double margin) const {
  for (int half = 0; half < triangle_count(faces); ++half) {
    const Triangle face = triangle(faces, half);
    const Vec3d normal = face.normal();
    std::array<double, 4> height{};
    for (int i = 0; i < 4; ++i) height[i] = dot(normal, corner(edges, i) - face.corner[0]);
    for (const auto& [from, to] : {std::pair{0, 1}, {1, 2}, {2, 3}, {3, 0}, {0, 2}}) {
      if (height[from] * height[to] >= 0) continue;
      if (auto point = pierce(face, corner(edges, from), corner(edges, to), margin)) return point;
    }
  }
  return {};
}

// Coincident faces with the same normal belong to bodies that overlap, or to a fold. The winding
// numbers on either side tell which.
void Facets::classify_coincident(const std::vector<CoincidentPairs>& all, double margin,
                                 SelfIntersections& result) const {
  const bool any_same_facing =
      std::any_of(all.begin(), all.end(), [](const CoincidentPairs& l) { return l.same_facing; });
  std::vector<bool> walls(size());
  std::vector<std::pair<std::uint32_t, Vec3d>> folds;  // each with the solid's outward normal
  result.touching.resize(size());
  for (const CoincidentPairs& pairs : all) {
    result.touching[pairs.first] = result.touching[pairs.second] = true;
    if (result.crossing || result.doubled) continue;
    const auto winding_at = [&](double side) {
      return any_same_facing ? winding(fma(4 * margin * side, pairs.normal, pairs.point)) : 0;
    };
    const int before = winding_at(1), behind = winding_at(-1);
    const bool is_fold = std::min(before, behind) == 0 && std::max(before, behind) == 1;
    result.doubled = pairs.same_facing && !is_fold;
    for (const std::uint32_t pair : {pairs.first, pairs.second}) {
      if (is_fold) folds.emplace_back(pair, before == 0 ? pairs.normal : -pairs.normal);
      if (!is_fold) walls[pair] = true;
    }
  }
  // A solid of overlapping bodies takes the robust path on all its faces, and a sheet needs it only
  // on the coincident ones. Neither needs their neighbours flagged.
  if (result.crossing || result.doubled) return;

  const auto flag_near = [&](std::uint32_t pair, const auto& matters) {
    bvh_.for_overlapping(bounds(pair).padded(margin), [&](std::uint32_t other) {
      if (matters(other)) result.touching[other] = true;
    });
  };
  for (std::uint32_t pair = 0; pair < size(); ++pair) {
    if (walls[pair]) flag_near(pair, [](std::uint32_t) { return true; });
  }
  // Beside a fold, only a face that is folded back can lead a ray the wrong way.
  for (const auto& fold : folds) {
    result.folded.resize(size());
    result.folded[fold.first] = true;
    flag_near(fold.first, [&](std::uint32_t other) {
      for (int i = 0; i < triangle_count(other) * 2; ++i) {
        const Triangle face = triangle(other, i / 2);
        if (dot(face.normal(), fold.second) < -0.5 * norm(face.normal()) &&
            are_near(face, triangle(fold.first, i % triangle_count(fold.first)), margin)) {
          return true;
        }
      }
      return false;
    });
  }
}

SelfIntersections Facets::self_intersections(double margin) const {
  SelfIntersections result;
  std::vector<CoincidentPairs> coincident;
  const auto intersect = [&](std::uint32_t a, std::uint32_t b) {
    if (!result.crossing) result.crossing = edge_through(a, b, margin);
    if (!result.crossing) result.crossing = edge_through(b, a, margin);
    for (int i = 0; i < triangle_count(a) && !result.crossing; ++i) {
      for (int j = 0; j < triangle_count(b); ++j) {
        const Triangle of_a = triangle(a, i), of_b = triangle(b, j);
        if (!coincide(of_a, of_b, margin)) continue;
        coincident.push_back({a, b, shared_point(of_a, of_b), normalized(of_a.normal()),
                              dot(of_a.normal(), of_b.normal()) > 0});
      }
    }
  };
  for (std::uint32_t a = 0; a < size() && !result.crossing; ++a) {
    bvh_.for_overlapping(bounds(a).padded(margin), [&](std::uint32_t b) {
      if (a < b) intersect(a, b);
    });
  }
  if (!coincident.empty()) classify_coincident(coincident, margin, result);
  return result;
}

}  // namespace aktis
