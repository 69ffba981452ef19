// A lock among the processes of many machines. It asks only exclusive creation of the file system,
// since flock may be absent on Lustre and NFS, or hold for one machine alone.
//
// The file names its holder, which rewrites a counter in it every second. A holder on this machine
// is looked up among the processes. Any other counts as dead once the file has not changed for a
// while, so no two clocks are compared.
#pragma once

#include <chrono>
#include <condition_variable>
#include <filesystem>
#include <mutex>
#include <stdexcept>
#include <string>
#include <thread>

namespace aktis {

/// Its text names the holder, as in "process 812 on node7".
class LockIsHeld : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class LockFile {
 public:
  static constexpr std::chrono::milliseconds usual_timeout{15'000};

  /// Takes the lock, if it is free or its holder is dead. Throws LockIsHeld if not, and
  /// std::system_error if the file system refuses.
  explicit LockFile(const std::filesystem::path& path,
                    std::chrono::milliseconds timeout = usual_timeout);
  LockFile(const LockFile&) = delete;
  LockFile& operator=(const LockFile&) = delete;
  ~LockFile();

  /// Whether it was taken from a dead holder.
  bool was_abandoned() const { return was_abandoned_; }
  /// Whether its file is gone or another's, as after this process was suspended for too long.
  bool is_lost() const noexcept;
  /// Removes its file. A signal handler may call it.
  void remove() const noexcept;

 private:
  void remove_abandoned(std::chrono::milliseconds timeout) const;
  void beat();

  std::string path_, holder_;
  int descriptor_ = -1;
  bool was_abandoned_ = false;
  std::mutex mutex_;
  std::condition_variable wake_;
  bool stop_ = false;
  std::thread heartbeat_;
};

}  // namespace aktis
