#include "drivers/worker.hpp"

#include <algorithm>

namespace aktis::cli {

Worker::Worker(Job& job, Desk& desk, Setting setting)
    : job_(job), desk_(desk), setting_(std::move(setting)), step_(job.grain()) {}

std::optional<Outcome> Worker::work() {
  if (setting_.share.size() == 0 && (setting_.output || !setting_.writes)) do_piece(setting_.share);
  Pace pace{job_.grain()};
  for (UnitRange range; range = desk_.next(pace), range.size() > 0;) {
    const Stopwatch watch;
    pace.units = range.size();
    while (range.size() > 0) range.first = do_piece(range);
    pace.seconds = watch.seconds();
  }
  return outcome_;
}

std::uint64_t Worker::do_piece(const UnitRange& range) {
  const bool leads = range.first == setting_.share.first;
  std::unique_ptr<PendingFile> file = leads ? std::move(setting_.output) : nullptr;
  if (!file && setting_.writes) file = desk_.new_file(range.first);
  const std::unique_ptr<Piece> piece = job_.open(range.first, file.get(), leads);
  const UnitRange done{range.first, fill(*piece, range)};
  Outcome outcome = piece->finish(setting_.portion_of(done));
  if (done.size() == setting_.share.size()) {
    if (file) file->commit();
    outcome_ = std::move(outcome);
  } else {
    desk_.hand_in(done, *file);
  }
  return done.end;
}

std::uint64_t Worker::fill(Piece& piece, const UnitRange& range) {
  const double limit = setting_.writes ? setting_.checkpoint_seconds : 0;
  // Steps are short enough for the progress bar and the checkpoints, and otherwise long.
  const double wanted_seconds = limit > 0 ? std::min(0.2, limit / 2) : 0.2;
  const Stopwatch age;
  std::uint64_t next = range.first;
  while (next < range.end) {
    const Stopwatch watch;
    const std::uint64_t size = std::min(step_, range.end - next);
    piece.add({next, next + size});
    next += size;
    setting_.advance(size);
    if (watch.seconds() < wanted_seconds / 2 && size == step_) {
      step_ *= watch.seconds() < wanted_seconds / 8 ? 4 : 2;
    }
    if (watch.seconds() > wanted_seconds * 2 && step_ > job_.grain()) step_ /= 2;
    if (limit > 0 && age.seconds() >= limit) break;
  }
  return next;
}

}  // namespace aktis::cli
