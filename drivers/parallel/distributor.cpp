#include "drivers/parallel/distributor.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>

#include "drivers/parallel/merge.hpp"
#include "io/hdf5/reader.hpp"

namespace aktis::parallel {
namespace {

namespace fs = std::filesystem;

/// The tasks of a job array that forget to name their outputs apart would replace each other's.
void refuse_to_replace_sibling(const fs::path& output, const JobIdentity& share) {
  std::optional<ShardHeader> old;
  try {
    old = read_shard_header(hdf5::Reader(output));
  } catch (const InputError&) {
    return;  // there is no shard
  }
  const Shard& own = share.header.shard.value();
  if (!old || !old->shard || old->fingerprint != share.header.fingerprint ||
      old->shard->count != own.count || old->shard->index == own.index) {
    return;
  }
  throw InputError(
      output.string(),
      fmt::format("it holds shard {} of this job; give each shard its own file with -o",
                  old->shard->text()));
}

}  // namespace

/// Where ranks gather their chunks if the user wants no file.
class Distributor::ScratchFolder {
 public:
  ScratchFolder() : path_((fs::temp_directory_path() / "aktis.XXXXXX").string()) {
    if (::mkdtemp(path_.data()) != nullptr) return;
    throw std::system_error(errno, std::generic_category(), "cannot make the folder " + path_);
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code error;
    fs::remove_all(path_, error);
  }

  fs::path file() const { return fs::path(path_) / "output.h5"; }

 private:
  std::string path_;
};

Distributor::Distributor(const Distribution& distribution)
    : distribution_(distribution),
      ranks_(distribution.alone ? Launch::alone : launch_of_this_process(), distribution.shard) {}

Distributor::~Distributor() = default;

void Distributor::prepare(const std::string& kind, const Config& config,
                          const std::optional<fs::path>& output) {
  kind_ = kind;
  config_ = config.resolved;
  inputs_ = config.inputs;
  fingerprint_.emplace(config);
  if (output && !is_null_device(*output)) output_ = output;
  if (!output_ && (distribution_.resume || distribution_.checkpoint_seconds)) {
    throw ArgumentError(distribution_.resume ? "resume" : "checkpoint",
                        "checkpoints lie beside the output; give -o FILE");
  }
  if (ranks_.rank() > 0 || (!output_ && ranks_.size() == 1)) return;
  if (!output_) scratch_ = std::make_unique<ScratchFolder>();
  target_ = output_ ? *output_ : scratch_->file();
  reservation_.emplace(target_, inputs_, kind_of_output(kind, distribution_.shard.has_value()));
  const Checkpoint checkpoint(end_of_links(target_));
  checkpoint.remove_unfinished();
  if (distribution_.resume) {
    remove_temporaries_of(end_of_links(target_));
  } else if (checkpoint.exists()) {
    throw InputError(checkpoint.folder().string(),
                     "an unfinished job has left this checkpoint; give --resume to finish it, or "
                     "delete the folder");
  }
  first_file_ = std::make_unique<PendingFile>(target_, inputs_);
}

std::optional<app::Outcome> Distributor::run(app::Job& job, const app::Progress& resumed,
                                             const app::Progress& progress) {
  if (ranks_.rank() == 0) return lead(job, resumed, progress);
  std::optional<Checkpoint> checkpoint;
  if (output_) checkpoint.emplace(end_of_links(*output_));
  const JobIdentity share = share_of(job);
  RemoteQueue queue(ranks_, share, checkpoint);
  work(job, queue, share.header.range, [](std::uint64_t) {});
  return {};
}

app::Outcome Distributor::lead(app::Job& job, const app::Progress& resumed,
                               const app::Progress& progress) {
  const JobIdentity share = share_of(job);
  const Checkpoint checkpoint(end_of_links(target_));
  if (distribution_.shard && output_) refuse_to_replace_sibling(*output_, share);
  std::vector<UnitRange> chunks;
  if (distribution_.resume) chunks = checkpoint.read(share);
  const std::uint64_t all = share.header.range.size();
  std::uint64_t left = all;
  for (const UnitRange& chunk : chunks) left -= chunk.size();
  if (distribution_.resume) resumed(all - left, all);

  std::uint64_t done = 0;
  const auto advance = [&](std::uint64_t units) {
    if (ranks_.size() == 1) progress(done += units, left);
  };
  advance(0);
  Coordinator coordinator(ranks_, share, reservation_, checkpoint, chunks);
  std::optional<app::Outcome> outcome = work(job, coordinator, share.header.range, advance);
  chunks = coordinator.finish();
  if (!outcome) outcome = merge_chunks(share, checkpoint, chunks);
  if (!target_.empty()) checkpoint.remove();
  reservation_.reset();
  ranks_.leave();
  return *outcome;
}

ShardHeader Distributor::header_of(const app::Job& job, const UnitRange& range) {
  ShardHeader header{kind_, "", job.units(), range, distribution_.shard};
  if (!header.is_whole()) header.fingerprint = fingerprint_->text();
  return header;
}

JobIdentity Distributor::share_of(const app::Job& job) {
  JobIdentity share{header_of(job, distribution_.shard.value_or(Shard{}).of(job.units())), config_};
  if (ranks_.size() > 1 || distribution_.resume) share.header.fingerprint = fingerprint_->text();
  return share;
}

std::optional<app::Outcome> Distributor::work(app::Job& job, WorkQueue& queue,
                                              const UnitRange& share, const Advance& advance) {
  const bool writes = output_ || ranks_.size() > 1;
  std::optional<app::Outcome> whole;
  const auto write_chunk = [&](const UnitRange& range) {
    const bool self_contained = range.first == share.first;
    std::unique_ptr<PendingFile> file = self_contained ? std::move(first_file_) : nullptr;
    if (!file && writes) file = queue.new_file(range.first);
    const std::unique_ptr<app::Chunk> chunk = job.open(range.first, file.get(), self_contained);
    const UnitRange done{range.first, fill(*chunk, range, job.min_units(), advance)};
    app::Outcome outcome = chunk->finish(header_of(job, done));
    if (done.size() < share.size()) {
      queue.submit(done, *file);
    } else {
      if (file) file->commit();
      whole = std::move(outcome);
    }
    return done.end;
  };
  step_ = job.min_units();
  if (share.size() == 0 && ranks_.rank() == 0) write_chunk(share);
  Throughput throughput{job.min_units()};
  for (UnitRange range; range = queue.next(throughput), range.size() > 0;) {
    const app::Stopwatch watch;
    throughput.units = range.size();
    while (range.size() > 0) range.first = write_chunk(range);
    throughput.seconds = watch.seconds();
  }
  return whole;
}

std::uint64_t Distributor::fill(app::Chunk& chunk, const UnitRange& range, std::uint64_t min_units,
                                const Advance& advance) {
  const double limit = output_ ? distribution_.checkpoint_seconds.value_or(600) : 0;
  // Steps are short enough for the progress bar and the checkpoints, and otherwise long.
  const double wanted_seconds = limit > 0 ? std::min(0.2, limit / 2) : 0.2;
  const app::Stopwatch age;
  std::uint64_t next = range.first;
  while (next < range.end) {
    const app::Stopwatch watch;
    const std::uint64_t size = std::min(step_, range.end - next);
    chunk.add({next, next + size});
    next += size;
    advance(size);
    if (watch.seconds() < wanted_seconds / 2 && size == step_) {
      step_ *= watch.seconds() < wanted_seconds / 8 ? 4 : 2;
    }
    if (watch.seconds() > wanted_seconds * 2 && step_ > min_units) step_ /= 2;
    if (limit > 0 && age.seconds() >= limit) break;
  }
  return next;
}

app::Outcome Distributor::merge_chunks(JobIdentity share, const Checkpoint& checkpoint,
                                       const std::vector<UnitRange>& chunks) {
  const ShardHeader header = share.header;
  share.header.fingerprint = fingerprint_->text();
  checkpoint.verify(share, chunks);
  std::vector<fs::path> files;
  files.reserve(chunks.size());
  for (const UnitRange& chunk : chunks) files.push_back(checkpoint.file_of(chunk));
  PendingFile whole(target_, inputs_);
  app::Outcome outcome;
  try {
    outcome = merge_of_kind(kind_)(files, header, whole);
  } catch (const InputError& error) {
    throw bad_chunk(error);
  }
  whole.commit();
  return outcome;
}

}  // namespace aktis::parallel
