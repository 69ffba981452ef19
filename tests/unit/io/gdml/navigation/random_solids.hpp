// Random solids of every exact kind that Geant4 has. Geant4's store owns them.
#pragma once

#include <G4DisplacedSolid.hh>
#include <functional>

#include "tests/support/audited_scene.hpp"

namespace aktis::gdml_test {

inline G4ThreeVector to_geant4(const Vec3d& a) { return {a.x, a.y, a.z}; }
inline Vec3d from_geant4(const G4ThreeVector& a) { return {a.x(), a.y(), a.z()}; }

/// An operand of a boolean. Geant4's booleans may search without end where faces coincide, or go
/// on to infinity and crash. So it throws InputError for such a point, and once all operands have
/// been asked for `calls_left` distances.
class LimitedOperand : public G4DisplacedSolid {
 public:
  explicit LimitedOperand(G4VSolid* solid, const G4Transform3D& where = {})
      : G4DisplacedSolid("", solid, where) {}

  using G4DisplacedSolid::DistanceToIn, G4DisplacedSolid::DistanceToOut;
  double DistanceToIn(const G4ThreeVector& p, const G4ThreeVector& v) const override {
    count_call(p);
    return G4DisplacedSolid::DistanceToIn(p, v);
  }
  double DistanceToOut(const G4ThreeVector& p, const G4ThreeVector& v, bool wants_normal,
                       bool* valid, G4ThreeVector* normal) const override {
    count_call(p);
    return G4DisplacedSolid::DistanceToOut(p, v, wants_normal, valid, normal);
  }

  EInside Inside(const G4ThreeVector& p) const override {
    return p.mag() < 1e6 ? G4DisplacedSolid::Inside(p) : kOutside;
  }

  static inline std::int64_t calls_left = 0;

 private:
  static void count_call(const G4ThreeVector& p) {
    if (--calls_left < 0 || !(p.mag() < 1e6))
      throw InputError("a boolean", "Geant4 gets no result");
  }
};

template <class Boolean>
G4VSolid* combined(G4VSolid* a, G4VSolid* b, const G4Transform3D& where = {}) {
  return new Boolean("", new LimitedOperand(a), new LimitedOperand(b, where));
}

/// Makes a solid whose outer wall is moved out by `outer`, and whose ends stay where they are. With
/// `inner`, it makes only the layer between two such walls.
using SolidFamily = std::function<G4VSolid*(double outer, std::optional<double> inner)>;

class RandomSolids {
 public:
  /// The first kinds are those that Geant4 can divide.
  enum Kind {
    box,
    tube,
    cone,
    polycone,
    polyhedra,
    trd,
    para,
    sphere,
    orb,
    torus,
    generic_polycone,
    ellipsoid,
    elliptical_tube,
    elliptical_cone,
    paraboloid,
    hyperboloid,
    cut_tube,
    trap,
    tet,
    extruded,
    tessellated,
    kinds
  };

  /// Half of all seeds round sizes, angles and placements to a coarse grid, so that faces are often
  /// flush or tangent, and edges meet.
  explicit RandomSolids(std::uint64_t seed) : rng(seed), on_grid_(rng.below(2) == 0) {}

  double between(double lower, double upper, double grid);
  G4Transform3D placement(double reach);
  G4ThreeVector direction();

  /// With `whole`, it has no hole and no angle range.
  SolidFamily family(Kind kind, bool whole = false);
  /// Of any kind, and perhaps scaled or reflected.
  SolidFamily family() { return transformed(family(static_cast<Kind>(rng.below(kinds)))); }
  /// It holds the origin.
  G4VSolid* convex();
  /// Of this many operands. It has no G4MultiUnion, in which Geant4's navigator may crash.
  G4VSolid* boolean(int operands);

  test::Rng rng;

 private:
  SolidFamily transformed(SolidFamily plain);

  bool on_grid_;
};

}  // namespace aktis::gdml_test
