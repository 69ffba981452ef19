#include "drivers/app/editable_detector.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <random>
#include <stdexcept>
#include <utility>

#include "backends/device/runtime/runtime.hpp"
#include "drivers/geant4/gun.hpp"
#include "io/config/geometry/imported.hpp"
#include "io/config/json/document.hpp"
#include "io/text/read_file.hpp"

namespace aktis::app {
namespace {

/// What all detectors in a process share. The mutex guards the rest.
struct HostProcess {
  std::recursive_mutex mutex;
  std::optional<Runtime> own_kokkos;
  std::set<LoadedDetector*> detectors;  ///< whose device memory must go before Kokkos does
  bool watches_kokkos = false, kokkos_ended = false;
  std::uint64_t calls_without_seed = 0;
};

/// It is never destroyed, since a detector in a static variable may need it at the very end.
HostProcess& process() {
  static auto* const instance = new HostProcess;
  return *instance;
}

void release_devices() {
  const ProcessLock lock = lock_process();
  for (LoadedDetector* detector : process().detectors) detector->release_device();
  process().kokkos_ended = true;
}

void end_own_kokkos() {
  const ProcessLock lock(process().mutex, std::try_to_lock);
  if (!lock) return;  // another thread is still in a run
  release_devices();
  if (kokkos_is_running()) process().own_kokkos.reset();
}

/// A GPU is started even for a host backend, since Kokkos could not add it for a later detector.
void start_own_kokkos(const std::optional<std::string>& backend, std::optional<int> device) {
  if (backend == "serial" || backend == "openmp") {
    process().own_kokkos.emplace();
  } else {
    process().own_kokkos.emplace(backend, device);
  }
  // Handlers run in reverse order, so this one comes before those of Kokkos and the GPU's runtime.
  std::atexit(end_own_kokkos);
}

ProcessLock lock_for_kokkos() {
  ProcessLock lock = lock_process();
  if (!process().kokkos_ended) return lock;
  throw std::logic_error("Kokkos has been finalised, so Aktis can no longer run in this process");
}

}  // namespace

ProcessLock lock_process() { return ProcessLock(process().mutex); }

std::uint64_t Seeds::current() const {
  const std::uint64_t call = named_ ? calls_ : process().calls_without_seed;
  if (call == 0) return first_;
  std::array<std::uint32_t, 2> hash{};
  std::seed_seq{first_, first_ >> 32U, call, call >> 32U}.generate(hash.begin(), hash.end());
  return std::uint64_t{hash[0]} << 21U ^ hash[1];  // 53 bits survive any reader of JSON
}

void Seeds::advance() { ++(named_ ? calls_ : process().calls_without_seed); }

bool ConfigChanges::sets_seed() const {
  return std::any_of(assignments.begin(), assignments.end(),
                     [](const std::string& change) { return change.rfind("/run/seed=", 0) == 0; });
}

LiveConfig ConfigInput::read(OpenSolids open_solids) const {
  return {text ? *text : read_text(file, limits::config_bytes), file, changes.assignments,
          changes.in_memory, open_solids};
}

EditableDetector::Use::Use(EditableDetector& detector)
    : lock_(lock_for_kokkos()), in_use_(detector.in_use_) {
  if (in_use_) throw std::logic_error("a detector cannot be run or changed during its own run");
  in_use_ = true;
}

EditableDetector::EditableDetector(const ConfigInput& input,
                                   const std::optional<std::string>& backend,
                                   std::optional<int> device, Warnings& warnings,
                                   Callbacks callbacks) {
  const ProcessLock lock = lock_for_kokkos();
  LiveConfig first = input.read();
  if (!kokkos_is_running()) start_own_kokkos(backend, device);
  runtime_.emplace(backend, device);
  if (!std::exchange(process().watches_kokkos, true)) before_kokkos_ends(release_devices);
  loaded_.emplace(std::move(first.config), &*runtime_, first.warnings);
  loaded_->callbacks = std::move(callbacks);
  loaded_->validate(first.warnings);
  adopt(std::move(first), warnings);
  process().detectors.insert(&*loaded_);
}

EditableDetector::~EditableDetector() {
  const ProcessLock lock = lock_process();
  process().detectors.erase(&*loaded_);
  loaded_.reset();
  runtime_.reset();
}

void EditableDetector::set(const ConfigChanges& changes, Warnings& warnings) {
  const Use held(*this);
  LiveConfig next = live_->changed(changes.assignments, changes.in_memory);
  loaded_->update(std::move(next.config), scope_of(changes.assignments, changes.in_memory),
                  next.warnings);
  adopt(std::move(next), warnings);
  if (changes.sets_seed()) seeds_ = {loaded_->config().run.seed, true};
}

void EditableDetector::move(const std::vector<Move>& moves, Warnings& warnings) {
  const Use held(*this);
  LiveConfig next = live_->with_moves(moves, loaded_->scene().detector());
  loaded_->move(moves, warnings);
  loaded_->update(std::move(next.config), ChangeScope::run, next.warnings);
  adopt(std::move(next), warnings);
}

std::uint32_t EditableDetector::find_item(const std::string& name) const {
  const ProcessLock lock = lock_process();
  return live_->find_item(loaded_->scene().detector(), name);
}

Config EditableDetector::config_for(const ConfigChanges& changes, std::optional<std::uint64_t> seed,
                                    Warnings& warnings) const {
  Config config = loaded_->config();
  if (scope_of(changes.assignments, changes.in_memory) != ChangeScope::run) {
    throw InputError(config_name(config),
                     "a run cannot change the materials, the surfaces or the geometry; "
                     "set them before it");
  }
  if (!changes.assignments.empty()) {
    LiveConfig once = live_->changed(changes.assignments, changes.in_memory);
    add_new(once.warnings, warnings);
    once.config.detector = std::move(config.detector);
    config = std::move(once.config);
  }
  config.run.seed = seed.value_or(config.run.seed);
  for (const Source& source : config.sources) {
    if (std::holds_alternative<ParticleGun>(source.kind))
      config::require_geant4_thread(source.where);
  }
  geant4::fire_guns(config, warnings);
  return config;
}

void EditableDetector::adopt(LiveConfig next, Warnings& warnings) {
  add_new(next.warnings, warnings);
  known_warnings_.clear();
  for (const Diagnostic& warning : next.warnings) known_warnings_.insert(warning.text());
  const std::uint64_t seed = loaded_->config().run.seed;
  if (!seeds_.starts_with(seed, next.has_explicit_seed)) seeds_ = {seed, next.has_explicit_seed};
  live_ = std::move(next);
}

void EditableDetector::add_new(const Warnings& all, Warnings& warnings) const {
  for (const Diagnostic& warning : all) {
    if (known_warnings_.count(warning.text()) == 0) warnings.push_back(warning);
  }
}

}  // namespace aktis::app
