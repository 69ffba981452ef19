#include "drivers/geant4/offload/event_runner.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/assert.hpp"
#include "drivers/app/run/rows.hpp"

namespace aktis::offload {
namespace {

/// Sorts the rows of a batch into its events.
class EventSink final : public app::RunSink {
 public:
  explicit EventSink(const std::vector<std::uint32_t>& events)
      : rows(events.size()), events_(events) {
    keep.hits = true;
    keep_readout = {true, true};
  }

  void add(const Batch& batch) override { split(batch.hits, &EventRows::hits); }
  void add(const Digitized& digitized) override {
    split(digitized.photoelectrons, &EventRows::photoelectrons);
    split(digitized.signals, &EventRows::signals);
  }

  std::vector<EventRows> rows;  ///< in the order of the events

 private:
  template <class Table, class Owned>
  void split(const Table& table, Owned EventRows::*member) {
    const auto append = [](const ColumnInfo&, auto& to, const auto& from) {
      to.insert(to.end(), from.begin(), from.end());
    };
    const Column<std::uint32_t>& event = table.event;
    for (std::size_t first = 0, end = 0; first < event.size; first = end) {
      end = std::upper_bound(event.begin() + first, event.end(), event[first]) - event.begin();
      const auto place = std::lower_bound(events_.begin(), events_.end(), event[first]);
      AKTIS_ASSERT(place != events_.end() && *place == event[first]);
      Table::for_each_column(append, rows[place - events_.begin()].*member,
                             app::rows_of(table, first, end));
    }
  }

  const std::vector<std::uint32_t>& events_;
};

/// "events.h5" becomes "events_run0.h5".
std::filesystem::path file_of_run(std::filesystem::path file, std::uint64_t run) {
  return file.replace_filename(
      fmt::format("{}_run{}{}", file.stem().string(), run, file.extension().string()));
}

}  // namespace

const app::LoadedDetector& EventRunner::load(Config config, Warnings& warnings) {
  if (!runtime_) runtime_.emplace(backend_, device_);
  detector_.emplace(std::move(config), &*runtime_, warnings);
  detector_->validate(warnings);
  return *detector_;
}

std::uint64_t EventRunner::start_run(std::uint64_t run, std::uint64_t seed) {
  config_ = detector_.value().config();
  config_.run.seed = seed;
  config_.run.events = 0;
  record_ = {};
  record_.summary = app::initial_summary(*detector_, config_.run, {});
  if (config_.readout) record_.summary.readout.emplace();
  file_.reset();
  unwritten_.clear();
  next_event_ = 0;
  if (config_.output_file && !is_null_device(*config_.output_file)) {
    record_.config = detector_->recorded_config(config_);
    record_.contents = {config_.keep, config_.keep_readout, true};
    pending_ = std::make_unique<PendingFile>(file_of_run(*config_.output_file, run), config_.inputs,
                                             FileKind::run);
    file_.emplace(*pending_, record_.contents);
  }
  return detector_->restart(config_.run).batch();
}

std::vector<SharedRows> EventRunner::run(const std::vector<const EventLight*>& events) {
  std::vector<std::uint32_t> numbers;
  numbers.reserve(events.size());
  for (const EventLight* light : events) numbers.push_back(light->event);
  config_.sources = sources_of(events);
  EventSink sink(numbers);
  Warnings warnings;
  const Summary batch =
      app::RunJob(*detector_, config_, {&sink, {}, {}, numbers}, warnings).run().record.summary;
  if (!batch.trapped.empty()) throw LostLightError(batch.trapped);

  Summary& summary = record_.summary;
  app::add_summary(summary, batch);
  summary.events = std::max(summary.events, std::uint64_t{numbers.back()} + 1);
  for (const Diagnostic& warning : warnings) add_once(summary.warnings, warning);
  std::vector<SharedRows> rows;
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    rows.push_back(std::make_shared<const EventRows>(std::move(sink.rows[i])));
    if (file_) unwritten_.emplace(numbers[i], rows.back());
  }
  for (; !unwritten_.empty() && unwritten_.begin()->first == next_event_; ++next_event_) {
    write(*unwritten_.extract(unwritten_.begin()).mapped());
  }
  return rows;
}

Summary EventRunner::end_run() {
  if (file_) {
    for (const auto& entry : unwritten_) write(*entry.second);
    unwritten_.clear();
    file_->finish(record_, detector_->index_names());
    file_.reset();
    std::exchange(pending_, nullptr)->commit();
  }
  return record_.full_summary();
}

void EventRunner::write(const EventRows& rows) {
  Batch batch;
  batch.hits = view_of(rows.hits);
  file_->append(batch);
  file_->append(view_of(rows.photoelectrons));
  file_->append(view_of(rows.signals));
}

}  // namespace aktis::offload
