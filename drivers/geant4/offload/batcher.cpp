#include "drivers/geant4/offload/batcher.hpp"

#include <algorithm>
#include <utility>

#include "backends/device/runtime.hpp"
#include "backends/transport/scoring/integer_sums.hpp"
#include "backends/transport/simulation.hpp"
#include "io/results/lost_light.hpp"

namespace aktis::offload {
namespace {

/// So that dim events do not wait, and hold memory, without end.
constexpr std::size_t most_events = 1U << 14U;

ChannelHit hit_at(const Hits& hits, std::size_t i) {
  return {hits.time[i],   hits.position[i], hits.direction[i], hits.wavelength[i],
          hits.weight[i], hits.channel[i],  hits.flags[i],     hits.track.size ? hits.track[i] : 0};
}

}  // namespace

class Batcher::Device {
 public:
  Device(std::optional<std::string> backend, std::optional<int> index)
      : backend_(std::move(backend)), index_(index) {}

  /// Returns the photons in one launch.
  std::uint64_t load(const Setup& setup) {
    if (!runtime_) runtime_.emplace(backend_, index_);
    simulation_.reset();
    scene_ = setup.scene;
    return simulation_.emplace(runtime_->backend(), *scene_, setup.settings).batch();
  }

  /// `events` ascend by number.
  Totals follow(const std::vector<const EventLight*>& events, std::vector<EventHits>& found,
                Warnings& warnings) {
    simulation_->set_sources(sources_of(events), std::uint64_t{events.back()->event} + 1, warnings);
    std::size_t place = 0;
    return simulation_->run({true, false, false}, [&](const Batch& batch) {
      for (std::size_t i = 0; i < batch.hits.event.size; ++i) {
        while (events.at(place)->event != batch.hits.event[i]) ++place;
        found[place].push_back(hit_at(batch.hits, i));
      }
    });
  }

 private:
  std::optional<std::string> backend_;
  std::optional<int> index_;
  std::optional<Runtime> runtime_;
  std::shared_ptr<const Scene> scene_;
  std::optional<Simulation> simulation_;
};

Batcher::Batcher(std::optional<std::string> backend, std::optional<int> device)
    : thread_([this, backend = std::move(backend), device] { serve(backend, device); }) {}

Batcher::~Batcher() {
  {
    const std::scoped_lock lock(mutex_);
    ending_ = true;
  }
  changed_.notify_all();
  thread_.join();
}

void Batcher::start_run(std::shared_ptr<const Scene> scene, const RunSettings& settings) {
  std::unique_lock lock(mutex_);
  settings_ = settings;
  std::future<void> done = setup_.emplace(Setup{std::move(scene), settings, {}}).done.get_future();
  lock.unlock();
  changed_.notify_all();
  done.get();
}

bool Batcher::is_full() const { return load_ >= full_load_ || waiting_.size() >= most_events; }

std::future<EventHits> Batcher::add(EventLight light) {
  Waiting event{std::move(light), {}};
  std::future<EventHits> hits = event.hits.get_future();
  const std::uint64_t photons = event.light.photon_count();
  if (photons == 0) {
    event.hits.set_value({});
    return hits;
  }
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return !is_full(); });
  load_ += photons;
  waiting_.push_back(std::move(event));
  if (is_full()) changed_.notify_all();
  return hits;
}

void Batcher::hurry() {
  const std::scoped_lock lock(mutex_);
  hurried_ = !waiting_.empty();
  changed_.notify_all();
}

void Batcher::drop_waiting() {
  const std::scoped_lock lock(mutex_);
  waiting_.clear();
  load_ = 0;
  hurried_ = false;
}

void Batcher::serve(const std::optional<std::string>& backend, std::optional<int> index) {
  Device device(backend, index);
  for (;;) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return ending_ || setup_ || hurried_ || is_full(); });
    if (ending_) return;
    std::vector<Waiting> events = std::exchange(waiting_, {});
    load_ = 0;
    hurried_ = false;
    if (std::optional<Setup> setup = std::exchange(setup_, std::nullopt)) {
      try {
        full_load_ = device.load(*setup);
        setup->done.set_value();
      } catch (...) {
        setup->done.set_exception(std::current_exception());
      }
      continue;
    }
    lock.unlock();
    changed_.notify_all();
    follow(device, std::move(events));
  }
}

void Batcher::follow(Device& device, std::vector<Waiting> events) {
  std::sort(events.begin(), events.end(),
            [](const Waiting& a, const Waiting& b) { return a.light.event < b.light.event; });
  std::vector<EventHits> found(events.size());
  try {
    std::vector<const EventLight*> lights;
    lights.reserve(events.size());
    for (const Waiting& event : events) lights.push_back(&event.light);
    Warnings warnings;
    const Totals totals = device.follow(lights, found, warnings);
    const std::scoped_lock lock(mutex_);
    add_totals(totals_, totals);
    for (std::string& warning : warnings) {
      if (std::find(warnings_.begin(), warnings_.end(), warning) != warnings_.end()) continue;
      warnings_.push_back(std::move(warning));
    }
  } catch (...) {
    for (Waiting& event : events) event.hits.set_exception(std::current_exception());
    return;
  }
  for (std::size_t i = 0; i < events.size(); ++i) events[i].hits.set_value(std::move(found[i]));
}

Batcher::RunEnd Batcher::end_run() {
  const std::scoped_lock lock(mutex_);
  const Totals totals = std::exchange(totals_, {});
  RunEnd end{std::exchange(warnings_, {}), lost_light_failure(totals, settings_)};
  for (std::string& warning : lost_light_warnings(totals, settings_.max_steps)) {
    end.warnings.push_back(std::move(warning));
  }
  return end;
}

}  // namespace aktis::offload
