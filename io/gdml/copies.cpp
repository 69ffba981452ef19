#include "io/gdml/copies.hpp"

#include <G4Box.hh>
#include <G4IntersectionSolid.hh>
#include <G4LogicalVolume.hh>
#include <G4NavigationHistory.hh>
#include <G4TouchableHistory.hh>
#include <G4Tubs.hh>
#include <G4VDivisionParameterisation.hh>
#include <G4VPhysicalVolume.hh>

namespace aktis::gdml {
namespace {

struct Replication {
  explicit Replication(const G4VPhysicalVolume& volume) {
    G4bool consuming = false;
    volume.GetReplicationData(axis, count, width, offset, consuming);
  }

  EAxis axis = kUndefined;
  G4int count = 1;
  G4double width = 0, offset = 0;
};

Transform placement_of(const G4VPhysicalVolume& volume) {
  const G4RotationMatrix r = volume.GetObjectRotationValue();
  const G4ThreeVector t = volume.GetObjectTranslation();
  return {{{r.xx(), r.xy(), r.xz()}, {r.yx(), r.yy(), r.yz()}, {r.zx(), r.zy(), r.zz()}},
          {t.x(), t.y(), t.z()}};
}

Transform slice_placement(const Replication& r, int index) {
  if (r.axis == kPhi) {
    return {rotation_about({0, 0, 1}, (r.offset + r.width * (index + 0.5)) / CLHEP::deg), {}};
  }
  const auto along = [&](EAxis axis) {
    return r.axis == axis ? r.width * (index - 0.5 * (r.count - 1)) : 0;
  };
  return {{}, {along(kXAxis), along(kYAxis), along(kZAxis)}};
}

template <class Solid, class... Arguments>
Solid* make_solid(OwnSolids& own, const Arguments&... arguments) {
  const auto solid = std::make_shared<Solid>(arguments...);
  own.push_back(solid);
  return solid.get();
}

/// Geant4 navigates a replica as a slice of its mother, whatever solid it was given. That solid
/// serves only where the slice has no simple form.
const G4VSolid* slice(const G4VSolid& given, const G4VSolid& mother, const Replication& r,
                      int index, OwnSolids& own) {
  const G4String name = given.GetName();
  const double half = r.width / 2;
  const double inner = r.offset + r.width * index;
  const auto* box = dynamic_cast<const G4Box*>(&mother);
  if (box != nullptr && r.axis != kPhi && r.axis != kRho) {
    return make_solid<G4Box>(own, name, r.axis == kXAxis ? half : box->GetXHalfLength(),
                             r.axis == kYAxis ? half : box->GetYHalfLength(),
                             r.axis == kZAxis ? half : box->GetZHalfLength());
  }
  const auto* tube = dynamic_cast<const G4Tubs*>(&mother);
  if (tube != nullptr && r.axis != kXAxis && r.axis != kYAxis) {
    return make_solid<G4Tubs>(own, name, r.axis == kRho ? inner : tube->GetInnerRadius(),
                              r.axis == kRho ? inner + r.width : tube->GetOuterRadius(),
                              r.axis == kZAxis ? half : tube->GetZHalfLength(),
                              r.axis == kPhi ? -half : tube->GetStartPhiAngle(),
                              r.axis == kPhi ? r.width : tube->GetDeltaPhiAngle());
  }
  if (r.axis != kRho) return &given;
  G4ThreeVector lower, upper;
  mother.BoundingLimits(lower, upper);
  auto* ring = make_solid<G4Tubs>(own, name, inner, inner + r.width,
                                  2 * std::max(-lower.z(), upper.z()), 0.0, CLHEP::twopi);
  return make_solid<G4IntersectionSolid>(own, name, const_cast<G4VSolid*>(&mother), ring);
}

Copy parameterised_copy(G4VPhysicalVolume& volume, int index, const G4NavigationHistory& path) {
  G4VPVParameterisation* rule = volume.GetParameterisation();
  G4VSolid* solid = rule->ComputeSolid(index, &volume);
  solid->ComputeDimensions(rule, index, &volume);
  rule->ComputeTransformation(index, &volume);
  // All of Geant4's divisions add their angles to one shared matrix, which it never resets.
  if (dynamic_cast<G4VDivisionParameterisation*>(rule) != nullptr &&
      volume.GetRotation() != nullptr) {
    *volume.GetRotation() = G4RotationMatrix();
    rule->ComputeTransformation(index, &volume);
  }
  const G4TouchableHistory mother(path);
  const G4Material* material = rule->ComputeMaterial(index, &volume, &mother);
  return {solid, material != nullptr ? material : volume.GetLogicalVolume()->GetMaterial(),
          placement_of(volume), index};
}

}  // namespace

void for_each_copy(G4VPhysicalVolume& volume, const G4VSolid* mother,
                   const G4NavigationHistory& path, OwnSolids& own,
                   const std::function<void(Copy)>& visit) {
  const G4LogicalVolume& logical = *volume.GetLogicalVolume();
  const G4VSolid* solid = nullptr;  // a replica's copies share one, unless they are rings
  for (int i = 0; i < volume.GetMultiplicity(); ++i) {
    if (volume.IsParameterised()) {
      visit(parameterised_copy(volume, i, path));
    } else if (volume.IsReplicated() && mother != nullptr) {
      const Replication r(volume);
      if (i == 0 || r.axis == kRho) solid = slice(*logical.GetSolid(), *mother, r, i, own);
      visit({solid, logical.GetMaterial(), slice_placement(r, i), i});
    } else {
      visit({logical.GetSolid(), logical.GetMaterial(), placement_of(volume), volume.GetCopyNo()});
    }
  }
}

}  // namespace aktis::gdml
