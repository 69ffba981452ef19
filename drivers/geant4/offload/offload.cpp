#include "aktis/offload.hpp"

#include <fmt/format.h>

#include <G4Event.hh>
#include <G4EventManager.hh>
#include <G4Run.hh>
#include <G4RunManager.hh>
#include <G4StateManager.hh>
#include <G4VStateDependent.hh>
#include <Randomize.hh>
#include <array>
#include <atomic>
#include <deque>
#include <random>
#include <utility>

#include "core/base/format.hpp"
#include "drivers/geant4/offload/archive.hpp"
#include "drivers/geant4/offload/batcher.hpp"
#include "drivers/geant4/offload/converted_detector.hpp"
#include "drivers/geant4/offload/physics.hpp"
#include "drivers/geant4/units.hpp"

namespace aktis {
namespace {

using offload::EventLight;
using offload::SharedRows;

/// What belongs to one of Geant4's threads.
struct ThreadState {
  struct Submitted {
    std::future<SharedRows> rows;
    Offload::ResultReceiver receive;
  };

  std::uint64_t run = 0;  ///< the number of the run that the other members are of
  std::optional<EventLight> light;
  std::optional<std::uint32_t> handed_over;  ///< the last event whose light was handed over
  std::deque<Submitted> submitted;
};

void warn(const Warnings& warnings) {
  for (const Diagnostic& warning : warnings) {
    const std::string text = fmt::format("{} [{}]", warning.text(), warning.code);
    G4Exception("aktis::Offload", "Aktis002", JustWarning, text.c_str());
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
    if (detector_.scene == nullptr || !options_.same_detector) {
      detector_.scene = nullptr;
      detector_ = offload::convert_detector(options_.config, *batcher_, warnings);
    }
    Config config = detector_.config;
    config.run.seed = seed_of_run(config.run.seed);
    batcher_->call([&](offload::EventRunner& runner) {
      batcher_->set_batch(runner.start_run(run_ - 1, config.run.seed));
    });
    if (options_.save_to)
      archive_.emplace(*options_.save_to, run_ - 1, detector_.scene->detector(), config);
    warn(warnings);
  }

  void end_run() {
    if (!batcher_) return;
    const std::uint64_t unclaimed = unclaimed_.exchange(0), claimed = claimed_.exchange(0);
    const std::uint64_t all = G4RunManager::GetRunManager()->GetCurrentRun()->GetNumberOfEvent();
    if (unclaimed > 0 || (detector_.config.readout && claimed < all)) refuse_gap_in_output();
    Summary summary;
    batcher_->call([&](offload::EventRunner& runner) { summary = runner.end_run(); });
    if (unclaimed > 0 && !options_.skip_events) {
      summary.warnings.push_back(
          {"events-not-followed", "",
           fmt::format(
               "The light of {} was not followed, since neither hits() nor submit() was called.",
               counted(unclaimed, "event"))});
    }
    if (const std::uint64_t events = unreceived_.exchange(0)) {
      summary.warnings.push_back(
          {"hits-not-received", "",
           fmt::format(
               "The hits of {} were not received; call flush() in each thread's EndOfRunAction.",
               counted(events, "event"))});
    }
    warn(summary.warnings);
    if (archive_) archive_->write();
    archive_.reset();
    if (const std::string failure = summary.failure(); !failure.empty())
      throw LostLightError(failure);
  }

  EventLight& light() override {
    ThreadState& thread = this_thread();
    const std::uint32_t event = current_event();
    if (!thread.light || thread.light->event != event) {
      if (thread.light) guarded([this] { refuse_gap_in_output(); });
      thread.light = EventLight{event};
      ++unclaimed_;
    }
    return *thread.light;
  }

  std::uint32_t medium(const G4Material* material) const override {
    const auto found = detector_.media.find(material);
    return found == detector_.media.end() ? none : found->second;
  }

  std::future<SharedRows> hand_over() {
    ThreadState& thread = this_thread();
    EventLight taken = std::move(light());
    thread.light.reset();
    --unclaimed_;
    ++claimed_;
    if (std::exchange(thread.handed_over, taken.event) == taken.event) {
      throw std::logic_error("call hits() or submit() once in an event");
    }
    const Config& config = detector_.config;
    divide_among_components(taken, config.detector.materials);
    if (archive_) archive_->add(taken);
    // An event without light may have dark counts, and the output file waits for it.
    if (taken.photon_count() > 0 || config.readout || config.output_file) {
      return batcher_.value().add(std::move(taken));
    }
    std::promise<SharedRows> nothing;
    nothing.set_value(std::make_shared<const offload::EventRows>());
    return nothing.get_future();
  }

  void hurry() {
    if (batcher_) batcher_->hurry();
  }

  Result result_of(std::future<SharedRows>& future) const {
    Result result;
    guarded([&] {
      const SharedRows rows = future.get();
      const auto& [hits, pes, signals] = *rows;
      const auto& levels = detector_.levels;
      const auto volume_of = [&](std::uint32_t i) { return ChannelVolume{&levels[i], i}; };
      for (std::size_t i = 0; i < hits.event.size(); ++i) {
        result.hits.push_back(
            {&levels[hits.channel[i]], hits.channel[i], hits.track.at(i), hits.time[i],
             geant4::energy_of(hits.wavelength[i]), geant4::to_geant4(hits.position[i]),
             geant4::to_geant4(hits.direction[i]), hits.weight[i], hits.flags[i]});
      }
      for (std::size_t i = 0; i < pes.event.size(); ++i) {
        result.photoelectrons.push_back({volume_of(pes.channel[i]), pes.time[i], pes.charge[i],
                                         pes.flags[i], pes.photon[i] == no_photon});
      }
      for (std::size_t i = 0; i < signals.event.size(); ++i) {
        result.signals.push_back({volume_of(signals.channel[i]), signals.time[i], signals.charge[i],
                                  signals.count[i], signals.flags[i]});
      }
    });
    return result;
  }

  void submit(ResultReceiver receive) {
    this_thread().submitted.push_back({hand_over(), std::move(receive)});
    ++unreceived_;
  }

  /// The receivers are the application's code, so their exceptions are passed on as they are.
  void deliver(bool wait) {
    std::deque<ThreadState::Submitted>& queue = this_thread().submitted;
    const auto ready = [](const std::future<SharedRows>& rows) {
      return rows.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
    };
    while (!queue.empty() && (wait || ready(queue.front().rows))) {
      ThreadState::Submitted event = std::move(queue.front());
      queue.pop_front();
      --unreceived_;
      event.receive(result_of(event.rows));
    }
  }

 private:
  void refuse_gap_in_output() const {
    if (!detector_.config.output_file || options_.skip_events) return;
    throw std::logic_error(
        "an event called neither hits() nor submit(), so the output file would lack its rows; call "
        "one in every event, or set Options::skip_events");
  }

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
  std::atomic<std::uint64_t> claimed_ = 0, unclaimed_ = 0, unreceived_ = 0;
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

std::vector<Offload::Hit> Offload::hits() { return result().hits; }

Offload::Result Offload::result() {
  std::future<SharedRows> future;
  guarded([&] { future = state_->hand_over(); });
  state_->hurry();
  return state_->result_of(future);
}

void Offload::submit(Receiver receive) {
  submit_for_result([receive = std::move(receive)](Result all) { receive(std::move(all.hits)); });
}

void Offload::submit_for_result(ResultReceiver receive) {
  guarded([&] { state_->submit(std::move(receive)); });
  state_->deliver(false);
}

void Offload::flush() {
  state_->hurry();
  state_->deliver(true);
}

}  // namespace aktis
