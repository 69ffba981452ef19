// How ranks get their work from the first rank, and submit the chunks that they have written.
#pragma once

#include <cstdint>
#include <deque>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

#include "drivers/parallel/checkpoint.hpp"
#include "drivers/parallel/ranks.hpp"
#include "io/results/shard_header.hpp"
#include "io/safe_write/pending_file.hpp"

namespace aktis::parallel {

/// What a worker says when it asks for more.
struct Throughput {
  std::uint64_t min_units = 1;  ///< the fewest units that keep it busy
  std::uint64_t units = 0;      ///< of its last range; 0 before the first
  double seconds = 0;           ///< that its last range took
};

/// A worker starts with its `min_units`, and its ranges grow fourfold up to half of its share, by
/// speed, of what is left: guided self-scheduling, with measured speeds.
class Schedule {
 public:
  Schedule(const std::vector<UnitRange>& ranges, std::size_t workers);

  /// Empty when nothing is left. A lone worker gets whole ranges.
  UnitRange next(std::size_t worker, const Throughput& throughput);

 private:
  double size_for(std::size_t worker, const Throughput& throughput);

  std::deque<UnitRange> left_;
  std::uint64_t units_left_ = 0, equal_share_ = 0;
  std::vector<double> speeds_;  ///< 0 while unknown
};

/// A rank's source of work.
class WorkQueue {
 public:
  virtual ~WorkQueue() = default;

  /// Empty when no work is left.
  virtual UnitRange next(const Throughput& throughput) = 0;
  /// A file for the chunk that starts at `first`.
  virtual std::unique_ptr<PendingFile> new_file(std::uint64_t first) = 0;
  virtual void submit(const UnitRange& chunk, PendingFile& file) = 0;
};

/// The first rank's queue. From its first `next` on, a thread of its own serves the other ranks.
class Coordinator final : public WorkQueue {
 public:
  /// `share` needs its fingerprint only if there are other ranks. `output` is empty only if no
  /// chunk is written, and must outlive it.
  Coordinator(const Ranks& ranks, JobIdentity share, const std::optional<Reservation>& output,
              Checkpoint checkpoint, std::vector<UnitRange> chunks);
  ~Coordinator() override;

  UnitRange next(const Throughput& throughput) override;
  std::unique_ptr<PendingFile> new_file(std::uint64_t first) override;
  void submit(const UnitRange& chunk, PendingFile& file) override;

  /// Waits for the other ranks, and returns all chunks in order.
  std::vector<UnitRange> finish();

 private:
  void serve();
  /// Returns whether the message's sender has now finished.
  bool answer(const Message& message);

  const Ranks& ranks_;
  const JobIdentity share_;
  const std::optional<Reservation>& output_;
  const Checkpoint checkpoint_;
  std::mutex mutex_;  ///< for the next three
  Schedule schedule_;
  std::vector<UnitRange> chunks_;
  std::exception_ptr failure_;
  std::atomic<bool> stop_{false};
  std::thread server_;
};

/// The queue of any other rank. Without a `checkpoint` that all ranks see, it sends its chunks.
class RemoteQueue final : public WorkQueue {
 public:
  RemoteQueue(const Ranks& ranks, const JobIdentity& share, std::optional<Checkpoint> checkpoint);

  UnitRange next(const Throughput& throughput) override;
  std::unique_ptr<PendingFile> new_file(std::uint64_t first) override;
  void submit(const UnitRange& chunk, PendingFile& file) override;

 private:
  const Ranks& ranks_;
  std::optional<Checkpoint> checkpoint_;
};

}  // namespace aktis::parallel
