#include "drivers/geant4/gun.hpp"

#include <fmt/format.h>

#include <G4Electron.hh>
#include <G4Event.hh>
#include <G4LogicalVolume.hh>
#include <G4LossTableManager.hh>
#include <G4Neutron.hh>
#include <G4NistManager.hh>
#include <G4ParticleTable.hh>
#include <G4RandomDirection.hh>
#include <G4VSolid.hh>
#include <cmath>
#include <unordered_map>

#include "core/base/format.hpp"
#include "core/physics/emission/scintillation.hpp"
#include "drivers/geant4/nuclear_estimate.hpp"
#include "drivers/geant4/run_manager.hpp"
#include "drivers/geant4/units.hpp"
#include "io/config/json/node.hpp"
#include "io/gdml/geant4_messages.hpp"

namespace aktis::geant4 {
namespace {

/// The place of one of a source's keys, for messages.
std::string place_of_key(const Source& source, const std::string& key) {
  return std::string(source.where).insert(source.where.size() - source.origin.size(), "/" + key);
}

[[noreturn]] void refuse_key(const Source& source, const char* key, const std::string& cause) {
  throw InputError(place_of_key(source, key), cause);
}

/// The end of Geant4's tables of energy loss, in MeV.
constexpr double highest_energy = 1e8;

/// Limits on the estimated nuclear interactions for each particle fired. In water, protons pass
/// the first at about 6 MeV and the second at about 22 MeV.
constexpr double nuclear_share_to_warn = 1e-3, nuclear_share_to_refuse = 1e-2;

/// About what a nucleus gives off when it captures a neutron, in MeV.
constexpr double neutron_binding = 8;
/// The limit on the share of the energy that untracked neutrons would deposit.
constexpr double neutron_share_to_refuse = 1e-2;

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

/// Fires one gun, and keeps the steps that may give light.
class GunActions : public UserActions {
 public:
  /// With `detector`, Geant4's materials are matched by name to those in it.
  GunActions(const Source& source, G4ParticleDefinition* particle, const Detector* detector,
             const RunSettings& run, std::uint32_t stream)
      : source_(source), particle_(particle), detector_(detector), run_(run), stream_(stream) {}

  void start(G4Event& event) override {
    // Once the whole run must be refused, its remaining events stay empty.
    const double all_particles = static_cast<double>(run_.events) * gun_.count;
    if (nuclear_.interactions() > nuclear_share_to_refuse * all_particles) return;
    seed_random_numbers(run_.seed, stream_, events_++);
    auto* vertex = new G4PrimaryVertex(to_geant4(source_.position), source_.time);
    for (std::uint32_t i = 0; i < gun_.count; ++i) {
      auto* primary = new G4PrimaryParticle(particle_);
      primary->SetMomentumDirection(source_.direction ? to_geant4(*source_.direction)
                                                      : G4RandomDirection());
      primary->SetKineticEnergy(gun_.energy);
      vertex->SetPrimary(primary);
    }
    event.AddPrimaryVertex(vertex);
  }

  void observe(const G4Step& step, bool /*stuck*/) override {
    // The one hadronic process is muon capture. Its products do not count towards the limit on
    // nuclear interactions, which would refuse every mu- that stops.
    G4Track& track = *step.GetTrack();
    const G4VProcess* creator = track.GetCreatorProcess();
    if (creator == nullptr || creator->GetProcessType() != fHadronic) {
      nuclear_.add(step);
    } else if (track.GetDefinition() == G4Neutron::Definition()) {
      ++capture_neutrons;
      neutron_energy += track.GetVertexKineticEnergy() + neutron_binding;
      track.SetTrackStatus(fKillTrackAndSecondaries);
      return;
    }
    deposited += step.GetTotalEnergyDeposit();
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

  /// The estimated number of nuclear interactions that are left out, for each particle fired.
  double nuclear_share() const {
    return nuclear_.interactions() / std::max(static_cast<double>(events_) * gun_.count, 1.0);
  }

  std::vector<ParticleStep> rows;
  std::uint64_t capture_neutrons = 0;  ///< emitted by nuclei that captured a mu-, and not tracked
  double neutron_energy = 0, deposited = 0;  ///< in MeV

 private:
  /// The detector's material of that name. It is `none` unless exactly one has the name, and the
  /// step's medium is then found from its position.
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
  const ParticleGun& gun_ = std::get<ParticleGun>(source_.kind);
  G4ParticleDefinition* particle_;
  const Detector* detector_;
  const RunSettings& run_;
  NuclearEstimate nuclear_;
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
  const Geant4Messages messages(place_of_key(source, "material"));
  G4Material* material = G4NistManager::Instance()->FindOrBuildMaterial(name);
  if (material == nullptr) {
    refuse_key(source, "material",
               "Geant4 knows no material " + quote(name) +
                   R"(; among its names are "G4_WATER", "G4_lAr" and "G4_POLYSTYRENE")");
  }
  run_manager.world().GetLogicalVolume()->SetMaterial(material);
}

G4ParticleDefinition* particle_of(const Source& source) {
  const std::string& name = std::get<ParticleGun>(source.kind).particle;
  G4ParticleDefinition* particle = G4ParticleTable::GetParticleTable()->FindParticle(name);
  if (particle == nullptr || particle->IsShortLived() || particle->GetPDGEncoding() == 0 ||
      particle->GetPDGEncoding() == -22) {
    refuse_key(source, "particle",
               "Geant4 cannot fire " + quote(name) +
                   R"(; among its particles are "e-", "e+", "mu-", "mu+", "gamma" and "alpha")");
  }
  if (particle->GetLeptonNumber() == 0 && name != "gamma" && particle->GetPDGCharge() == 0 &&
      particle->GetPDGLifeTime() > CLHEP::ns) {
    refuse_key(source, "particle",
               quote(name) +
                   " gives its light through nuclear interactions, which the gun "
                   "lacks; save the steps of a Geant4 application instead");
  }
  return particle;
}

void check_nuclear_share(const Source& source, double share, Warnings& warnings) {
  if (share <= nuclear_share_to_warn) return;
  const auto& gun = std::get<ParticleGun>(source.kind);
  const std::string fact = fmt::format(
      "about {:.3g}% of these particles ({}, {:g} MeV) or their decay products would have nuclear "
      "interactions, which the gun lacks",
      std::min(std::round(1000 * share) / 10, 100.0), quote(gun.particle), gun.energy);
  if (share > nuclear_share_to_refuse) {
    refuse_key(source, "particle",
               fmt::format("{}. The limit is {:g}%; save the steps of a Geant4 application with "
                           "hadronic physics instead",
                           fact, 100 * nuclear_share_to_refuse));
  }
  warnings.push_back({"gun-nuclear-interactions", place_of_key(source, "particle"), fact + "."});
}

void check_neutrons(const Source& source, const GunActions& fired, Warnings& warnings) {
  const double share = fired.neutron_energy / (fired.neutron_energy + fired.deposited);
  const std::string message = fmt::format(
      "nuclei that captured a mu- emitted {}, which would deposit up to {:.2g}% of the energy. The "
      "gun does not track neutrons, so their light is missing. Save the steps of a Geant4 "
      R"(application with hadronic physics, or set the source's "drop_neutrons" to true.)",
      counted(fired.capture_neutrons, "neutron"), 100 * share);
  if (share > neutron_share_to_refuse) refuse_key(source, "particle", message);
  warnings.push_back({"gun-capture-neutrons", place_of_key(source, "particle"), message});
}

Source fire_gun(const Config& config, std::uint32_t index, Warnings& warnings) {
  const Source& source = config.sources[index];
  const auto& gun = std::get<ParticleGun>(source.kind);
  const std::optional<std::filesystem::path> gdml = gdml_of(config);
  if (gdml && !gun.material.empty()) {
    refuse_key(source, "material", "particles cross the materials of the GDML file");
  }
  if (gun.energy > highest_energy) {
    refuse_key(source, "energy", "Geant4's tables end at 100 TeV, which is 1e8 MeV");
  }
  Warnings repeated;  // reading the config has given the file's warnings
  RunManager& run_manager = RunManager::open(gdml, repeated);
  if (!gdml) fill_box(run_manager, source, gun.material);
  const G4VSolid& world = *run_manager.world().GetLogicalVolume()->GetSolid();
  if (world.Inside(to_geant4(source.position)) != kInside) {
    refuse_key(source, "position", "the gun is not inside the world");
  }
  run_manager.prepare(Physics::charged, warnings);
  GunActions actions(source, particle_of(source), gdml ? &config.detector : nullptr, config.run,
                     index);
  run_manager.run(static_cast<std::uint32_t>(config.run.events), actions, warnings);
  check_nuclear_share(source, actions.nuclear_share(), warnings);
  if (actions.capture_neutrons > 0 && !gun.drop_neutrons) check_neutrons(source, actions, warnings);
  const auto rows = std::make_shared<const std::vector<ParticleStep>>(std::move(actions.rows));
  return make_source(source.where,
                     Steps{rows, config.run.events, gun.cherenkov, gun.scintillation});
}

}  // namespace

void fire_guns(Config& config, Warnings& warnings) {
  for (std::uint32_t i = 0; i < config.sources.size(); ++i) {
    if (std::holds_alternative<ParticleGun>(config.sources[i].kind)) {
      config.sources[i] = fire_gun(config, i, warnings);
    }
  }
}

}  // namespace aktis::geant4
