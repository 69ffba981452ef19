#include "drivers/run_job.hpp"

#include "backends/readout/readout_tally.hpp"
#include "backends/sums.hpp"
#include "io/output/run_file.hpp"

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

}  // namespace

class RunJob::RunPiece final : public Piece {
 public:
  RunPiece(Setting& setting, std::uint64_t first, const PendingFile* file, bool leads)
      : setting_(setting),
        emitter_(setting.simulation.emitter()),
        record_(setting.record),
        leads_(leads) {
    if (file != nullptr) file_.emplace(*file, record_.contents);
    if (setting.digitizer == nullptr) return;
    const std::uint64_t event = events_before(emitter_, first);
    record_.seams = {event, first > emitter_.first_of(event) + event, event, {}};
    setting.digitizer->start(event, record_.seams.begun, setting.gathered.readout);
    readout_.emplace(*setting.digitizer, emitter_, [this](const Digitized& rows) {
      if (!file_) return;
      file_->append(rows.photoelectrons);
      file_->append(rows.signals);
    });
  }

  void add(const UnitRange& range) override {
    std::uint64_t& ended = record_.seams.ended;
    const std::uint64_t first = range.first - ended;
    if (readout_) ended = events_before(emitter_, range.end);
    const auto save = [this](const Batch& batch) {
      if (file_) file_->append(batch);
    };
    add_totals(record_.summary.totals,
               setting_.simulation.run(first, range.end - ended - first, setting_.gathered.photons,
                                       save, readout_ ? &*readout_ : nullptr));
    if (readout_) readout_->end_events(ended);
  }

  Outcome finish(const Portion& portion) override {
    Summary& summary = record_.summary;
    if (readout_) {
      ReadoutEnd end = setting_.digitizer->finish();
      summary.readout = end.totals;
      record_.seams.open = std::move(end.open);
    }
    if (const auto first = summary.totals.first_lost) {
      record_.lost_replay = setting_.replay(emitter_.id(*first));
    }
    if (const auto first = summary.totals.first_step_limit) {
      record_.step_limit_replay = setting_.replay(emitter_.id(*first));
    }
    summary.shard = portion.shard;
    // Each of a process's seconds counts in one of its pieces.
    summary.total_seconds = std::exchange(setting_.since_start, {}).seconds();
    setting_.record.summary.startup_seconds = setting_.record.summary.setup_seconds = 0;
    if (file_) file_->finish(record_, setting_.legend, portion, leads_);
    summary.total_seconds += setting_.since_start.seconds();
    return outcome_of(record_, setting_.legend);
  }

 private:
  Setting& setting_;
  const Emitter& emitter_;
  RunRecord record_;
  bool leads_;
  std::optional<RunFile> file_;
  std::optional<ReadoutTally> readout_;
};

std::uint64_t RunJob::units() const {
  const Emitter& emitter = setting_.simulation.emitter();
  return emitter.photons() + (setting_.digitizer != nullptr ? emitter.events() : 0);
}

std::unique_ptr<Piece> RunJob::open(std::uint64_t first, const PendingFile* file, bool leads) {
  return std::make_unique<RunPiece>(setting_, first, file, leads);
}

Outcome outcome_of(const RunRecord& record, const Legend& legend) {
  const Summary summary = record.full_summary();
  return {summary_json(summary, legend), summary_text(summary, legend), record.late_warnings()};
}

}  // namespace aktis::cli
