// One face at a time, against Geant4's own G4OpBoundaryProcess: the fates, and the moments of the
// direction and the field on either side.
#include <gtest/gtest.h>

#include <G4Box.hh>
#include <G4LogicalSkinSurface.hh>
#include <G4LogicalVolume.hh>
#include <G4Navigator.hh>
#include <G4OpBoundaryProcess.hh>
#include <G4OpticalParameters.hh>
#include <G4PVPlacement.hh>
#include <G4SystemOfUnits.hh>
#include <G4TransportationManager.hh>
#include <array>

#include "core/physics/boundary.hpp"
#include "core/physics/optics_tables.hpp"

namespace aktis::test {
namespace {

using Type = Geant4Surface::Type;
using Model = Geant4Surface::Model;
using Finish = Geant4Surface::Finish;

constexpr int trials = 20'000;
constexpr double wavelength = 400;

/// Light from the index n1 down onto the plane z = 0.
struct Beam {
  double n1, n2;
  double angle, twist;  ///< in degrees; `twist` is the polarisation's angle from p

  Vec3d direction() const { return {std::sin(angle * deg), 0, -std::cos(angle * deg)}; }
  Vec3d field() const {
    const Vec3d s{0, 1, 0};
    return std::sin(twist * deg) * s + std::cos(twist * deg) * cross(direction(), s);
  }
};

class Moments {
 public:
  void add(Process fate, const Vec3d& d, const Vec3d& e) {
    if (is_fate(fate)) return add(fate == Process::detected ? 0 : 1, 1);
    const std::array<double, each_side> values{1,   d.x, d.z,       d.x * d.x, d.y * d.y, e.x,
                                               e.y, e.z, e.y * e.y, e.x * e.y, e.y * e.z};
    for (std::size_t i = 0; i < each_side; ++i) add(2 + i + (d.z > 0 ? 0 : each_side), values[i]);
  }

  /// Expects agreement within five standard errors, plus the rounding of floats.
  void expect_like(const Moments& other, bool with_field) const {
    for (std::size_t i = 0; i < sums_.size(); ++i) {
      if (!with_field && i >= 2 && (i - 2) % each_side >= before_field) continue;
      EXPECT_NEAR(sums_[i] / trials, other.sums_[i] / trials,
                  5 * std::sqrt((variance(i) + other.variance(i)) / trials) + 1e-5)
          << "moment " << i;
    }
  }

 private:
  static constexpr std::size_t each_side = 11, before_field = 5;

  void add(std::size_t i, double value) {
    sums_[i] += value;
    squares_[i] += value * value;
  }
  double variance(std::size_t i) const {
    return std::max(squares_[i] / trials - std::pow(sums_[i] / trials, 2), 0.0);
  }

  std::array<double, 2 + 2 * each_side> sums_{}, squares_{};
};

Moments in_aktis(const Geant4Surface& model, const Beam& beam) {
  std::vector<Material> materials(2);
  materials[0].refractive_index = Curve::constant(beam.n1);
  materials[1].refractive_index = Curve::constant(beam.n2);
  const OpticsTables tables(materials, {Surface{"", model}}, Velocity::phase);
  const OpticsView optics = tables.view(InPlace{});
  static std::uint64_t seed = 0;
  ++seed;
  Moments moments;
  for (std::uint64_t i = 0; i < trials; ++i) {
    Photon photon;
    photon.light = {cast<float>(beam.direction()), cast<float>(beam.field())};
    photon.wavelength = optics.find_bin(wavelength);
    const RandomStream draws{seed, {i}, 1};
    float weight = 1;
    const Process process = interact_at_boundary<FullOptics>(
        optics, optics.media[0], photon, 0, 1, {0, 0, 1}, draws.block(0), draws, weight);
    moments.add(process, cast<double>(photon.light.direction),
                cast<double>(photon.light.polarization));
  }
  return moments;
}

G4ThreeVector geant4_vector(const Vec3d& v) { return {v.x, v.y, v.z}; }
Vec3d own_vector(const G4ThreeVector& v) { return {v.x(), v.y(), v.z()}; }

void set(G4MaterialPropertiesTable& table, const char* key, const std::optional<Curve>& constant) {
  if (!constant) return table.RemoveProperty(key);
  table.AddProperty(key, std::vector{1 * eV, 9 * eV}, std::vector(2, constant->y[0]));
}

void fill(G4MaterialPropertiesTable& table, const Geant4Surface& s) {
  set(table, "REFLECTIVITY", s.reflectivity);
  set(table, "TRANSMITTANCE", s.transmittance);
  set(table, "EFFICIENCY", s.efficiency);
  set(table, "SPECULARLOBECONSTANT", s.lobe);
  set(table, "SPECULARSPIKECONSTANT", s.spike);
  set(table, "BACKSCATTERCONSTANT", s.backscatter);
  set(table, "RINDEX", s.gap_index);
  set(table, "COATEDRINDEX", s.coating_index);
  set(table, "REALRINDEX", s.complex_index ? s.complex_index->real : std::optional<Curve>());
  set(table, "IMAGINARYRINDEX",
      s.complex_index ? s.complex_index->imaginary : std::optional<Curve>());
  table.AddConstProperty("SURFACEROUGHNESS", s.roughness_nm * nm);
  table.AddConstProperty("COATEDTHICKNESS", s.coating_thickness_nm * nm);
  table.AddConstProperty("COATEDFRUSTRATEDTRANSMISSION", s.frustrated_transmission ? 1 : 0);
}

/// A block below z = 0 with a skin surface. Geant4's stores own its parts.
struct Geant4Face {
  G4Material* above = new G4Material("above", 1, 1 * g / mole, 1 * g / cm3);
  G4Material* below = new G4Material("below", 1, 1 * g / mole, 1 * g / cm3);
  G4OpticalSurface* skin = new G4OpticalSurface("skin");
  G4Navigator* navigator =
      G4TransportationManager::GetTransportationManager()->GetNavigatorForTracking();

  Geant4Face() {
    above->SetMaterialPropertiesTable(new G4MaterialPropertiesTable);
    below->SetMaterialPropertiesTable(new G4MaterialPropertiesTable);
    skin->SetMaterialPropertiesTable(new G4MaterialPropertiesTable);
    auto* world = new G4LogicalVolume(new G4Box("world", 100, 100, 100), above, "world");
    auto* block = new G4LogicalVolume(new G4Box("block", 50, 50, 10), below, "block");
    new G4PVPlacement(nullptr, {0, 0, -10}, block, "block", world, false, 0);
    new G4LogicalSkinSurface("skin", block, skin);
    navigator->SetWorldVolume(new G4PVPlacement(nullptr, {}, world, "world", nullptr, false, 0));
  }

  void choose(const Geant4Surface& s) const {
    const G4OpticalSurfaceFinish finishes[] = {polished, polishedfrontpainted, polishedbackpainted,
                                               ground,   groundfrontpainted,   groundbackpainted,
                                               etchedair};
    skin->SetType(s.type == Type::coated             ? coated
                  : s.type == Type::dielectric_metal ? dielectric_metal
                                                     : dielectric_dielectric);
    skin->SetModel(s.model == Model::unified ? unified : glisur);
    skin->SetFinish(finishes[static_cast<int>(s.finish)]);
    skin->SetSigmaAlpha(s.sigma_alpha);
    skin->SetPolish(s.polish);
  }

  /// Leaves the navigator and `step` as they are when a photon has reached the face.
  void move_to_face(const G4ThreeVector& direction, G4Step& step) const {
    const auto locate = [&](const G4ThreeVector& at, G4StepPoint& point, G4Material* material) {
      navigator->LocateGlobalPointAndSetup(at, &direction, material == below);
      point.SetPosition(at);
      point.SetTouchableHandle(navigator->CreateTouchableHistory());
      point.SetMaterial(material);
    };
    locate(-direction, *step.GetPreStepPoint(), above);
    double safety = 0;
    navigator->ComputeStep(-direction, direction, 10, safety);
    navigator->SetGeometricallyLimitedStep();
    locate({}, *step.GetPostStepPoint(), below);
    step.GetPostStepPoint()->SetStepStatus(fGeomBoundary);
  }
};

Moments in_geant4(const Geant4Surface& model, const Beam& beam) {
  static const Geant4Face face;
  set(*face.above->GetMaterialPropertiesTable(), "RINDEX", Curve::constant(beam.n1));
  set(*face.below->GetMaterialPropertiesTable(), "RINDEX", Curve::constant(beam.n2));
  fill(*face.skin->GetMaterialPropertiesTable(), model);
  face.choose(model);

  G4Step step;
  face.move_to_face(geant4_vector(beam.direction()), step);
  G4Track track(new G4DynamicParticle(G4OpticalPhoton::Definition(),
                                      geant4_vector(beam.direction()), hc / wavelength * eV),
                0, {});
  track.SetPolarization(geant4_vector(beam.field()));
  track.SetStep(&step);
  track.SetStepLength(1);
  G4OpticalParameters::Instance()->SetBoundaryVerboseLevel(0);
  G4OpBoundaryProcess process;
  Moments moments;
  for (int i = 0; i < trials; ++i) {
    const auto& change = dynamic_cast<G4ParticleChange&>(*process.PostStepDoIt(track, step));
    const G4ThreeVector direction = *change.GetMomentumDirection();
    const bool alive = change.GetTrackStatus() == fAlive;
    const bool detected = process.GetStatus() == Detection;
    moments.add(alive      ? Process::crossed
                : detected ? Process::detected
                           : Process::surface_absorbed,
                own_vector(direction),
                own_vector(change.GetPolarization()->perpPart(direction).unit()));
  }
  return moments;
}

constexpr Beam inward{1.1, 1.7, 72, 125}, outward{1.8, 1.3, 40, 35}, head_on{1.5, 1.2, 0, 20};

void compare(const Geant4Surface& s, std::initializer_list<Beam> beams, bool with_field = true) {
  for (const Beam& beam : beams) {
    SCOPED_TRACE(testing::Message() << "model " << static_cast<int>(s.model) << ", finish "
                                    << static_cast<int>(s.finish) << ", angle " << beam.angle);
    in_aktis(s, beam).expect_like(in_geant4(s, beam), with_field);
  }
}

/// Both models with each finish up to `last`, and with every property that could matter.
std::vector<Geant4Surface> every_finish(Type type, Finish last = Finish::ground_back_painted) {
  Geant4Surface s;
  s.type = type;
  s.sigma_alpha = 0.35;
  s.polish = 0.2;
  s.reflectivity = Curve::constant(0.8);
  s.transmittance = Curve::constant(0.05);
  s.efficiency = Curve::constant(0.3);
  s.lobe = Curve::constant(0.5);
  s.spike = Curve::constant(0.2);
  s.backscatter = Curve::constant(0.1);
  s.gap_index = Curve::constant(1.35);
  std::vector<Geant4Surface> surfaces;
  for (const Model model : {Model::glisur, Model::unified}) {
    for (int finish = 0; finish <= static_cast<int>(last); ++finish) {
      s.model = model;
      s.finish = static_cast<Finish>(finish);
      surfaces.push_back(s);
    }
  }
  return surfaces;
}

TEST(BoundaryProcess, AgreesOnDielectrics) {
  for (const Geant4Surface& s : every_finish(Type::dielectric_dielectric)) {
    compare(s, {inward, outward, head_on});
  }
}

TEST(BoundaryProcess, AgreesOnRoughnessAndEqualIndices) {
  for (Geant4Surface s : every_finish(Type::dielectric_dielectric)) {
    s.roughness_nm = 25;
    compare(s, {outward, {1.35, 1.35, 50, 125}});
  }
}

// Few photons slip past a paint unless the facets are steep and the gap is the denser medium.
TEST(BoundaryProcess, AgreesOnTheLeakThroughABackPaint) {
  Geant4Surface s = every_finish(Type::dielectric_dielectric).back();
  s.sigma_alpha = 1.5;
  s.reflectivity = s.lobe = Curve::constant(1);
  s.gap_index = Curve::constant(4);
  s.spike = {};
  compare(s, {{1.5, 1, 60, 45}});
}

TEST(BoundaryProcess, AgreesOnMetals) {
  for (Geant4Surface s : every_finish(Type::dielectric_metal, Finish::other)) {
    compare(s, {inward});
    s.reflectivity.reset();
    s.complex_index = {Curve::constant(1.2), Curve::constant(1.9)};
    // Where Geant4 means the field to be purely p, it leaves none.
    const bool sound = s.model == Model::glisur || s.finish == Finish::polished;
    compare(s, {sound ? inward : Beam{1.1, 1.7, 25, 125}}, sound);
  }
}

// Geant4's field is not a number after total internal reflection at a coating.
TEST(BoundaryProcess, AgreesOnCoatings) {
  for (Geant4Surface s : every_finish(Type::coated, Finish::ground)) {
    if (s.finish != Finish::polished && s.finish != Finish::ground) continue;
    s.sigma_alpha = 0.1;
    s.polish = 0.8;
    s.coating_index = Curve::constant(1.2);
    s.coating_thickness_nm = 90;
    compare(s, {inward});
    s.efficiency = {};
    compare(s, {inward, head_on, {1.6, 1.8, 55, 125}});
    s.frustrated_transmission = false;
    compare(s, {{1.6, 1.8, 50, 125}});
  }
}

}  // namespace
}  // namespace aktis::test
