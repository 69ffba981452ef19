// Joins the files of consecutive portions of a run.
#include <algorithm>
#include <map>

#include "backends/transport/scoring/integer_sums.hpp"
#include "drivers/app/run/run.hpp"
#include "io/results/run_reader.hpp"
#include "io/results/run_writer.hpp"

namespace aktis::cli {
namespace {

/// Adds up the signals of events that lie in several portions.
class Stitcher {
 public:
  Stitcher(RunRecord& whole, RunWriter& file) : whole_(whole), file_(file) {}

  /// Call it before the portion's own rows are appended.
  void add(const EventSpan& portion) {
    const auto unended = std::partition_point(
        portion.open.begin(), portion.open.end(),
        [&](const PartialSignal& open) { return open.sum.event < portion.ended; });
    std::for_each(portion.open.begin(), unended, [this](const PartialSignal& open) { hold(open); });
    EventSpan& event_span = whole_.event_span;
    if (portion.ended > event_span.ended) {
      if (event_span.begun && event_span.ended == event_span.first_event) {
        leave_open();
      } else {
        close();
      }
    }
    event_span.ended = portion.ended;
    std::for_each(unended, portion.open.end(), [this](const PartialSignal& open) { hold(open); });
  }

  void leave_open() {
    for (const auto& entry : held_) whole_.event_span.open.push_back(entry.second);
    held_.clear();
  }

 private:
  void hold(const PartialSignal& open) {
    const auto [place, is_new] = held_.try_emplace(open.sum.channel, open);
    if (!is_new) place->second.sum.add(open.sum);
  }

  void close() {
    std::vector<std::uint32_t> event, channel, flags;
    std::vector<double> time, charge;
    std::vector<std::uint64_t> count;
    for (const auto& entry : held_) {
      const auto& [sum, discriminator] = entry.second;
      if (!discriminator.passes(sum)) continue;
      event.push_back(sum.event);
      channel.push_back(sum.channel);
      time.push_back(time_of_key(sum.earliest));
      charge.push_back(discriminator.charge(sum));
      count.push_back(sum.count);
      flags.push_back(sum.flags);
      whole_.summary.readout.value().add({0, 0, 1, sum.hash()});
    }
    held_.clear();
    const std::size_t n = event.size();
    file_.append(Signals{{event.data(), n},
                         {channel.data(), n},
                         {time.data(), n},
                         {charge.data(), n},
                         {count.data(), n},
                         {flags.data(), n}});
  }

  RunRecord& whole_;
  RunWriter& file_;
  std::map<std::uint32_t, PartialSignal> held_;  ///< of one event, by channel
};

/// Both are lists, parted by " + ".
void add_names(std::string& names, const std::string& more) {
  const std::string mark = " + ";
  for (std::size_t start = 0; start < more.size();) {
    const std::size_t end = std::min(more.find(mark, start), more.size());
    const std::string name = more.substr(start, end - start);
    if ((mark + names).append(mark).find((mark + name).append(mark)) == std::string::npos) {
      names.append(names.empty() ? "" : mark).append(name);
    }
    start = end + mark.size();
  }
}

void add_record(RunRecord& whole, const RunRecord& portion) {
  add_summary(whole.summary, portion.summary);
  if (whole.replays.lost.empty()) whole.replays.lost = portion.replays.lost;
  if (whole.replays.step_limit.empty()) whole.replays.step_limit = portion.replays.step_limit;
}

/// What all portions have in common, where the first one starts.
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

void add_summary(Summary& sum, const Summary& more) {
  add_names(sum.backend, more.backend);
  add_names(sum.device, more.device);
  add_totals(sum.totals, more.totals);
  if (sum.trapped.empty()) sum.trapped = more.trapped;
  if (sum.readout) sum.readout->add(more.readout.value_or(ReadoutTotals{}));
  for (const auto seconds : {&Summary::startup_seconds, &Summary::setup_seconds,
                             &Summary::merge_seconds, &Summary::total_seconds}) {
    sum.*seconds += more.*seconds;
  }
}

Outcome merge_runs(const std::vector<std::filesystem::path>& files, const ShardHeader& portion,
                   const PendingFile& target) {
  const Stopwatch watch;
  const RunReader first(files.front());
  RunRecord whole = without_results(read_record(first.file()));
  RunWriter file(target, whole.contents);
  Stitcher stitcher(whole, file);
  for (const std::filesystem::path& path : files) {
    const hdf5::Reader reader(path);
    const RunRecord record = read_record(reader);
    add_record(whole, record);
    if (whole.summary.readout) stitcher.add(record.event_span);
    file.append(reader);
  }
  stitcher.leave_open();
  whole.summary.shard = portion.shard;
  const double seconds = watch.seconds();
  whole.summary.merge_seconds += seconds;
  whole.summary.total_seconds += seconds;
  file.finish(whole, first.index_names(), portion);
  return outcome_of(whole, first.index_names());
}

}  // namespace aktis::cli
