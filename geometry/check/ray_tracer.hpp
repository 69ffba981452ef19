// Straight flights through a scene on the host, by the rules that photons follow.
#pragma once

#include <functional>
#include <random>

#include "geometry/navigation/boundary/crossing.hpp"
#include "geometry/scene/scene_data.hpp"

namespace aktis::check {

struct Place {
  Vec3d position;
  std::uint32_t volume = world_volume;
  std::uint32_t medium = 0;
  std::uint32_t solid = none;  ///< the last one crossed, which gave the medium
};

struct Flight {
  Place start;
  Vec3f direction;
  /// After a clash, this is the passage for the medium that the face expects.
  BoundaryCrossing crossing;
  double length = 0;
  std::uint32_t expected = none;  ///< the medium that the face expects, if it is another

  bool meets_face() const { return crossing.kind != BoundaryCrossing::Kind::none; }
  bool clashes() const { return expected != none; }
  Vec3d at(double distance) const {
    return fma(distance, cast<double>(direction), start.position + cast<double>(crossing.shift));
  }
  /// Just short of the face, or at the end.
  Place before() const { return {at(length), start.volume, start.medium, start.solid}; }
  Place beyond() const;
};

/// Its random numbers are the same in every run.
class Tracer {
 public:
  // NOLINTNEXTLINE(bugprone-random-generator-seed): a config always gives the same findings
  explicit Tracer(const SceneData& scene) : scene_(scene), geometry_(scene.host_view()) {}

  /// To the first face, for at most `length`, and never out of the world.
  Flight fly(const Place& start, const Vec3f& direction, double length = HUGE_VAL);
  /// Crosses the whole world on a line through `point`.
  void cross_world(const Vec3d& point, const Vec3f& direction,
                   const std::function<void(const Flight&)>& visit);
  /// Comes to `point` from the edge of the world.
  Place arrive(const Vec3d& point, const Vec3f& direction);
  /// How many flights it has made, as a measure of work.
  std::uint64_t flights() const { return flights_; }

  double uniform() { return static_cast<double>(random_() >> 11U) * 0x1p-53; }
  template <class T>
  const T& any_of(const std::vector<T>& values) {
    return values[random_() % values.size()];
  }
  Vec3f any_direction();
  /// Successive values of `turn` visit all of a solid's facets, however small, in a spread order.
  Vec3d point_on(std::uint32_t placed, std::uint64_t turn);

 private:
  Place entrance(const Vec3d& point, const Vec3f& direction) const;

  const SceneData& scene_;
  GeometryView geometry_;
  std::mt19937_64 random_;
  std::uint64_t flights_ = 0;
};

/// A permutation of the numbers below `count` that spreads neighbours apart.
inline std::size_t scattered(std::uint64_t turn, std::size_t count) {
  constexpr std::uint64_t prime = 2654435761;
  return (turn % count) * prime % count;
}

}  // namespace aktis::check
