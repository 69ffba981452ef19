#include "drivers/app/run/run.hpp"

#include <algorithm>

#include "backends/readout/digitizer.hpp"
#include "backends/transport/scoring/integer_sums.hpp"
#include "core/base/search.hpp"
#include "drivers/app/output.hpp"
#include "drivers/app/run/subset_readout.hpp"
#include "io/results/run_writer.hpp"

namespace aktis::app {
namespace {

/// The number of events that end before `unit`, in a run with a readout.
std::uint64_t events_before(const Emitter& emitter, std::uint64_t unit) {
  return partition_index(std::uint64_t{0}, emitter.events(), [&](std::uint64_t event) {
    return emitter.first_of(event + 1) + event < unit;
  });
}

bool has_track_ids(const Source& source) {
  const auto* list = std::get_if<PhotonList>(&source.kind);
  return std::holds_alternative<Steps>(source.kind) || (list && list->rows->stored.track > 0);
}

void add_requested(const RunSink& sink, RunContents& contents) {
  contents.photons.hits |= sink.keep.hits;
  contents.photons.states |= sink.keep.states;
  contents.photons.tracks |= sink.keep.tracks;
  contents.readout.photoelectrons |= sink.keep_readout.photoelectrons;
  contents.readout.signals |= sink.keep_readout.signals;
}

}  // namespace

class RunJob::RunChunk final : public Chunk {
 public:
  RunChunk(RunJob& job, std::uint64_t first, const PendingFile* file, bool self_contained)
      : job_(job),
        emitter_(job.simulation_->emitter()),
        record_(job.record_),
        self_contained_(self_contained) {
    if (file != nullptr) file_.emplace(*file, record_.contents);
    const auto receive = [this](const Digitized& rows) { deliver(rows); };
    if (job.ends_events()) {
      const std::uint64_t event = events_before(emitter_, first);
      record_.event_span = {event, first > emitter_.first_of(event) + event, event, {}};
      job.digitizer_->start(event, record_.event_span.begun, job.downloaded_.readout);
      tally_ = &readout_.emplace(*job.digitizer_, emitter_, receive);
    } else if (job.digitizer_ != nullptr) {
      tally_ = &subset_readout_.emplace(*job.digitizer_, job.request_.events,
                                        job.downloaded_.readout, receive);
    }
  }

  void add(const UnitRange& range) override {
    // Units count photons and the ends of events. Without a readout, `ended` stays 0.
    std::uint64_t& ended = record_.event_span.ended;
    const std::uint64_t first = range.first - ended;
    if (readout_) ended = events_before(emitter_, range.end);
    // Once light is found to be trapped, the file is completed without following any more.
    if (record_.summary.trapped.empty()) transport(first, range.end - ended - first);
    if (readout_) readout_->end_events(ended);
  }

  Outcome finish(const ShardHeader& header) override {
    return outcome_of(complete(header), job_.index_names_);
  }

  RunRecord& complete(const ShardHeader& header) {
    Summary& summary = record_.summary;
    if (subset_readout_) summary.readout = subset_readout_->finish();
    if (readout_) {
      ReadoutRemainder remainder = job_.digitizer_->finish();
      summary.readout = remainder.totals;
      record_.event_span.open = std::move(remainder.open);
    }
    record_.replays = {replay(summary.totals.first_lost), replay(summary.totals.first_step_limit)};
    summary.shard = header.shard;
    job_.timer_.charge_to(summary);
    if (file_) file_->finish(record_, job_.index_names_, header, self_contained_);
    summary.total_seconds += job_.timer_.watch.seconds();
    return record_;
  }

 private:
  void transport(std::uint64_t first, std::uint64_t count) {
    Summary& summary = record_.summary;
    const auto receive = [this](const Batch& batch) { deliver(batch); };
    try {
      add_totals(summary.totals,
                 job_.simulation_->run(first, count, job_.downloaded_.photons, receive, tally_));
    } catch (const TrappedLight& stop) {
      add_totals(summary.totals, stop.totals);
      summary.trapped = job_.record_.summary.trapped = stop.what();
    }
  }

  void deliver(const Batch& batch) {
    if (job_.request_.sink != nullptr) job_.request_.sink->add(batch);
    if (file_) file_->append(batch);
    if (!subset_readout_) return;
    subset_readout_->digitize(batch.hits.event, emitter_.id(batch.first + batch.count - 1).event);
  }

  void deliver(const Digitized& rows) {
    if (job_.request_.sink != nullptr) job_.request_.sink->add(rows);
    if (!file_) return;
    file_->append(rows.photoelectrons);
    file_->append(rows.signals);
  }

  std::string replay(std::optional<std::uint64_t> photon) const {
    return photon && job_.request_.replay ? job_.request_.replay(emitter_.id(*photon)) : "";
  }

  RunJob& job_;
  const Emitter& emitter_;
  RunRecord record_;
  bool self_contained_;
  std::optional<RunWriter> file_;
  std::optional<ReadoutTally> readout_;
  std::optional<SubsetReadout> subset_readout_;
  Tally* tally_ = nullptr;  ///< whichever of those two there is
};

RunJob::RunJob(LoadedDetector& detector, const Config& config, RunRequest request,
               Warnings& warnings, const JobTimer& timer)
    : request_(std::move(request)),
      inputs_(config.inputs),
      index_names_(detector.index_names()),
      timer_(timer) {
  if (config.readout) digitizer_ = &detector.digitizer(config.run.seed, warnings);
  if (request_.events.empty()) {
    simulation_ = &detector.start_run(config, warnings);
  } else {
    simulation_ = &detector.simulation();
    simulation_->set_sources(config.sources, std::uint64_t{request_.events.back()} + 1, warnings);
  }
  record_.summary = initial_summary(detector, config.run, warnings);
  if (request_.output) {
    downloaded_ = {config.keep, config.keep_readout,
                   std::any_of(config.sources.begin(), config.sources.end(), has_track_ids)};
    if (!is_null_device(*request_.output)) record_.contents = downloaded_;
  }
  // Without an output, the chunks of several ranks still meet as files.
  if (request_.output || request_.sink == nullptr)
    record_.config = detector.recorded_config(config);
  if (request_.sink != nullptr) add_requested(*request_.sink, downloaded_);
  timer_.end_setup();
}

std::uint64_t RunJob::units() const {
  const Emitter& emitter = simulation_->emitter();
  return emitter.photons() + (ends_events() ? emitter.events() : 0);
}

std::unique_ptr<Chunk> RunJob::open(std::uint64_t first, const PendingFile* file,
                                    bool self_contained) {
  return std::make_unique<RunChunk>(*this, first, file, self_contained);
}

RunResult RunJob::run(const std::function<bool(double)>& progress) {
  constexpr double wanted_seconds = 0.1;  // between two calls of `progress`
  const std::unique_ptr<PendingFile> file = open_output(request_.output, inputs_, FileKind::run);
  RunChunk chunk(*this, 0, file.get(), true);
  const std::uint64_t all = units();
  std::uint64_t done = 0, step = progress ? std::max<std::uint64_t>(min_units() / 32, 1) : all;
  while (done < all) {
    const Stopwatch watch;
    const UnitRange range{done, done + std::min(step, all - done)};
    chunk.add(range);
    done = range.end;
    if (watch.seconds() < wanted_seconds / 2) step = std::min(2 * step, all);
    if (watch.seconds() > wanted_seconds * 2) step = (step + 1) / 2;
    if (progress && !progress(static_cast<double>(done) / static_cast<double>(all))) break;
  }
  if (progress && all == 0) progress(1);
  RunResult result{std::move(chunk.complete({"run", "", all, {0, done}, {}})), done < all};
  result.record.summary.totals.detected_by_channel.resize(index_names_.channels.size());
  if (file && !result.cancelled) file->commit();
  return result;
}

Outcome outcome_of(const RunRecord& record, const IndexNames& index_names) {
  const Summary summary = record.full_summary();
  return {summary_json(summary, index_names), summary_text(summary, index_names),
          record.result_warnings(), summary.failure()};
}

}  // namespace aktis::app
