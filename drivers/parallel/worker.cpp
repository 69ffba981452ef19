#include "drivers/parallel/worker.hpp"

#include <algorithm>

namespace aktis::parallel {

Worker::Worker(app::Job& job, WorkQueue& queue, Setting setting)
    : job_(job), queue_(queue), setting_(std::move(setting)), step_(job.min_units()) {}

std::optional<app::Outcome> Worker::work() {
  if (setting_.share.size() == 0 && (setting_.output || !setting_.writes))
    write_chunk(setting_.share);
  Throughput throughput{job_.min_units()};
  for (UnitRange range; range = queue_.next(throughput), range.size() > 0;) {
    const app::Stopwatch watch;
    throughput.units = range.size();
    while (range.size() > 0) range.first = write_chunk(range);
    throughput.seconds = watch.seconds();
  }
  return outcome_;
}

std::uint64_t Worker::write_chunk(const UnitRange& range) {
  const bool leads = range.first == setting_.share.first;
  std::unique_ptr<PendingFile> file = leads ? std::move(setting_.output) : nullptr;
  if (!file && setting_.writes) file = queue_.new_file(range.first);
  const std::unique_ptr<app::Chunk> chunk = job_.open(range.first, file.get(), leads);
  const UnitRange done{range.first, fill(*chunk, range)};
  app::Outcome outcome = chunk->finish(setting_.header_of(done));
  if (done.size() == setting_.share.size()) {
    if (file) file->commit();
    outcome_ = std::move(outcome);
  } else {
    queue_.submit(done, *file);
  }
  return done.end;
}

std::uint64_t Worker::fill(app::Chunk& chunk, const UnitRange& range) {
  const double limit = setting_.writes ? setting_.checkpoint_seconds : 0;
  // Steps are short enough for the progress bar and the checkpoints, and otherwise long.
  const double wanted_seconds = limit > 0 ? std::min(0.2, limit / 2) : 0.2;
  const app::Stopwatch age;
  std::uint64_t next = range.first;
  while (next < range.end) {
    const app::Stopwatch watch;
    const std::uint64_t size = std::min(step_, range.end - next);
    chunk.add({next, next + size});
    next += size;
    setting_.advance(size);
    if (watch.seconds() < wanted_seconds / 2 && size == step_) {
      step_ *= watch.seconds() < wanted_seconds / 8 ? 4 : 2;
    }
    if (watch.seconds() > wanted_seconds * 2 && step_ > job_.min_units()) step_ /= 2;
    if (limit > 0 && age.seconds() >= limit) break;
  }
  return next;
}

}  // namespace aktis::parallel
