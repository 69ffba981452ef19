// Merges the files of consecutive parts of a run: shards, or the chunks of a checkpoint.
#include <algorithm>
#include <map>

#include "drivers/app/run/run.hpp"
#include "io/results/run_reader.hpp"
#include "io/results/run_writer.hpp"

namespace aktis::app {
namespace {

/// Adds up the partial signals of events that span several parts.
class SignalMerger {
 public:
  SignalMerger(RunRecord& whole, RunWriter& file) : whole_(whole), file_(file) {}

  /// Call it before the part's own rows are appended.
  void add(const EventSpan& part) {
    const auto unended = std::partition_point(
        part.open.begin(), part.open.end(),
        [&](const PartialSignal& open) { return open.sum.event < part.ended; });
    std::for_each(part.open.begin(), unended, [this](const PartialSignal& open) { hold(open); });
    EventSpan& event_span = whole_.event_span;
    if (part.ended > event_span.ended) {
      if (event_span.begun && event_span.ended == event_span.first_event) {
        leave_open();
      } else {
        close();
      }
    }
    event_span.ended = part.ended;
    std::for_each(unended, part.open.end(), [this](const PartialSignal& open) { hold(open); });
  }

  /// Hands the held event's partial signals to a later merge.
  void leave_open() {
    for (const auto& entry : held_) whole_.event_span.open.push_back(entry.second);
    held_.clear();
  }

 private:
  void hold(const PartialSignal& open) {
    const auto [place, is_new] = held_.try_emplace(open.sum.channel, open);
    if (!is_new) place->second.sum.add(open.sum);
  }

  /// Writes the signals of the held event, which has ended.
  void close() {
    SignalTable<VectorColumn> rows;
    for (const auto& entry : held_) {
      const auto& [sum, discriminator] = entry.second;
      if (!discriminator.passes(sum)) continue;
      rows.event.push_back(sum.event);
      rows.channel.push_back(sum.channel);
      rows.time.push_back(time_of_key(sum.earliest));
      rows.charge.push_back(discriminator.charge(sum));
      rows.count.push_back(sum.count);
      rows.flags.push_back(sum.flags);
      whole_.summary.readout.value().add({0, 0, 1, sum.hash()});
    }
    held_.clear();
    file_.append(view_of(rows));
  }

  RunRecord& whole_;
  RunWriter& file_;
  std::map<std::uint32_t, PartialSignal> held_;  ///< of one event, by channel
};

void add_record(RunRecord& whole, const RunRecord& part) {
  add_summary(whole.summary, part.summary);
  if (whole.replays.lost.empty()) whole.replays.lost = part.replays.lost;
  if (whole.replays.step_limit.empty()) whole.replays.step_limit = part.replays.step_limit;
}

/// The record of an empty part that lies where `record` starts.
RunRecord without_results(RunRecord record) {
  Summary& summary = record.summary;
  summary.totals = {};
  if (summary.readout) summary.readout = ReadoutTotals{};
  summary.startup_seconds = summary.setup_seconds = summary.merge_seconds = summary.total_seconds =
      0;
  record.event_span.ended = record.event_span.first_event;
  record.event_span.open.clear();
  return record;
}

}  // namespace

Outcome merge_runs(const std::vector<std::filesystem::path>& files, const ShardHeader& header,
                   const PendingFile& target) {
  const Stopwatch watch;
  const RunReader first(files.front());
  RunRecord whole = without_results(read_record(first.file()));
  RunWriter file(target, whole.contents);
  SignalMerger signals(whole, file);
  for (const std::filesystem::path& path : files) {
    const hdf5::Reader reader(path);
    const RunRecord record = read_record(reader);
    add_record(whole, record);
    if (whole.summary.readout) signals.add(record.event_span);
    file.append(reader);
  }
  signals.leave_open();
  whole.summary.shard = header.shard;
  const double seconds = watch.seconds();
  whole.summary.merge_seconds += seconds;
  whole.summary.total_seconds += seconds;
  file.finish(whole, first.index_names(), header);
  return outcome_of(whole, first.index_names());
}

}  // namespace aktis::app
