// A lock between processes on any machines that share a file system. It relies only on exclusive
// file creation, since flock may be absent on Lustre and NFS, or hold for one machine alone.
//
// The lock file names its holder, which rewrites a counter in it every second as a heartbeat. A
// holder on this machine is looked up in the process table. One on another machine counts as dead
// once the file has not changed for a timeout, so the clocks of two machines are never compared.
#pragma once

#include <chrono>
#include <filesystem>
#include <future>
#include <stdexcept>
#include <string>
#include <thread>

namespace aktis {

/// Its message names the holder, as in "process 812 on node7".
class LockIsHeld : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class LockFile {
 public:
  /// Takes the lock, if it is free or its holder is dead. Throws LockIsHeld if not, and
  /// std::system_error if the file system refuses.
  explicit LockFile(const std::filesystem::path& path,
                    std::chrono::milliseconds timeout = std::chrono::seconds(15));
  LockFile(const LockFile&) = delete;
  LockFile& operator=(const LockFile&) = delete;
  ~LockFile();

  /// Whether the lock was taken over from a dead holder.
  bool was_abandoned() const { return was_abandoned_; }
  /// Whether the file is gone or names another holder, as after this process was suspended.
  bool is_lost() const noexcept;
  /// Removes the lock file. Safe to call from a signal handler.
  void remove() const noexcept;

 private:
  void remove_abandoned(std::chrono::milliseconds timeout) const;
  void run_heartbeat(const std::future<void>& stop) const;

  std::string path_, holder_;
  int descriptor_ = -1;
  bool was_abandoned_ = false;
  std::promise<void> stop_heartbeat_;
  std::thread heartbeat_;
};

}  // namespace aktis
