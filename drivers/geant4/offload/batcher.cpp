#include "drivers/geant4/offload/batcher.hpp"

#include <algorithm>
#include <utility>

namespace aktis::offload {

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

void Batcher::call(std::function<void(EventRunner&)> task) {
  std::unique_lock lock(mutex_);
  task_ = std::packaged_task<void(EventRunner&)>(std::move(task));
  std::future<void> done = task_.get_future();
  lock.unlock();
  changed_.notify_all();
  done.get();
}

void Batcher::set_batch(std::uint64_t photons) {
  const std::scoped_lock lock(mutex_);
  batch_ = photons;
}

std::future<SharedRows> Batcher::add(EventLight light) {
  const std::uint64_t photons = light.photon_count();
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return !is_full(); });
  waiting_photons_ += photons;
  waiting_.push_back({std::move(light), {}});
  if (is_full()) changed_.notify_all();
  return waiting_.back().rows.get_future();
}

void Batcher::hurry() {
  const std::scoped_lock lock(mutex_);
  hurried_ = !waiting_.empty();
  changed_.notify_all();
}

bool Batcher::is_full() const {
  constexpr std::size_t max_events = 1U << 14U;  // so that dim events do not pile up without end
  return waiting_photons_ >= batch_ || waiting_.size() >= max_events;
}

std::vector<Batcher::Waiting> Batcher::take_waiting() {
  waiting_photons_ = 0;
  hurried_ = false;
  return std::exchange(waiting_, {});
}

void Batcher::serve(const std::optional<std::string>& backend, std::optional<int> device) {
  EventRunner runner(backend, device);
  for (;;) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return ending_ || task_.valid() || hurried_ || is_full(); });
    if (ending_) return;
    auto task = std::exchange(task_, {});
    std::vector<Waiting> events = take_waiting();
    lock.unlock();
    changed_.notify_all();
    if (!events.empty()) run(runner, std::move(events));
    if (task.valid()) task(runner);
  }
}

void Batcher::run(EventRunner& runner, std::vector<Waiting> events) {
  std::sort(events.begin(), events.end(),
            [](const Waiting& a, const Waiting& b) { return a.light.event < b.light.event; });
  std::vector<SharedRows> rows;
  try {
    std::vector<const EventLight*> lights;
    lights.reserve(events.size());
    for (const Waiting& event : events) lights.push_back(&event.light);
    rows = runner.run(lights);
  } catch (...) {
    for (Waiting& event : events) event.rows.set_exception(std::current_exception());
  }
  for (std::size_t i = 0; i < rows.size(); ++i) events[i].rows.set_value(std::move(rows[i]));
}

}  // namespace aktis::offload
