#include "tests/unit/io/gdml/navigation/reference.hpp"

#include <fmt/format.h>

#include <G4TouchableHistory.hh>

#include "geometry/navigation/navigator.hpp"
#include "geometry/scene/locate.hpp"
#include "tests/unit/io/gdml/navigation/random_solids.hpp"

namespace aktis::gdml_test {
namespace {

constexpr int max_steps = 200, max_calls = 10'000;

}  // namespace

std::uint32_t Track::solid_at(double distance) const {
  std::size_t next = 0;
  while (next < crossings.size() && crossings[next].distance < distance) ++next;
  return solid_before(next);
}

std::vector<double> Track::midpoints(const Track& other) const {
  std::vector<double> distances{0};
  for (const Track* track : {this, &other}) {
    for (const Crossing& crossing : track->crossings) distances.push_back(crossing.distance);
  }
  std::sort(distances.begin(), distances.end());
  std::vector<double> result;
  // Off centre, since the middle of a chord often lies on a face between two operands.
  for (std::size_t i = 0; i + 1 < distances.size(); ++i) {
    const double length = distances[i + 1] - distances[i];
    if (length > Geant4Reference::resolution) result.push_back(distances[i] + 0.47 * length);
  }
  return result;
}

Track Track::resolved(double reach) const {
  Track result{ray, solid, {}, lost};
  std::vector<Crossing>& list = result.crossings;
  for (const Crossing& next : crossings) {
    const auto is_thin = [&](const Crossing& last) {
      const double cosine = std::max(std::abs(dot(last.normal, direction())), 0x1p-12);
      return (next.distance - last.distance) * cosine < reach;
    };
    if (!list.empty() && is_thin(list.back())) {
      list.back().solid = next.solid;
      list.back().after = next.after;
    } else {
      list.push_back(next);
    }
    if (next.solid == result.solid_before(list.size() - 1)) list.pop_back();
  }
  return result;
}

std::string Track::text() const {
  const auto& [o, d] = ray;
  std::string result = fmt::format("from ({}, {}, {}) along ({}, {}, {}) in solid {}{}\n", o.x, o.y,
                                   o.z, d.x, d.y, d.z, solid, lost ? ", lost" : "");
  for (const Crossing& c : crossings) {
    result += fmt::format("  at {:.10f} into {}, normal ({:.7f}, {:.7f}, {:.7f})\n", c.distance,
                          c.solid, c.normal.x, c.normal.y, c.normal.z);
  }
  return result;
}

Track follow(const Scene& scene, const Ray& ray, std::uint32_t solid) {
  using Kind = BoundaryCrossing::Kind;
  const GeometryView geometry = scene.data().host_view();
  Track track{ray, solid};
  Ray rest = ray;
  HitCandidate face;
  for (int step = 0; solid != none && !track.lost; ++step) {
    const std::uint32_t volume = geometry.sides[solid].volume;
    const BoundaryCrossing found =
        trace_segment(geometry, rest, volume, geometry.volumes[volume].medium, 1e5F, face);
    track.lost = found.kind == Kind::none || found.kind == Kind::inconsistent || step == max_steps;
    if (found.kind != Kind::graze && !track.lost) {
      solid = geometry.volumes[found.volume].solid;
      const double bump = geometry.bump_distance / std::abs(dot(found.normal, rest.direction));
      const double to_face = std::min(found.before + bump, 0.5 * (found.before + found.after));
      track.crossings.push_back({dot(rest.at(to_face) - ray.origin, track.direction()),
                                 cast<double>(found.normal), solid, rest.at(found.before),
                                 rest.at(found.after)});
    }
    rest.origin = rest.at(found.after);
  }
  return track;
}

Geant4Reference::Geant4Reference(G4VPhysicalVolume& world, const Conversion& conversion,
                                 const Scene& scene) {
  navigator_.SetWorldVolume(&world);
  for (std::uint32_t i = 0; i < scene.statistics().placed_solids; ++i) {
    Path path;
    for (const PathStep& step : scene.path(i)) {
      path.emplace_back(conversion.physical[step.physical], step.number);
    }
    solids_[path] = i;
  }
}

std::uint32_t Geant4Reference::current_solid(const G4VPhysicalVolume* volume) const {
  if (volume == nullptr) return none;
  const std::unique_ptr<G4TouchableHistory> history(navigator_.CreateTouchableHistory());
  Path path;
  for (int up = history->GetHistoryDepth(); up >= 0; --up) {
    path.emplace_back(history->GetVolume(up),
                      up == history->GetHistoryDepth() ? 0 : history->GetReplicaNumber(up));
  }
  const auto known = solids_.find(path);
  return known != solids_.end() ? known->second : none - 1;  // Aktis takes it to be empty
}

Track Geant4Reference::follow(const Ray& ray, std::uint32_t solid) {
  Track track{ray, solid};
  const G4ThreeVector direction = to_geant4(track.direction());
  G4ThreeVector point = to_geant4(ray.origin);
  double distance = 0, safety = 0;
  int stalls = 0;
  LimitedOperand::calls_left = max_calls;
  try {
    navigator_.ResetStackAndState();
    const G4VPhysicalVolume* first =
        navigator_.LocateGlobalPointAndSetup(point, &direction, false, false);
    track.crossings.push_back({0, -track.direction(), current_solid(first)});
    for (int step = 0; track.crossings.back().solid != none && !track.lost; ++step) {
      const double length = navigator_.ComputeStep(point, direction, 1e5, safety);
      track.lost = !(length < 1e5);
      if (track.lost) break;
      distance += length;
      point += length * direction;
      navigator_.SetGeometricallyLimitedStep();
      const G4VPhysicalVolume* next = navigator_.LocateGlobalPointAndSetup(point, &direction);
      bool valid = false;
      // At the world's edge, Geant4 has no normal.
      const G4ThreeVector normal =
          next == nullptr ? direction : navigator_.GetGlobalExitNormal(point, &valid);
      track.crossings.push_back({distance, -from_geant4(normal), current_solid(next)});
      // After ten steps of no length, Geant4 would push the photon on, and search for overlaps.
      stalls = length < distance_limit ? stalls + 1 : 0;
      track.lost = step == max_steps || stalls == 9;
    }
  } catch (const InputError&) {
    track.lost = true;
  }
  return track;
}

std::uint32_t Geant4Reference::locate(const Vec3d& point) {
  return current_solid(navigator_.LocateGlobalPointAndSetup(to_geant4(point), nullptr, false));
}

bool Geant4Reference::rules_out(std::uint32_t solid, const Vec3d& point, double reach) {
  const std::uint32_t there = locate(point);
  for (int i = 0; i < 32 && there != solid; ++i) {
    if (locate(fma(reach, cast<double>(fibonacci_direction(i, 32)), point)) != there) return false;
  }
  return there != solid;
}

Vec3d Geant4Reference::normal_of_located_solid(const Vec3d& point) const {
  const std::unique_ptr<G4TouchableHistory> history(navigator_.CreateTouchableHistory());
  const G4ThreeVector local =
      navigator_.GetGlobalToLocalTransform().TransformPoint(to_geant4(point));
  LimitedOperand::calls_left = max_calls;
  return from_geant4(navigator_.GetLocalToGlobalTransform()
                         .TransformAxis(history->GetSolid()->SurfaceNormal(local))
                         .unit());
}

bool Geant4Reference::confirms(const Track& track, std::size_t crossing, double reach) {
  const Crossing& claim = track.crossings[crossing];
  const std::uint32_t before = track.solid_before(crossing);
  const Vec3d point = track.at(claim.distance), normal = claim.normal;
  bool has_normal = false;
  for (const double side : {reach, -reach}) {
    if (locate(fma(side, normal, point)) != (side > 0 ? before : claim.solid)) return false;
    const Vec3d own = normal_of_located_solid(point);
    has_normal = has_normal || std::min(norm(normal - own), norm(normal + own)) <= angle_limit;
  }
  if (has_normal) return true;
  // A boolean may give the normal of a hidden face. This is the surface's height above the claimed
  // tangent plane, by bisection.
  const auto height = [&](const Vec3d& step) {
    double low = -norm(step), high = norm(step);
    for (int i = 0; i < 30; ++i) {
      const double middle = 0.5 * (low + high);
      (locate(fma(middle, normal, point + step)) == before ? high : low) = middle;
    }
    return low;
  };
  // The long step may pass an edge, and the short one is near the rounding of distant points.
  const auto is_level = [&](const Vec3d& tangent) {
    const auto fits = [&](double step) {
      return std::abs(height(step * tangent) - height(-step * tangent)) <= 2 * step * angle_limit;
    };
    return fits(1e-4) || fits(2e-6);
  };
  const auto [u, v] = tangents(normal);
  return is_level(u) && is_level(v);
}

}  // namespace aktis::gdml_test
