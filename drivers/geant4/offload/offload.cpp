#include "aktis/offload.hpp"

#include <G4Event.hh>
#include <G4EventManager.hh>
#include <G4RunManager.hh>
#include <G4StateManager.hh>
#include <G4VStateDependent.hh>
#include <Randomize.hh>
#include <array>
#include <atomic>
#include <deque>
#include <random>
#include <utility>

#include "drivers/geant4/offload/archive.hpp"
#include "drivers/geant4/offload/batcher.hpp"
#include "drivers/geant4/offload/converted_detector.hpp"
#include "drivers/geant4/offload/physics.hpp"
#include "drivers/geant4/units.hpp"

namespace aktis {
namespace {

using offload::EventHits;
using offload::EventLight;

/// What belongs to one of Geant4's threads.
struct ThreadState {
  struct Submitted {
    std::future<EventHits> hits;
    Offload::Receiver receive;
  };

  std::uint64_t run = 0;  ///< to which all else belongs
  std::optional<EventLight> light;
  std::optional<std::uint32_t> handed_over;  ///< the last event that was
  std::deque<Submitted> submitted;
};

void warn(const Warnings& warnings) {
  for (const std::string& warning : warnings) {
    G4Exception("aktis::Offload", "Aktis002", JustWarning, warning.c_str());
  }
}

/// Geant4 expects no C++ exception from the code that it calls.
template <class Work>
void guarded(const Work& work) {
  try {
    work();
  } catch (const std::exception& error) {
    G4Exception("aktis::Offload", "Aktis001", FatalException, error.what());
  }
}

std::uint32_t current_event() {
  G4EventManager* manager = G4EventManager::GetEventManager();
  const G4Event* event = manager ? manager->GetConstCurrentEvent() : nullptr;
  if (event == nullptr) throw std::logic_error("call hits() and submit() in EndOfEventAction");
  return static_cast<std::uint32_t>(event->GetEventID());
}

/// Follows from the state of Geant4's engine without changing it, so that jobs with different seeds
/// have different light.
std::uint64_t seed_of_run(std::uint64_t seed) {
  std::vector<unsigned long> words = G4Random::getTheEngine()->put();
  words.insert(words.end(), {seed & 0xffffffffU, seed >> 32U});
  std::array<std::uint32_t, 2> mixed{};
  std::seed_seq(words.begin(), words.end()).generate(mixed.begin(), mixed.end());
  return std::uint64_t{mixed[0]} << 32U | mixed[1];
}

/// Tells of the start and the end of each run with events. Geant4 owns it.
class RunWatch : public G4VStateDependent {
 public:
  explicit RunWatch(std::function<void(bool starts)> tell) : tell_(std::move(tell)) {}

  G4bool Notify(G4ApplicationState next) override {
    const G4RunManager* manager = G4RunManager::GetRunManager();
    const bool starts = !running_ && next == G4State_GeomClosed && manager != nullptr &&
                        manager->GetNumberOfEventsToBeProcessed() > 0;
    if (starts || (running_ && next == G4State_Idle)) tell_(running_ = starts);
    return true;
  }

 private:
  std::function<void(bool)> tell_;
  bool running_ = false;
};

}  // namespace

/// Only the master changes it, and only while no worker runs.
class Offload::State : public offload::LightSink {
 public:
  explicit State(Options options)
      : options_(std::move(options)), batcher_(std::in_place, options_.backend, options_.device) {}

  /// Geant4's processes may keep this alive, but not the device.
  void close() { batcher_.reset(); }

  void start_run() {
    if (!batcher_) throw std::logic_error("the Offload must outlive the last run");
    ++run_;
    Warnings warnings;
    if (!detector_.scene || !options_.same_detector) {
      detector_ = offload::convert_detector(options_.config, warnings);
    }
    RunSettings settings = detector_.settings;
    settings.seed = seed_of_run(settings.seed);
    batcher_->start_run(detector_.scene, settings);
    if (options_.save_to) archive_.emplace(*options_.save_to, run_ - 1, detector_.scene, settings);
    warn(warnings);
  }

  void end_run() {
    if (!batcher_) return;
    batcher_->drop_waiting();
    auto [warnings, failure] = batcher_->end_run();
    if (const std::uint64_t events = unclaimed_.exchange(0)) {
      warnings.push_back(
          "The light of " + std::to_string(events) +
          " events was not followed, since they called neither hits() nor submit().");
    }
    if (const std::uint64_t events = unreceived_.exchange(0)) {
      warnings.push_back(
          "The hits of " + std::to_string(events) +
          " events were not received; call flush() in each thread's EndOfRunAction.");
    }
    warn(warnings);
    if (archive_) archive_->write();
    archive_.reset();
    if (!failure.empty()) throw LostLightError(failure);
  }

  EventLight& light() override {
    ThreadState& thread = this_thread();
    const std::uint32_t event = current_event();
    if (!thread.light || thread.light->event != event) {
      thread.light = EventLight{event};
      ++unclaimed_;
    }
    return *thread.light;
  }

  std::uint32_t medium(const G4Material* material) const override {
    const auto found = detector_.media.find(material);
    return found == detector_.media.end() ? none : found->second;
  }

  std::future<EventHits> hand_over() {
    ThreadState& thread = this_thread();
    EventLight taken = std::move(light());
    thread.light.reset();
    --unclaimed_;
    if (std::exchange(thread.handed_over, taken.event) == taken.event) {
      throw std::logic_error("call hits() or submit() once in an event");
    }
    divide_among_components(taken, detector_.scene->detector().materials);
    if (archive_) archive_->add(taken);
    return batcher_.value().add(std::move(taken));
  }

  void hurry() {
    if (batcher_) batcher_->hurry();
  }

  std::vector<Hit> hits_of(std::future<EventHits>& future) const {
    std::vector<Hit> hits;
    guarded([&] {
      for (const offload::ChannelHit& hit : future.get()) {
        hits.push_back({&detector_.levels[hit.channel], hit.channel, hit.track, hit.time,
                        geant4::energy_of(hit.wavelength), geant4::to_geant4(hit.position),
                        geant4::to_geant4(hit.direction), hit.weight, hit.flags});
      }
    });
    return hits;
  }

  void submit(Receiver receive) {
    this_thread().submitted.push_back({hand_over(), std::move(receive)});
    ++unreceived_;
  }

  /// The receivers are the application's code, whose exceptions are its own affair.
  void deliver(bool wait) {
    std::deque<ThreadState::Submitted>& queue = this_thread().submitted;
    const auto ready = [](const std::future<EventHits>& hits) {
      return hits.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
    };
    while (!queue.empty() && (wait || ready(queue.front().hits))) {
      ThreadState::Submitted event = std::move(queue.front());
      queue.pop_front();
      --unreceived_;
      event.receive(hits_of(event.hits));
    }
  }

 private:
  ThreadState& this_thread() const {
    thread_local ThreadState thread;
    if (thread.run != run_) thread = ThreadState{run_, {}, {}, {}};
    return thread;
  }

  Options options_;
  std::optional<offload::Batcher> batcher_;
  offload::ConvertedDetector detector_;
  std::optional<offload::Archive> archive_;
  std::uint64_t run_ = 0;
  std::atomic<std::uint64_t> unclaimed_ = 0, unreceived_ = 0;
};

Offload::Offload() : Offload(Options{}) {}

// NOLINTBEGIN(clang-analyzer-cplusplus.NewDeleteLeaks): the watch registers with its owner
Offload::Offload(Options options) : state_(std::make_shared<State>(std::move(options))) {
  static std::atomic<bool> made = false;
  guarded([] {
    if (made.exchange(true)) throw std::logic_error("a process can have only one Offload");
  });
  new RunWatch([state = state_](bool starts) {
    guarded([&] { starts ? state->start_run() : state->end_run(); });
  });
}
// NOLINTEND(clang-analyzer-cplusplus.NewDeleteLeaks)

Offload::~Offload() { state_->close(); }

G4VPhysicsConstructor* Offload::physics() { return offload::make_physics(state_); }

std::vector<Offload::Hit> Offload::hits() {
  std::future<EventHits> future;
  guarded([&] { future = state_->hand_over(); });
  state_->hurry();
  return state_->hits_of(future);
}

void Offload::submit(Receiver receive) {
  guarded([&] { state_->submit(std::move(receive)); });
  state_->deliver(false);
}

void Offload::flush() {
  state_->hurry();
  state_->deliver(true);
}

}  // namespace aktis
