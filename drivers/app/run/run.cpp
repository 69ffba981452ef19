#include "drivers/app/run/run.hpp"

#include <algorithm>

#include "backends/readout/readout_tally.hpp"
#include "backends/transport/scoring/integer_sums.hpp"
#include "io/results/run_writer.hpp"

namespace aktis::cli {
namespace {

/// The number of events that end before `unit`, in a run with a readout.
std::uint64_t events_before(const Emitter& emitter, std::uint64_t unit) {
  std::uint64_t low = 0;
  for (std::uint64_t high = emitter.events(); low < high;) {
    const std::uint64_t event = low + (high - low) / 2;
    if (emitter.first_of(event + 1) + event < unit) {
      low = event + 1;
    } else {
      high = event;
    }
  }
  return low;
}

bool names_tracks(const Source& source) {
  const auto* list = std::get_if<PhotonList>(&source.kind);
  return std::holds_alternative<Steps>(source.kind) || (list && !list->columns->track.empty());
}

}  // namespace

class RunJob::RunChunk final : public Chunk {
 public:
  RunChunk(Setting& setting, std::uint64_t first, const PendingFile* file, bool leads)
      : setting_(setting),
        emitter_(setting.simulation.emitter()),
        record_(setting.record),
        leads_(leads) {
    if (file != nullptr) file_.emplace(*file, record_.contents);
    if (setting.digitizer == nullptr) return;
    const std::uint64_t event = events_before(emitter_, first);
    record_.event_span = {event, first > emitter_.first_of(event) + event, event, {}};
    setting.digitizer->start(event, record_.event_span.begun, setting.gathered.readout);
    readout_.emplace(*setting.digitizer, emitter_, [this](const Digitized& rows) {
      if (setting_.listener.readout) setting_.listener.readout(rows);
      if (!file_) return;
      file_->append(rows.photoelectrons);
      file_->append(rows.signals);
    });
  }

  void add(const UnitRange& range) override {
    std::uint64_t& ended = record_.event_span.ended;
    const std::uint64_t first = range.first - ended;
    if (readout_) ended = events_before(emitter_, range.end);
    const auto save = [this](const Batch& batch) {
      if (setting_.listener.photons) setting_.listener.photons(batch);
      if (file_) file_->append(batch);
    };
    // Once light is found to be trapped, the file is completed without following any more.
    std::string& trapped = setting_.record.summary.trapped;
    try {
      if (trapped.empty()) {
        add_totals(
            record_.summary.totals,
            setting_.simulation.run(first, range.end - ended - first, setting_.gathered.photons,
                                    save, readout_ ? &*readout_ : nullptr));
      }
    } catch (const TrappedLight& stop) {
      add_totals(record_.summary.totals, stop.totals);
      record_.summary.trapped = trapped = stop.what();
    }
    if (readout_) readout_->end_events(ended);
  }

  Outcome finish(const ShardHeader& header) override {
    Summary& summary = record_.summary;
    if (readout_) {
      ReadoutRemainder end = setting_.digitizer->finish();
      summary.readout = end.totals;
      record_.event_span.open = std::move(end.open);
    }
    if (const auto first = summary.totals.first_lost) {
      record_.replays.lost = setting_.replay(emitter_.id(*first));
    }
    if (const auto first = summary.totals.first_step_limit) {
      record_.replays.step_limit = setting_.replay(emitter_.id(*first));
    }
    summary.shard = header.shard;
    // Each of a process's seconds counts in one of its pieces.
    summary.total_seconds = std::exchange(setting_.since_start, {}).seconds();
    setting_.record.summary.startup_seconds = setting_.record.summary.setup_seconds = 0;
    if (file_) file_->finish(record_, setting_.index_names, header, leads_);
    summary.total_seconds += setting_.since_start.seconds();
    if (setting_.listener.record) setting_.listener.record(record_);
    return outcome_of(record_, setting_.index_names);
  }

 private:
  Setting& setting_;
  const Emitter& emitter_;
  RunRecord record_;
  bool leads_;
  std::optional<RunWriter> file_;
  std::optional<ReadoutTally> readout_;
};

std::uint64_t RunJob::units() const {
  const Emitter& emitter = setting_.simulation.emitter();
  return emitter.photons() + (setting_.digitizer != nullptr ? emitter.events() : 0);
}

std::unique_ptr<Chunk> RunJob::open(std::uint64_t first, const PendingFile* file, bool leads) {
  return std::make_unique<RunChunk>(setting_, first, file, leads);
}

RunContents contents_of(const Config& config) {
  if (!config.output_file) return {};
  return {config.keep, config.keep_readout,
          std::any_of(config.sources.begin(), config.sources.end(), names_tracks)};
}

RunRecord record_of(const Config& config, const Scene& scene, const Runtime& runtime) {
  RunRecord record;
  record.summary.settings = config.run;
  record.config = config.resolved;
  if (config.output_file && !is_null_device(*config.output_file))
    record.contents = contents_of(config);
  record.summary.backend = runtime.backend();
  record.summary.device = runtime.device().name;
  record.summary.events = config.run.events;
  record.summary.weighted = config.run.weighted;
  record.summary.geometry = scene.statistics();
  return record;
}

Outcome outcome_of(const RunRecord& record, const IndexNames& index_names) {
  const Summary summary = record.full_summary();
  return {summary_json(summary, index_names), summary_text(summary, index_names),
          record.result_warnings(), summary.failure()};
}

}  // namespace aktis::cli
