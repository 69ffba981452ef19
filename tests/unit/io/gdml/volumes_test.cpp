// The converted tree against Geant4's navigator.
#include <gmock/gmock.h>

#include <G4Box.hh>
#include <G4GeometryManager.hh>
#include <G4LogicalVolume.hh>
#include <G4Navigator.hh>
#include <G4NistManager.hh>
#include <G4Orb.hh>
#include <G4PVParameterised.hh>
#include <G4PVPlacement.hh>
#include <G4TouchableHistory.hh>
#include <G4VNestedParameterisation.hh>
#include <algorithm>
#include <cmath>
#include <random>
#include <set>

#include "geometry/shapes/faces/boundary.hpp"
#include "io/gdml/convert.hpp"
#include "io/gdml/gdml_file.hpp"
#include "io/gdml/geant4_messages.hpp"
#include "tests/support/files.hpp"
#include "tests/support/gdml_text.hpp"

namespace aktis::gdml_test {
namespace {

bool holds(const Box& box, const Vec3d& p) {
  return std::abs(p.x) < box.size.x / 2 && std::abs(p.y) < box.size.y / 2 &&
         std::abs(p.z) < box.size.z / 2;
}

bool holds(const Sphere& sphere, const Vec3d& p) {
  return dot(p, p) < sphere.radius * sphere.radius;
}

bool holds(const Tube& tube, const Vec3d& p) {
  const double r = std::hypot(p.x, p.y);
  const double angle = std::fmod(std::atan2(p.y, p.x) * 180 / pi - tube.start_angle + 1080, 360);
  return r < tube.radius && r > tube.inner_radius && std::abs(p.z) < tube.height / 2 &&
         angle < tube.sweep_angle;
}

/// The meshes here are convex.
bool holds(const Mesh& mesh, const Vec3d& p) {
  return std::all_of(mesh.triangles.begin(), mesh.triangles.end(), [&](const TriangleIndices& t) {
    const Vec3d& a = mesh.vertices[t[0]];
    return dot(cross(mesh.vertices[t[1]] - a, mesh.vertices[t[2]] - a), p - a) < 0;
  });
}

bool holds(const CsgSolid& solid, const Vec3d& p) { return solid.boundary().winding(p) > 0; }

bool holds(const Wires& /*wires*/, const Vec3d& /*p*/) { throw std::logic_error("wires"); }

/// "/NAME:NUMBER" for each volume below `mother`, and then the material.
std::string locate(const Conversion& conversion, std::uint32_t mother, const Vec3d& point) {
  const Detector& detector = conversion.detector;
  for (const std::uint32_t daughter : detector.tree->logical[mother].daughters) {
    for (const PhysicalVolume::Copy& copy : detector.tree->physical[daughter].copies) {
      const LogicalVolume& volume = detector.tree->logical[copy.logical];
      const Vec3d local = copy.placement.to_local(point);
      const Vec3d p = volume.shape_placement.to_local(local);
      if (std::visit([&p](const auto& shape) { return holds(shape, p); },
                     detector.shapes[*volume.shape])) {
        return "/" + conversion.physical[daughter]->GetName() + ":" + std::to_string(copy.number) +
               locate(conversion, copy.logical, local);
      }
    }
  }
  return " " + detector.materials[detector.tree->logical[mother].material].name;
}

std::string locate(G4Navigator& navigator, const Vec3d& p) {
  const G4VPhysicalVolume* volume =
      navigator.LocateGlobalPointAndSetup({p.x, p.y, p.z}, nullptr, false);
  const std::unique_ptr<G4TouchableHistory> history(navigator.CreateTouchableHistory());
  std::string path;
  for (int up = history->GetHistoryDepth() - 1; up >= 0; --up) {
    path += "/" + history->GetVolume(up)->GetName() + ":" +
            std::to_string(history->GetReplicaNumber(up));
  }
  return path + " " + volume->GetLogicalVolume()->GetMaterial()->GetName();
}

class Volumes : public testing::Test {
 protected:
  void open(const Gdml& gdml) {
    folder_.write("test.gdml", gdml.text());
    file.emplace(folder_ / "test.gdml", warnings_);
  }

  /// Random points must lie where Geant4 finds them, and reach `places` different ones.
  VolumeTree expect_agreement(std::size_t places) {
    const Conversion conversion = convert_volumes(file->world(), {}, warnings_);
    const VolumeTree& tree = *conversion.detector.tree;
    const Geant4Messages silence("");
    G4GeometryManager::GetInstance()->CloseGeometry();
    G4Navigator navigator;
    navigator.SetWorldVolume(&file->world());
    std::mt19937_64 random(1);
    std::uniform_real_distribution<double> coordinate(-99, 99);
    std::set<std::string> seen;
    for (int i = 0; i < 20000 && !HasFailure(); ++i) {
      const Vec3d p{coordinate(random), coordinate(random), coordinate(random)};
      const std::string found = locate(conversion, tree.physical[tree.world].copies[0].logical, p);
      EXPECT_EQ(found, locate(navigator, p));
      seen.insert(found);
    }
    EXPECT_EQ(seen.size(), places);
    EXPECT_THAT(warnings_, testing::IsEmpty());
    return tree;
  }

  std::optional<GdmlFile> file;

 private:
  test::ScratchFolder folder_;
  Warnings warnings_;
};

std::string at(int x, int y, int z) {
  return "<position name='p' x='" + std::to_string(x) + "' y='" + std::to_string(y) + "' z='" +
         std::to_string(z) + "'/>";
}

const std::string turned = "<rotation name='r' x='10' y='25' z='40' unit='deg'/>";

std::string replicas(const std::string& volume, int count, const std::string& axis,
                     const std::string& unit, int width, int offset) {
  return "<replicavol number='" + std::to_string(count) + "'><volumeref ref='" + volume +
         "'/><replicate_along_axis><direction " + axis + "='1'/><width value='" +
         std::to_string(width) + "' unit='" + unit + "'/><offset value='" + std::to_string(offset) +
         "' unit='" + unit + "'/></replicate_along_axis></replicavol>";
}

TEST_F(Volumes, PlacementsAssembliesAndReflections) {
  Gdml gdml;
  gdml.solids =
      "<trd name='wedge' x1='60' x2='30' y1='50' y2='40' z='40'/>" + Gdml::box("chip", 20, 12, 10);
  gdml.volumes = Gdml::volume("Chip", "chip", "G4_Si") +
                 Gdml::volume("Wedge", "wedge", "G4_WATER",
                              Gdml::place("chip", "Chip", at(4, 2, -6) + turned)) +
                 "<assembly name='Pair'>" + Gdml::place("a", "Wedge", at(-40, 0, 0) + turned) +
                 Gdml::place("b", "Wedge", at(40, 0, 0)) + "</assembly>";
  gdml.in_world =
      Gdml::place("pair", "Pair", at(0, 0, 50) + "<rotation name='r' z='30' unit='deg'/>") +
      Gdml::place("plain", "Wedge", at(-50, 0, -50) + turned) +
      Gdml::place("image", "Wedge",
                  at(50, 0, -50) + turned + "<scale name='s' x='-1' y='1' z='1'/>");
  open(gdml);
  EXPECT_EQ(expect_agreement(9).logical.size(), 5U);  // the world, two volumes and their images
}

TEST_F(Volumes, ReplicasAreSlicesOfTheirMotherWhateverTheirSolid) {
  Gdml gdml;
  gdml.solids = Gdml::box("slab", 180, 180, 60) + Gdml::box("wrong", 1, 180, 1) +
                "<tube name='drum' rmin='30' rmax='90' z='80' deltaphi='360' aunit='deg'/>"
                "<tube name='any' rmax='1' z='80' deltaphi='1'/>";
  gdml.volumes =
      Gdml::volume("Cell", "wrong", "G4_Si") +
      Gdml::volume("Row", "wrong", "G4_Al", replicas("Cell", 2, "y", "mm", 90, 0)) +
      Gdml::volume("Slab", "slab", "G4_Al", replicas("Row", 3, "x", "mm", 60, 0)) +
      Gdml::volume("Disc", "any", "G4_Cu") +
      Gdml::volume("Sector", "any", "G4_Al", replicas("Disc", 2, "z", "mm", 40, 0)) +
      Gdml::volume("Ring", "any", "G4_Al", replicas("Sector", 5, "phi", "deg", 72, -20)) +
      Gdml::volume("Drum", "drum", "G4_Al", replicas("Ring", 2, "rho", "mm", 30, 30));
  gdml.in_world =
      Gdml::place("slab", "Slab", at(0, 0, -60)) + Gdml::place("drum", "Drum", at(0, 0, 40));
  open(gdml);
  expect_agreement(1 + 6 + 20);
}

TEST_F(Volumes, DivisionsAndParameterisations) {
  Gdml gdml;
  gdml.solids =
      "<trd name='wedge' x1='160' x2='80' y1='150' y2='100' z='80'/>"
      "<trd name='layer' x1='1' x2='1' y1='1' y2='1' z='1'/>" +
      Gdml::box("rack", 190, 190, 80) + Gdml::box("any", 1, 1, 1) + Gdml::box("chip", 20, 20, 20);
  std::string sizes;
  for (int i = 0; i < 3; ++i) {
    sizes += "<parameters number='" + std::to_string(i) + "'>" + at(60 * i - 60, 10 * i, 0) +
             "<rotation name='r' z='5' unit='deg'/><box_dimensions x='40' y='" +
             (i == 1 ? "120" : "60") + "' z='60' lunit='mm'/></parameters>";
  }
  gdml.volumes =
      Gdml::volume("Layer", "layer", "G4_Si") +
      Gdml::volume("Wedge", "wedge", "G4_Al",
                   "<divisionvol axis='kZAxis' number='4' width='0' offset='0' unit='mm'>"
                   "<volumeref ref='Layer'/></divisionvol>") +
      Gdml::volume("Chip", "chip", "G4_Si") +
      Gdml::volume("Card", "any", "G4_Cu", Gdml::place("chip", "Chip", at(5, 5, 5))) +
      Gdml::volume("Rack", "rack", "G4_Al",
                   "<paramvol ncopies='3'><volumeref ref='Card'/><parameterised_position_size>" +
                       sizes + "</parameterised_position_size></paramvol>");
  gdml.in_world =
      Gdml::place("wedge", "Wedge", at(0, 0, -50)) + Gdml::place("rack", "Rack", at(0, 0, 50));
  open(gdml);
  const VolumeTree tree = expect_agreement(1 + 4 + 1 + 6);
  EXPECT_EQ(std::count_if(tree.logical.begin(), tree.logical.end(),
                          [](const LogicalVolume& volume) { return volume.name == "Card"; }),
            2);
}

// Geant4's navigator is no reference here, as it adds up the sectors' angles.
TEST_F(Volumes, DivisionsInPhiFillTheirMother) {
  Gdml gdml;
  gdml.solids =
      "<cone name='funnel' rmax1='90' rmax2='50' z='80' startphi='20' deltaphi='240' aunit='deg'/>"
      "<cone name='any' rmax1='1' rmax2='1' z='1' deltaphi='1'/>";
  gdml.volumes = Gdml::volume("Sector", "any", "G4_Si") +
                 Gdml::volume("Funnel", "funnel", "G4_Al",
                              "<divisionvol axis='kPhi' number='4' width='0' offset='0' unit='rad'>"
                              "<volumeref ref='Sector'/></divisionvol>");
  gdml.in_world = Gdml::place("funnel", "Funnel");
  open(gdml);
  Warnings warnings;
  const Conversion conversion = convert_volumes(file->world(), {}, warnings);
  const VolumeTree& tree = *conversion.detector.tree;
  for (int degrees = 21; degrees < 260; degrees += 2) {
    const auto [sin, cos] = sincos_degrees(degrees);
    EXPECT_THAT(
        locate(conversion, tree.physical[tree.world].copies[0].logical, {60 * cos, 60 * sin, 0}),
        testing::EndsWith(":" + std::to_string((degrees - 20) / 60) + " G4_Si"));
  }
}

/// Cubes and balls in turn, whose material also depends on the copy that they are in.
class Checkerboard : public G4VNestedParameterisation {
 public:
  void ComputeTransformation(G4int copy, G4VPhysicalVolume* volume) const override {
    volume->SetTranslation({50.0 * (copy - 1), 0, 0});
  }
  G4VSolid* ComputeSolid(G4int copy, G4VPhysicalVolume* /*volume*/) override {
    return solids.at(copy % 2);
  }
  G4Material* ComputeMaterial(G4VPhysicalVolume* /*volume*/, G4int copy,
                              const G4VTouchable* mother) override {
    return GetMaterial((copy + (mother != nullptr ? mother->GetReplicaNumber(0) : 0)) % 2);
  }
  G4int GetNumberOfMaterials() const override { return 2; }
  G4Material* GetMaterial(G4int index) const override {
    return G4NistManager::Instance()->FindOrBuildMaterial(index == 0 ? "G4_Au" : "G4_Ag");
  }

  std::vector<G4VSolid*> solids{new G4Box("cube", 20, 20, 20), new G4Orb("ball", 22)};
};

TEST_F(Volumes, AParameterisationMayChooseSolidAndMaterial) {
  open({});
  G4LogicalVolume* world = file->world().GetLogicalVolume();
  Checkerboard rule;
  auto* row = new G4LogicalVolume(new G4Box("row", 90, 30, 30), world->GetMaterial(), "Row");
  auto* field = new G4LogicalVolume(rule.solids[0], rule.GetMaterial(0), "Field");
  new G4PVParameterised("field", field, row, kXAxis, 3, &rule);
  for (int i = 0; i < 2; ++i) {
    new G4PVPlacement(nullptr, {0, 80.0 * i - 40, 0}, row, "row", world, false, i);
  }
  expect_agreement(1 + 2 + 6);
  file.reset();
}

}  // namespace
}  // namespace aktis::gdml_test
