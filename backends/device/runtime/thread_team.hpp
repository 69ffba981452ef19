// Host threads that share work on large arrays, where one thread cannot keep up with a GPU's bus.
#pragma once

#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace aktis {

/// The thread that makes a team is one of its members, and the only one that may call it.
class ThreadTeam {
 public:
  /// A piece of work on this many bytes is worth handing out, and stays within a core's cache.
  static constexpr std::size_t piece_bytes = std::size_t{1} << 18U;

  /// As many threads as work on `bytes` repays, within the cores that the process may use.
  explicit ThreadTeam(std::size_t bytes);
  ThreadTeam(const ThreadTeam&) = delete;
  ThreadTeam& operator=(const ThreadTeam&) = delete;
  ~ThreadTeam();

  /// Calls work(i) for each i below `count`, and returns when all calls have. Once one throws, no
  /// more begin, and this throws the same.
  void for_each(std::size_t count, const std::function<void(std::size_t)>& work);

 private:
  void help();
  void take_pieces(std::unique_lock<std::mutex>& lock);

  std::vector<std::thread> helpers_;
  std::mutex mutex_;  ///< guards all below
  std::condition_variable has_work_, is_idle_;
  const std::function<void(std::size_t)>* work_ = nullptr;
  std::size_t next_ = 0, count_ = 0, running_ = 0;
  std::exception_ptr failure_;
  bool ending_ = false;
};

}  // namespace aktis
