// The crossings of a straight ray, as Aktis and as Geant4 find them.
#pragma once

#include <G4Navigator.hh>
#include <map>

#include "geometry/scene/scene_data.hpp"
#include "io/gdml/convert.hpp"

namespace aktis::gdml_test {

struct Crossing {
  double distance;
  Vec3d normal;             ///< against the ray
  std::uint32_t solid;      ///< the placed solid whose volume lies beyond; none outside the world
  Vec3d before{}, after{};  ///< where Aktis starts a photon again
};

/// A ray that starts in the volume of a placed solid, and its crossings out to the world's edge.
struct Track {
  Ray ray;
  std::uint32_t solid;
  std::vector<Crossing> crossings{};
  bool lost = false;

  Vec3d direction() const { return normalized(cast<double>(ray.direction)); }
  Vec3d at(double distance) const { return fma(distance, direction(), ray.origin); }
  std::uint32_t solid_before(std::size_t i) const {
    return i == 0 ? solid : crossings[i - 1].solid;
  }
  std::uint32_t solid_at(double distance) const;
  /// A distance within each interval between its crossings and those of `other` that Geant4 can
  /// resolve.
  std::vector<double> midpoints(const Track& other) const;
  /// Without the layers that are thinner than `reach`, as beside a point of tangent contact.
  Track resolved(double reach) const;
  std::string text() const;
};

Track follow(const Scene& scene, const Ray& ray, std::uint32_t solid);

class Geant4Reference {
 public:
  /// Geant4's Inside() is trusted this far from a surface, in mm. Its angular tolerance of 1e-9
  /// makes the cut faces of these solids up to 5e-8 thick.
  static constexpr double resolution = 1e-7;

  Geant4Reference(G4VPhysicalVolume& world, const Conversion& conversion, const Scene& scene);

  /// By G4Navigator's steps, of which those between touching volumes have no length.
  Track follow(const Ray& ray, std::uint32_t solid);

  /// The others ask Geant4 only about points, and for no distance.
  std::uint32_t locate(const Vec3d& point);
  /// Whether a point and all within `reach` of it lie in another volume than `solid`'s.
  bool rules_out(std::uint32_t solid, const Vec3d& point, double reach);
  /// Whether the volumes change as claimed within `reach` of the crossing, across a surface
  /// with its normal.
  bool confirms(const Track& track, std::size_t crossing, double reach);

 private:
  using Path = std::vector<std::pair<const G4VPhysicalVolume*, int>>;

  std::uint32_t current_solid(const G4VPhysicalVolume* volume) const;
  Vec3d normal_of_located_solid(const Vec3d& point) const;

  G4Navigator navigator_;
  std::map<Path, std::uint32_t> solids_;
};

/// The limits within which two crossings agree: in mm along the normal, and in radians. Aktis
/// keeps normals as floats.
inline constexpr double distance_limit = 1e-8, angle_limit = 1e-6;

}  // namespace aktis::gdml_test
