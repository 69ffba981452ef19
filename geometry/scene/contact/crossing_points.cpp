// Finds points that prove an overlap of two solids, however shallow it is.
#include <unordered_set>

#include "geometry/scene/contact/exact_contacts.hpp"
#include "geometry/scene/contact/face_pairs.hpp"

namespace aktis {
namespace {

using VisitPoint = std::function<bool(bool, const Vec3d&)>;

/// Finds points of two faces on both sides of a line where they cross. A face that passes only
/// through the other solid's edges needs none, since whole faces of that then lie on either side.
class CrossingSampler {
 public:
  CrossingSampler(const PlacedFace& a, const PlacedFace& b, double tolerance,
                  const VisitPoint& visit)
      : a_(a), b_(b), tolerance_(tolerance), visit_(visit) {}

  /// True if a call of `visit` was.
  bool run() {
    search({a_, a_.face.part}, {b_, b_.face.part});
    return done_;
  }

 private:
  /// True once the search is over.
  bool search(const PartOf& a, const PartOf& b) {
    if (--budget_ < 0) return true;
    const bool flat = b.part.is_flat();  // heights above a plane cost least
    if (!(flat ? straddles(a, b) && straddles(b, a) : straddles(b, a) && straddles(a, b)) ||
        !may_meet(a, b, tolerance_, 2 * tolerance_, 2 * tolerance_)) {
      return false;
    }
    const bool a_is_smaller = a.part.bounds().diagonal() < b.part.bounds().diagonal();
    const FacePart& smaller = a_is_smaller ? a.part : b.part;
    const Transform to_a = a_is_smaller ? Transform{} : b_.to_other;
    if (!sample_near(to_a.to_outer(smaller.inner_point()))) {
      return either_half(
          a, b, [&](const PartOf& one, const PartOf& other) { return search(one, other); });
    }
    // The faces are tangent there, or nearly so. They may cross more steeply along the same line.
    const std::vector<Vec3d> starts = smaller.points();
    for (std::size_t i = 1; i < starts.size() && !done_; i += 3)
      sample_near(to_a.to_outer(starts[i]));
    return true;
  }

  bool straddles(const PartOf& a, const PartOf& b) const {
    const Interval range = heights(a.part, b.owner.from_other);
    return range.lower < -tolerance_ && range.upper > tolerance_;
  }

  /// Newton's method finds a point of both surfaces. Where they are tangent, each round only halves
  /// the distance to it. True if it lies on both faces.
  bool sample_near(Vec3d point) {
    for (int round = 0; round < 32; ++round) {
      const SurfaceOffset own = offset_from(a_.surface, point);
      const SurfaceOffset other = offset_from(b_.from_other, point);
      const double cosine = dot(own.normal, other.normal);
      const Vec3d across = fma(-cosine, own.normal, other.normal);
      if (std::max(std::abs(own.distance), std::abs(other.distance)) <= tolerance_ / 8) {
        const Vec3d there = a_.to_other.to_outer(point);
        if (a_.boundary.margin(a_.face, point) < 0 || b_.boundary.margin(b_.face, there) < 0) {
          return false;
        }
        sample_beside(a_, point, across);
        sample_beside(b_, there, a_.to_other.rotation * fma(-cosine, other.normal, own.normal));
        sample_deepest(point);
        return true;
      }
      if (norm(across) < 1e-12) return false;
      point =
          fma(-own.distance, own.normal,
              fma((cosine * own.distance - other.distance) / dot(across, across), across, point));
    }
    return false;
  }

  /// `across` lies in the face, and its length is the sine of the angle between the two faces.
  void sample_beside(const PlacedFace& face, const Vec3d& point, const Vec3d& across) {
    double step = size() / 8;
    while (step * norm(across) > tolerance_ && !done_) {
      for (const double side : {-step, step}) {
        sample(face, projected_on(face.surface, fma(side, normalized(across), point)));
      }
      step /= 8;
    }
  }

  /// Faces that are nearly tangent may overlap in a long, narrow lens, whose tips are too shallow
  /// to show. Newton's method finds its deepest point, where the two are parallel.
  void sample_deepest(Vec3d point) {
    const double step = 1e-4 * size();
    for (int round = 0; round < 6 && !done_; ++round) {
      const auto [u, v] = tangents(offset_from(a_.surface, point).normal);
      const Vec3d axes[] = {u, v};
      const auto slope = [&](const Vec3d& shift) {
        const Vec3d own = offset_from(a_.surface, point + shift).normal;
        const Vec3d other = offset_from(b_.from_other, point + shift).normal;
        const Vec3d across = fma(-dot(own, other), own, other);
        return Point2{dot(across, axes[0]), dot(across, axes[1])};
      };
      const Point2 here = slope({});
      const Point2 by_u = slope(step * axes[0]) - here, by_v = slope(step * axes[1]) - here;
      const Vec3d move =
          (step / cross(by_u, by_v)) * fma(cross(by_v, here), axes[0], cross(here, by_u) * axes[1]);
      if (!(norm(move) < 4 * size())) return;
      point = projected_on(a_.surface, point + move);
      sample(a_, point);
    }
  }

  void sample(const PlacedFace& face, const Vec3d& point) {
    done_ = done_ || (face.boundary.margin(face.face, point) > 0 && visit_(&face == &a_, point));
  }

  double size() const { return std::min(a_.face.bounds.diagonal(), b_.face.bounds.diagonal()); }

  const PlacedFace &a_, &b_;
  double tolerance_;
  const VisitPoint& visit_;
  /// Of pairs of parts. It lets the search close in on a crossing as short as the tolerance, and
  /// ends it where two faces nearly meet all along a line.
  int budget_ = 1000;
  bool done_ = false;
};

}  // namespace

void sample_near_faces(const Body& first, const Body& second, const Transform& to_second,
                       double tolerance, const VisitPoint& visit) {
  std::unordered_set<std::uint32_t> tested[2];
  const auto visit_point = [&](int which, std::uint32_t leaf, const BoundaryFace& face) {
    return face.point && tested[which].insert(leaf).second && visit(which == 0, *face.point);
  };
  // A few points settle most overlaps.
  for (const int which : {0, 1}) {
    const std::vector<BoundaryFace>& faces = (which == 0 ? first : second).boundary().faces;
    const auto count = static_cast<std::uint32_t>(faces.size());
    for (std::uint32_t leaf = 0; leaf < count; leaf += 1 + count / 8) {
      if (visit_point(which, leaf, faces[leaf])) return;
    }
  }
  for_near_faces(first, second, to_second, tolerance,
                 [&](const PlacedFace& a, const PlacedFace& b) {
                   return visit_point(0, a.leaf, a.face) || visit_point(1, b.leaf, b.face) ||
                          CrossingSampler(a, b, tolerance, visit).run();
                 });
}

}  // namespace aktis
