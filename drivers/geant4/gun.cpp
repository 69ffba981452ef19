#include "drivers/geant4/gun.hpp"

#include <G4Electron.hh>
#include <G4Event.hh>
#include <G4LogicalVolume.hh>
#include <G4LossTableManager.hh>
#include <G4NistManager.hh>
#include <G4ParticleTable.hh>
#include <G4RandomDirection.hh>
#include <G4VSolid.hh>
#include <unordered_map>

#include "core/physics/emission/scintillation.hpp"
#include "drivers/geant4/particle_step.hpp"
#include "drivers/geant4/run_manager.hpp"
#include "io/config/json/node.hpp"
#include "io/gdml/geant4_messages.hpp"

namespace aktis::geant4 {
namespace {

/// Of one of a source's keys. A remark on `--set` stays behind the pointer.
std::string place_of(const Source& source, const std::string& key) {
  std::string place = source.where;
  const std::size_t remark = std::min(place.find(" (from --set)"), place.find(" (with --set "));
  return place.insert(std::min(remark, place.size()), "/" + key);
}

/// Of Geant4's tables of energy loss.
constexpr double highest_energy = 1e8;

/// Geant4 quenches a gamma's deposit as that of an electron which stops. Without GDML, only Geant4
/// knows that electron's range, so the row becomes the electron's.
void give_to_an_electron(const G4Step& step, ParticleStep& row) {
  const G4Electron& electron = *G4Electron::Definition();
  row.particle = electron.GetPDGEncoding();
  row.charge = -1;
  row.start_beta = row.end_beta = 0;
  row.kinetic_energy = row.energy;
  row.length = static_cast<float>(G4LossTableManager::Instance()->GetRange(
      &electron, row.energy, step.GetPreStepPoint()->GetMaterialCutsCouple()));
}

/// Keeps the steps that may give light.
class Firing : public UserActions {
 public:
  /// With `detector`, Geant4's materials are those of the same name in it.
  Firing(const Source& source, G4ParticleDefinition* particle, const Detector* detector,
         std::uint64_t seed, std::uint32_t stream)
      : source_(source), particle_(particle), detector_(detector), seed_(seed), stream_(stream) {}

  void start(G4Event& event) override {
    const auto& gun = std::get<ParticleGun>(source_.kind);
    seed_random_numbers(seed_, stream_, events_++);
    auto* vertex = new G4PrimaryVertex(to_geant4(source_.position), source_.time);
    for (std::uint32_t i = 0; i < gun.count; ++i) {
      auto* primary = new G4PrimaryParticle(particle_);
      primary->SetMomentumDirection(source_.direction ? to_geant4(*source_.direction)
                                                      : G4RandomDirection());
      primary->SetKineticEnergy(gun.energy);
      vertex->SetPrimary(primary);
    }
    event.AddPrimaryVertex(vertex);
  }

  void observe(const G4Step& step, bool /*stuck*/) override {
    const std::uint32_t medium = medium_of(step.GetPreStepPoint()->GetMaterial());
    const Material* material = medium == none ? nullptr : &detector_->materials[medium];
    const bool radiates = step.GetPreStepPoint()->GetCharge() != 0 && step.GetStepLength() > 0 &&
                          (material == nullptr || material->has_index);
    const bool scintillates =
        step.GetTotalEnergyDeposit() > 0 && (material == nullptr || material->scintillation);
    if (!radiates && !scintillates) return;
    ParticleStep& row = rows.emplace_back(particle_step(step));
    row.event = events_ - 1;
    row.medium = medium;
    if (detector_ == nullptr && row.particle == gamma_code) give_to_an_electron(step, row);
  }

  std::vector<ParticleStep> rows;

 private:
  /// None if the name does not tell, which leaves it to the geometry.
  std::uint32_t medium_of(const G4Material* material) {
    const auto [entry, is_new] = media_.emplace(material, none);
    if (!is_new || detector_ == nullptr) return entry->second;
    int matches = 0;
    for (std::uint32_t i = 0; i < detector_->materials.size(); ++i) {
      if (detector_->materials[i].name != material->GetName()) continue;
      entry->second = ++matches == 1 ? i : none;
    }
    return entry->second;
  }

  const Source& source_;
  G4ParticleDefinition* particle_;
  const Detector* detector_;
  std::uint64_t seed_;
  std::uint32_t stream_, events_ = 0;
  std::unordered_map<const G4Material*, std::uint32_t> media_;
};

std::optional<std::filesystem::path> gdml_of(const Config& config) {
  const std::filesystem::path& file = config.inputs.at(0);
  config::Document document(file.string(), config.resolved);
  const auto gdml = config::Node(document).at("geometry").find("gdml");
  if (!gdml) return std::nullopt;
  return file.parent_path() / gdml->name();
}

void fill_box(RunManager& run_manager, const Source& source, const std::string& name) {
  if (name.empty()) {
    throw InputError(source.where,
                     "without GDML, a gun needs the \"material\" that its particles cross, such as "
                     "\"G4_WATER\"");
  }
  const Geant4Messages messages(place_of(source, "material"));
  G4Material* material = G4NistManager::Instance()->FindOrBuildMaterial(name);
  if (material == nullptr) {
    throw InputError(place_of(source, "material"),
                     "Geant4 knows no material \"" + name +
                         R"("; among its names are "G4_WATER", "G4_lAr" and "G4_POLYSTYRENE")");
  }
  run_manager.world().GetLogicalVolume()->SetMaterial(material);
}

G4ParticleDefinition* particle_of(const Source& source, Warnings& warnings) {
  const std::string& name = std::get<ParticleGun>(source.kind).particle;
  G4ParticleDefinition* particle = G4ParticleTable::GetParticleTable()->FindParticle(name);
  if (particle == nullptr || particle->IsShortLived() || particle->GetPDGEncoding() == 0 ||
      particle->GetPDGEncoding() == -22) {
    throw InputError(
        place_of(source, "particle"),
        "Geant4 cannot fire \"" + name +
            R"("; among its particles are "e-", "e+", "mu-", "mu+", "gamma" and "alpha")");
  }
  if (particle->GetLeptonNumber() == 0 && name != "gamma") {
    if (particle->GetPDGCharge() == 0 && particle->GetPDGLifeTime() > CLHEP::ns) {
      throw InputError(place_of(source, "particle"),
                       "\"" + name +
                           "\" gives its light through nuclear interactions, which the gun lacks; "
                           "save the steps of a Geant4 application instead");
    }
    warnings.push_back(place_of(source, "particle") + ": \"" + name +
                       "\" is followed without its nuclear interactions.");
  }
  return particle;
}

Source fire(const Config& config, std::uint32_t index, Warnings& warnings) {
  const Source& source = config.sources[index];
  const auto& gun = std::get<ParticleGun>(source.kind);
  const std::optional<std::filesystem::path> gdml = gdml_of(config);
  if (gdml && !gun.material.empty()) {
    throw InputError(place_of(source, "material"),
                     "particles cross the materials of the GDML file");
  }
  if (gun.energy > highest_energy) {
    throw InputError(place_of(source, "energy"),
                     "Geant4's tables end at 100 TeV, which is 1e8 MeV");
  }
  Warnings given_with_the_config;
  RunManager& run_manager = RunManager::open(gdml, given_with_the_config);
  if (!gdml) fill_box(run_manager, source, gun.material);
  if (run_manager.world().GetLogicalVolume()->GetSolid()->Inside(to_geant4(source.position)) !=
      kInside) {
    throw InputError(place_of(source, "position"), "the gun is not inside the world");
  }
  run_manager.prepare(Physics::charged, warnings);
  Firing firing(source, particle_of(source, warnings), gdml ? &config.detector : nullptr,
                config.run.seed, index);
  run_manager.run(static_cast<std::uint32_t>(config.run.events), firing, warnings);
  const auto rows = std::make_shared<const std::vector<ParticleStep>>(std::move(firing.rows));
  return make_source(source.where,
                     Steps{rows, config.run.events, gun.cherenkov, gun.scintillation});
}

}  // namespace

void fire_guns(Config& config, Warnings& warnings) {
  for (std::uint32_t i = 0; i < config.sources.size(); ++i) {
    if (std::holds_alternative<ParticleGun>(config.sources[i].kind)) {
      config.sources[i] = fire(config, i, warnings);
    }
  }
}

}  // namespace aktis::geant4
