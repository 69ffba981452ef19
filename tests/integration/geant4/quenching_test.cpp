// Birks' law with Geant4's built-in constants, against G4EmSaturation.
#include <gtest/gtest.h>

#include <G4Alpha.hh>
#include <G4EmSaturation.hh>
#include <G4Gamma.hh>
#include <G4LogicalVolume.hh>
#include <G4LossTableManager.hh>
#include <G4Neutron.hh>

#include "core/physics/emission/emission_tables.hpp"
#include "drivers/geant4/run_manager.hpp"
#include "io/gdml/convert.hpp"
#include "io/gdml/geant4_messages.hpp"
#include "tests/support/files.hpp"
#include "tests/support/gdml_text.hpp"

namespace aktis::gdml_test {
namespace {

std::string four_scintillators() {
  Gdml gdml;
  gdml.solids = Gdml::box("cube", 10, 10, 10);
  int x = 0;
  for (const std::string name : {"G4_POLYSTYRENE", "G4_lAr", "G4_BGO", "G4_PbWO4"}) {
    gdml.volumes += Gdml::volume("of " + name, "cube", name);
    const std::string at = std::to_string(x += 20);
    gdml.in_world +=
        Gdml::place(name, "of " + name,
                    std::string("<position name='").append(at).append("' x='" + at + "'/>"));
  }
  return gdml.text();
}

void let_scintillate(G4Material& material) {
  auto* table = new G4MaterialPropertiesTable;
  table->AddProperty("SCINTILLATIONCOMPONENT1", std::vector{2e-6, 3e-6}, std::vector{1.0, 1.0});
  table->AddConstProperty("SCINTILLATIONYIELD", 1);
  material.SetMaterialPropertiesTable(table);
}

void expect_same_light(const Material& material, const G4MaterialCutsCouple* couple) {
  OpticsTables spectra({}, {}, Velocity::phase);
  const ScintillationTables tables({material}, spectra);
  const ScintillationView light = tables.view(InPlace{});
  const G4EmSaturation& saturation = *G4LossTableManager::Instance()->EmSaturation();
  const std::pair<const G4ParticleDefinition*, double> cases[] = {{G4Alpha::Definition(), 1e-6},
                                                                  {G4Gamma::Definition(), 0.01},
                                                                  {G4Neutron::Definition(), 0.05}};
  for (const auto& [particle, tolerance] : cases) {
    for (int i = 0; i < 25; ++i) {
      ParticleStep step;
      step.particle = particle->GetPDGEncoding();
      step.charge = static_cast<float>(particle->GetPDGCharge());
      step.length = 0.03F;
      step.energy = static_cast<float>(2e-4 * std::pow(1.7, i));  // up to 70 MeV
      const double theirs =
          saturation.VisibleEnergyDeposition(particle, couple, step.length, step.energy, 0);
      EXPECT_NEAR(light.mean_photons(light.of(0, step.particle), step) / theirs, 1, tolerance)
          << particle->GetParticleName() << ", " << step.energy << " MeV, " << material.name;
    }
  }
}

TEST(Quenching, FollowsGeant4) {
  const test::ScratchFolder folder;
  folder.write("four.gdml", four_scintillators());
  Warnings warnings;
  geant4::RunManager& run_manager = geant4::RunManager::open(folder / "four.gdml", warnings);
  const G4LogicalVolume& world = *run_manager.world().GetLogicalVolume();
  for (std::size_t i = 0; i < world.GetNoDaughters(); ++i) {
    let_scintillate(*world.GetDaughter(i)->GetLogicalVolume()->GetMaterial());
  }
  // Before Geant4 has filled in its constants.
  const Conversion conversion = convert_volumes(run_manager.world(), {}, warnings);
  run_manager.prepare(geant4::Physics::charged, warnings);
  const Geant4Messages silence("");
  for (std::size_t i = 0; i + 1 < conversion.logical.size(); ++i) {
    Material material =
        conversion.detector.materials[conversion.detector.tree->logical[i].material];
    EXPECT_GT(material.scintillation->birks, 0);
    expect_same_light(material, conversion.logical[i]->GetMaterialCutsCouple());
    if (material.name != "G4_POLYSTYRENE") continue;
    material.ranges.reset();
    expect_same_light(material, conversion.logical[i]->GetMaterialCutsCouple());
  }
}

}  // namespace
}  // namespace aktis::gdml_test
