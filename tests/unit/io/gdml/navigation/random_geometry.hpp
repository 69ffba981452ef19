// A random hierarchy of Geant4 volumes that touch or nearly touch, and never overlap.
#pragma once

#include "tests/unit/io/gdml/navigation/random_solids.hpp"

class G4LogicalVolume;
class G4VPhysicalVolume;

namespace aktis::gdml_test {

/// Only one may exist at a time: its end empties Geant4's stores.
class RandomGeometry {
 public:
  explicit RandomGeometry(std::uint64_t seed);
  RandomGeometry(const RandomGeometry&) = delete;
  RandomGeometry& operator=(const RandomGeometry&) = delete;
  ~RandomGeometry();

  /// No solid but the world reaches this far from `target`.
  static constexpr double radius = 200;

  RandomSolids random;
  G4VPhysicalVolume* world = nullptr;
  bool has_copies = false;  ///< of a replica or a division
  /// A point among the solids, and a direction. Where two solids are tangent, they are the point
  /// of contact and its normal.
  Vec3d target, axis = normalized(Vec3d{0.3827, 0.5431, 0.7474});

 private:
  /// Without a mother, the solid goes into the world.
  G4LogicalVolume* place(G4VSolid* solid, const G4Transform3D& where = {},
                         G4LogicalVolume* mother = nullptr);
  /// None, a coat of 150 nm, a gap of 4 um, or a plain one.
  double distance();

  void add_boolean();
  void add_coats();
  void add_shells();
  void add_cut_pair();
  void add_slices();
  void add_convex_pair();
  void add_ring_contact();

  G4Transform3D pose_;
};

}  // namespace aktis::gdml_test
