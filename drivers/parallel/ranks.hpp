// The processes that mpirun or srun started together. Only ranks_mpi.cpp sees MPI.
#pragma once

#include <atomic>
#include <optional>
#include <string>

#include "io/results/shard_header.hpp"

namespace aktis::parallel {

/// What the environment says of the launcher that started this process.
enum class Launch {
  alone,
  several,
  uncounted,  ///< the first rank of a launcher that does not say how many there are
};

Launch launch_of_this_process();

struct Message {
  int from = 0;
  std::string bytes;
};

/// One thread at a time may send and receive.
class Ranks {
 public:
  /// Starts MPI unless the process is alone. The ranks are those processes that have its `shard`.
  /// Several that cannot reach each other and have no shard throw InputError.
  Ranks(Launch launch, const std::optional<Shard>& shard);
  Ranks(const Ranks&) = delete;
  Ranks& operator=(const Ranks&) = delete;
  ~Ranks();  // NOLINT(performance-trivially-destructible): it is not, with MPI

  int rank() const { return rank_; }
  int size() const { return size_; }
  /// This process's number among those on its machine, of any shard.
  int local_rank() const { return local_rank_; }

  void send(int to, const std::string& bytes) const;
  /// Waits for a message without keeping a core busy. Gives nothing once `stop` is set.
  std::optional<Message> receive(const std::atomic<bool>& stop) const;
  /// Ends MPI, once all ranks have done their work. An error after this aborts none of them.
  void leave() const;

 private:
  int rank_ = 0, size_ = 1, local_rank_ = 0;
};

/// Has `report` tell of the error that ends this process, and ends all other ranks with `status`.
void fail_all_ranks(const std::string& message, int status, void (*report)(const std::string&));

}  // namespace aktis::parallel
