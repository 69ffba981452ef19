#include "tests/unit/io/gdml/navigation/random_geometry.hpp"

#include <G4Box.hh>
#include <G4Cons.hh>
#include <G4Ellipsoid.hh>
#include <G4GeometryManager.hh>
#include <G4IntersectionSolid.hh>
#include <G4LogicalVolume.hh>
#include <G4LogicalVolumeStore.hh>
#include <G4NistManager.hh>
#include <G4Orb.hh>
#include <G4PVDivision.hh>
#include <G4PVPlacement.hh>
#include <G4PVReplica.hh>
#include <G4PhysicalVolumeStore.hh>
#include <G4SolidStore.hh>
#include <G4SubtractionSolid.hh>
#include <G4Torus.hh>
#include <G4Tubs.hh>
#include <G4UnionSolid.hh>

namespace aktis::gdml_test {
namespace {

G4LogicalVolume* volume_of(G4VSolid* solid) {
  return new G4LogicalVolume(solid, G4NistManager::Instance()->FindOrBuildMaterial("G4_AIR"),
                             solid->GetEntityType());
}

/// The middle of Geant4's thick surface, from the origin. DistanceToOut() is wrong on some lines.
G4ThreeVector surface_point(const G4VSolid& solid, const G4ThreeVector& towards) {
  double sum = 0;
  for (const EInside inner : {kSurface, kInside}) {
    double low = 0, high = RandomGeometry::radius;
    for (int i = 0; i < 56; ++i) {
      const double middle = 0.5 * (low + high);
      (solid.Inside(middle * towards) >= inner ? low : high) = middle;
    }
    sum += low;
  }
  return 0.5 * sum * towards;
}

}  // namespace

RandomGeometry::RandomGeometry(std::uint64_t seed) : random(seed) {
  const double offset = random.rng.below(4) == 0 ? 2000 : 0, half = offset + 2 * radius;
  world =
      new G4PVPlacement({}, volume_of(new G4Box("", half, half, half)), "world", nullptr, false, 0);
  pose_ = random.placement(offset);
  if (random.rng.below(2) == 0) pose_ = pose_ * G4Rotate3D(0.7, {1, 2, 3});
  using Self = RandomGeometry;
  const auto arrangements = std::array{
      &Self::add_boolean,  &Self::add_coats,  &Self::add_shells,      &Self::add_cut_pair,
      &Self::add_cut_pair, &Self::add_slices, &Self::add_convex_pair, &Self::add_ring_contact};
  (this->*arrangements[seed % arrangements.size()])();
  target = from_geant4(pose_.getRotation() * to_geant4(target) + pose_.getTranslation());
  axis = from_geant4(pose_.getRotation() * to_geant4(axis));
  G4GeometryManager::GetInstance()->CloseGeometry(false);
}

RandomGeometry::~RandomGeometry() {
  G4GeometryManager::GetInstance()->OpenGeometry();
  G4PhysicalVolumeStore::Clean();
  G4LogicalVolumeStore::Clean();
  G4SolidStore::Clean();
}

G4LogicalVolume* RandomGeometry::place(G4VSolid* solid, const G4Transform3D& where,
                                       G4LogicalVolume* mother) {
  G4LogicalVolume* volume = volume_of(solid);
  new G4PVPlacement(mother != nullptr ? where : pose_ * where, volume, volume->GetName(),
                    mother != nullptr ? mother : world->GetLogicalVolume(), false, 0);
  return volume;
}

double RandomGeometry::distance() {
  return std::array{0.0, 150e-6, 4e-3, 0.5}[random.rng.below(4)];
}

void RandomGeometry::add_boolean() { place(random.boolean(1 + random.rng.below(8))); }

/// Each daughter is flush with its mother's ends, and may fill her.
void RandomGeometry::add_coats() {
  const SolidFamily make = random.family();
  const double first = distance(), second = first + distance();
  place(make(0, {}), {}, place(make(first, {}), {}, place(make(second, {}))));
}

void RandomGeometry::add_shells() {
  const SolidFamily make = random.family();
  place(make(0, {}));
  double outer = 0;
  for (int i = 0; i < 2; ++i) {
    const double inner = outer + (random.rng.below(2) == 0 ? 0 : distance());
    outer = inner + std::max(distance(), 150e-6);
    place(make(outer, inner));
  }
}

/// A solid in the hole that was cut for it; or the pieces of two, as siblings or as daughters.
void RandomGeometry::add_cut_pair() {
  G4VSolid* a = random.boolean(1 + random.rng.below(2));
  const SolidFamily make = random.family();
  G4VSolid* b = make(0, {});
  const G4Transform3D where = random.placement(8);
  const int choice = random.rng.below(5);
  if (choice < 2) {
    place(combined<G4SubtractionSolid>(a, make(choice * distance(), {}), where));
    place(b, where);
  } else if (choice == 2) {
    place(combined<G4IntersectionSolid>(a, b, where), {}, place(a));
  } else {
    G4LogicalVolume* mother = choice == 3 ? nullptr : place(combined<G4UnionSolid>(a, b, where));
    place(combined<G4IntersectionSolid>(a, b, where), {}, mother);
    place(combined<G4SubtractionSolid>(b, a, where.inverse()), where, mother);
  }
}

/// A division or a replica. Geant4 misplaces the sectors of a division along phi.
void RandomGeometry::add_slices() {
  using Kind = RandomSolids::Kind;
  const auto kind = static_cast<Kind>(random.rng.below(Kind::para + 1));
  const SolidFamily make = random.family(kind);
  G4LogicalVolume* mother = place(make(0, {}));
  G4VSolid* slice = make(0, {});
  G4LogicalVolume* daughter = volume_of(slice);
  has_copies = true;
  const int count = 2 + random.rng.below(3), choice = random.rng.below(3);
  const auto replicate = [&](EAxis along, double start, double size) {
    new G4PVReplica("replica", daughter, mother, along, count, size / count, start);
  };
  const auto replicate_sector = [&](auto& solid) {
    const double start = solid.GetStartPhiAngle(), sweep = solid.GetDeltaPhiAngle();
    solid.SetDeltaPhiAngle(sweep / count);
    solid.SetStartPhiAngle(-sweep / count / 2);
    replicate(kPhi, start, sweep);
  };
  auto* box = dynamic_cast<G4Box*>(slice);
  auto* tube = dynamic_cast<G4Tubs*>(slice);
  auto* cone = dynamic_cast<G4Cons*>(slice);
  if (box != nullptr && choice == 2) {
    box->SetZHalfLength(box->GetZHalfLength() / count);
    replicate(kZAxis, 0, 2 * count * box->GetZHalfLength());
  } else if (tube != nullptr && choice == 0) {
    replicate(kRho, tube->GetInnerRadius(), tube->GetOuterRadius() - tube->GetInnerRadius());
  } else if (tube != nullptr && choice == 1) {
    replicate_sector(*tube);
  } else if (cone != nullptr && choice == 1) {
    replicate_sector(*cone);
  } else {
    const bool by_radius =
        kind == Kind::polycone || kind == Kind::polyhedra || (cone != nullptr && choice == 0);
    const EAxis along = by_radius                                 ? kRho
                        : kind == Kind::box || kind == Kind::para ? static_cast<EAxis>(choice)
                                                                  : kZAxis;
    new G4PVDivision("division", daughter, mother, along, count, 0.0);
  }
}

/// Two convex solids on either side of a plane that is tangent to both.
void RandomGeometry::add_convex_pair() {
  G4VSolid* solids[] = {random.convex(), random.convex()};
  const double gap = random.rng.below(2) == 0 ? 0 : distance();
  for (const int side : {0, 1}) {
    const G4ThreeVector towards = random.direction();
    const G4ThreeVector point = surface_point(*solids[side], towards);
    const G4ThreeVector z = solids[side]->SurfaceNormal(point).unit(), x = z.orthogonal().unit();
    const G4Transform3D from_contact(G4RotationMatrix(x, z.cross(x), z), point);
    place(solids[side], G4TranslateZ3D(side * gap) * G4RotateX3D(side * pi) *
                            G4RotateZ3D(random.between(0, 2 * pi, pi / 2)) *
                            from_contact.inverse());
  }
  axis = {0, 0, 1};
}

/// Solids that are tangent all along a circle.
void RandomGeometry::add_ring_contact() {
  const double r = random.between(3, 10, 5), ring = r + random.between(3, 10, 5);
  const double gap = random.rng.below(2) == 0 ? 0 : distance();
  const double sweep = std::min(random.between(pi / 2, 3 * pi, pi / 2), 2 * pi);
  const auto place_torus = [&] { place(new G4Torus("", 0, r, ring, -pi / 4, sweep)); };
  axis = {1, 0, 0};
  switch (random.rng.below(5)) {
    case 0:
      place_torus();
      place(new G4Tubs("", 0, ring - r - gap, 20, 0, 2 * pi));
      target = {ring - r, 0, 0};
      break;
    case 1:
      place_torus();
      place(new G4Box("", 30, 30, 5), G4TranslateZ3D(r + gap + 5));
      target = {ring, 0, r};
      axis = {0, 0, 1};
      break;
    case 2:
      place(new G4Orb("", r - gap), G4TranslateX3D(ring),
            place(new G4Torus("", 0, r, ring, -pi / 2, pi / 2 + sweep * 0.75)));
      target = {ring + r, 0, 0};
      break;
    case 3:
      place(new G4Ellipsoid("", r, r, ring), {},
            place(new G4Tubs("", 0, r + gap, ring + gap, 0, 2 * pi)));
      target = {r, 0, 0};
      break;
    default:
      place(new G4Orb("", 0.8 * r - gap), {},
            place(new G4Cons("", 0, r / 4, 0, 1.75 * r, r, 0, 2 * pi)));
      axis = {0.8, 0, -0.6};
      target = 0.8 * r * axis;
  }
}

}  // namespace aktis::gdml_test
