// Traces rays through a scene on the host, by the rules that photons follow.
#pragma once

#include <functional>
#include <random>

#include "geometry/navigation/boundary/crossing.hpp"
#include "geometry/scene/scene_data.hpp"

namespace aktis::check {

struct RayState {
  Vec3d position;
  std::uint32_t volume = world_volume;
  std::uint32_t medium = 0;
  std::uint32_t solid = none;  ///< the last solid crossed, which gave the medium
};

/// A straight ray from its start to the next face, or to the end of its length.
struct TracedSegment {
  RayState start;
  Vec3f direction;
  /// After a mismatch, this is the crossing for the medium that the face expects.
  BoundaryCrossing crossing;
  double length = 0;
  std::uint32_t expected = none;  ///< the medium that the face expects, if it is another

  bool meets_face() const { return crossing.kind != BoundaryCrossing::Kind::none; }
  bool is_mismatch() const { return expected != none; }
  Vec3d at(double distance) const {
    return fma(distance, cast<double>(direction), start.position + cast<double>(crossing.shift));
  }
  /// The ray just before the face, or at its end.
  RayState before() const { return {at(length), start.volume, start.medium, start.solid}; }
  RayState beyond() const;
};

/// Traces and samples rays. Its random numbers are the same in every run.
class RayTracer {
 public:
  // NOLINTNEXTLINE(bugprone-random-generator-seed): a config always gives the same findings
  explicit RayTracer(const SceneData& scene) : scene_(scene), geometry_(scene.host_view()) {}

  /// Traces to the first face, for at most `length`, and never out of the world.
  TracedSegment trace(const RayState& start, const Vec3f& direction, double length = HUGE_VAL);
  /// Crosses the whole world on a line through `point`.
  void cross_world(const Vec3d& point, const Vec3f& direction,
                   const std::function<void(const TracedSegment&)>& visit);
  /// The state of a ray that gets to `point` from the edge of the world.
  RayState arrive(const Vec3d& point, const Vec3f& direction);
  /// How many segments it has traced, as a measure of work.
  std::uint64_t segments() const { return segments_; }

  double uniform() { return static_cast<double>(random_() >> 11U) * 0x1p-53; }
  template <class T>
  const T& choose(const std::vector<T>& values) {
    return values[random_() % values.size()];
  }
  Vec3f random_direction();
  /// A random point on a solid. Successive values of `turn` visit all of a solid's faces, however
  /// small, in a spread order.
  Vec3d point_on(std::uint32_t placed, std::uint64_t turn);

 private:
  RayState entrance(const Vec3d& point, const Vec3f& direction) const;
  Vec3d point_in(const Triangle& triangle);
  Vec3d point_on(const Boundary& boundary, const BoundaryFace& face);

  const SceneData& scene_;
  GeometryView geometry_;
  std::mt19937_64 random_;
  std::uint64_t segments_ = 0;
};

/// A permutation of the numbers below `count` that spreads neighbours apart.
inline std::size_t permuted_index(std::uint64_t turn, std::size_t count) {
  constexpr std::uint64_t prime = 2654435761;
  return (turn % count) * prime % count;
}

}  // namespace aktis::check
