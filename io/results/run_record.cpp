#include "io/results/run_record.hpp"

#include <type_traits>

#include "core/base/format.hpp"
#include "io/results/totals_file.hpp"

namespace aktis {
namespace {

template <class Group, class Record>
void each_member(const Group& member, Record& record) {
  member("has_hits", record.contents.photons.hits);
  member("has_states", record.contents.photons.states);
  member("has_tracks", record.contents.photons.tracks);
  member("has_photoelectrons", record.contents.readout.photoelectrons);
  member("has_signals", record.contents.readout.signals);
  member("has_parents", record.contents.parents);
  member("lost_replay", record.replays.lost);
  member("step_limit_replay", record.replays.step_limit);
}

template <class Group, class AnySummary>
void each_summary_member(const Group& member, AnySummary& summary) {
  member("backend", summary.backend);
  member("device", summary.device);
  member("events", summary.events);
  member("weighted", summary.weighted);
  member("triangles", summary.geometry.triangles);
  member("placed_triangles", summary.geometry.placed_triangles);
  member("bytes", summary.geometry.bytes);
  member("startup_seconds", summary.startup_seconds);
  member("setup_seconds", summary.setup_seconds);
  member("merge_seconds", summary.merge_seconds);
  member("total_seconds", summary.total_seconds);
}

/// Shards of the first release lack these, or all but the first.
template <class Group, class AnySummary>
void each_loss_member(const Group& member, AnySummary& summary) {
  member("max_steps", summary.settings.max_steps);
  member("max_lost_fraction", summary.settings.max_lost_fraction);
  member("trapped", summary.trapped);
}

template <class Group, class Record>
void each_readout_member(const Group& member, Record& record) {
  member("photoelectrons", record.summary.readout->photoelectrons);
  member("dark_counts", record.summary.readout->dark_counts);
  member("signals", record.summary.readout->signals);
  member("digest", record.summary.readout->digest);
  member("first_event", record.event_span.first_event);
  member("begun", record.event_span.begun);
  member("ended", record.event_span.ended);
}

/// `column(key, of)` takes a function from an PartialSignal to one of its members.
template <class Visit>
void each_open_column(const Visit& column) {
  column(
      "event", [](auto& open) -> auto& { return open.sum.event; });
  column(
      "channel", [](auto& open) -> auto& { return open.sum.channel; });
  column(
      "earliest", [](auto& open) -> auto& { return open.sum.earliest; });
  column(
      "quanta", [](auto& open) -> auto& { return open.sum.quanta; });
  column(
      "count", [](auto& open) -> auto& { return open.sum.count; });
  column(
      "flags", [](auto& open) -> auto& { return open.sum.flags; });
  column(
      "quantum", [](auto& open) -> auto& { return open.discriminator.quantum; });
  column(
      "threshold", [](auto& open) -> auto& { return open.discriminator.threshold; });
}

const std::string open_group = "portion/readout/open/";

}  // namespace

Warnings RunRecord::result_warnings() const {
  const Totals& totals = summary.totals;
  Warnings warnings;
  if (summary.trapped.empty()) {
    warnings = lost_light_warnings(totals, summary.settings.max_steps, replays);
  }
  if (totals.secondaries > 0 && contents.photons.states) {
    warnings.push_back("states and tracks are saved of primary photons only, and not of the " +
                       counted(totals.secondaries, "secondary photon") +
                       "; hits are saved of all.");
  }
  return warnings;
}

Summary RunRecord::full_summary() const {
  Summary full = summary;
  for (std::string& warning : result_warnings()) full.warnings.push_back(std::move(warning));
  return full;
}

void write_summary(hdf5::Writer& file, const Summary& summary) {
  each_summary_member(GroupWriter(file, "portion"), summary);
  each_loss_member(GroupWriter(file, "portion"), summary);
  GroupWriter(file, "portion")(
      "warnings", std::vector<std::string>(summary.warnings.begin(), summary.warnings.end()));
  write_totals(file, summary.totals);
}

Summary read_summary(const hdf5::Reader& file) {
  Summary summary;
  each_summary_member(GroupReader(file, "portion"), summary);
  const GroupReader read(file, "portion");
  std::vector<std::string> texts;
  read("warnings", texts);
  summary.warnings.assign(texts.begin(), texts.end());
  each_loss_member(
      [&](const char* key, auto& value) {
        if (file.has(std::string("portion/") + key)) read(key, value);
      },
      summary);
  summary.settings.seed = file.count_attribute("seed").value_or(0);
  summary.totals = read_totals(file);
  return summary;
}

void write_record(hdf5::Writer& file, const RunRecord& record) {
  each_member(GroupWriter(file, "portion"), record);
  write_summary(file, record.summary);
  if (!record.summary.readout) return;
  each_readout_member(GroupWriter(file, "portion/readout"), record);
  each_open_column([&](const char* key, const auto& of) {
    std::vector<std::decay_t<decltype(of(record.event_span.open[0]))>> values;
    values.reserve(record.event_span.open.size());
    for (const PartialSignal& open : record.event_span.open) values.push_back(of(open));
    file.add_column(open_group + key, values);
  });
}

RunRecord read_record(const hdf5::Reader& file) {
  RunRecord record;
  record.config = file.text("config");
  each_member(GroupReader(file, "portion"), record);
  record.summary = read_summary(file);
  if (!file.has("portion/readout")) return record;
  record.summary.readout = ReadoutTotals{};
  each_readout_member(GroupReader(file, "portion/readout"), record);
  std::vector<PartialSignal>& open = record.event_span.open;
  open.resize(file.rows(open_group + "event"));
  each_open_column([&](const char* key, const auto& of) {
    const auto values =
        file.column<std::decay_t<decltype(of(open[0]))>>(open_group + key, 0, open.size());
    for (std::size_t i = 0; i < open.size(); ++i) of(open[i]) = values[i];
  });
  return record;
}

}  // namespace aktis
