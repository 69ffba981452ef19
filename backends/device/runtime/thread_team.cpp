#include "backends/device/runtime/thread_team.hpp"

#include <algorithm>
#include <system_error>
#include <utility>

#include "backends/device/runtime/helper_thread.hpp"

namespace aktis {
namespace {

constexpr std::size_t team_bytes_per_thread = std::size_t{1} << 21U;
constexpr std::size_t largest_thread_team = 16;  ///< more would only wait for memory

std::size_t allowed_cores() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) != 0) return std::thread::hardware_concurrency();
  return static_cast<std::size_t>(CPU_COUNT(&cores));
}

}  // namespace

ThreadTeam::ThreadTeam(std::size_t bytes) {
  const std::size_t wanted = std::min(bytes / team_bytes_per_thread, largest_thread_team);
  if (wanted < 2) return;
  const UnpinnedScope unbound;
  const std::size_t threads = std::min(wanted, allowed_cores());
  helpers_.reserve(threads);
  try {
    while (helpers_.size() + 1 < threads) helpers_.emplace_back(&ThreadTeam::help, this);
  } catch (const std::system_error&) {
    return;  // at the system's limit on threads, a smaller team does the same work
  }
}

ThreadTeam::~ThreadTeam() {
  {
    const std::scoped_lock lock(mutex_);
    ending_ = true;
  }
  has_work_.notify_all();
  for (std::thread& helper : helpers_) helper.join();
}

void ThreadTeam::for_each(std::size_t count, const std::function<void(std::size_t)>& work) {
  std::unique_lock lock(mutex_);
  work_ = &work;
  next_ = 0;
  count_ = count;
  lock.unlock();
  has_work_.notify_all();
  lock.lock();
  take_pieces(lock);
  is_idle_.wait(lock, [this] { return running_ == 0; });
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

void ThreadTeam::help() {
  std::unique_lock lock(mutex_);
  while (!ending_) {
    take_pieces(lock);
    if (running_ == 0) is_idle_.notify_one();
    has_work_.wait(lock, [this] { return ending_ || next_ < count_; });
  }
}

void ThreadTeam::take_pieces(std::unique_lock<std::mutex>& lock) {
  while (next_ < count_) {
    const std::size_t piece = next_++;
    ++running_;
    lock.unlock();
    try {
      (*work_)(piece);
      lock.lock();
    } catch (...) {
      lock.lock();
      if (!failure_) failure_ = std::current_exception();
      next_ = count_;
    }
    --running_;
  }
}

}  // namespace aktis
