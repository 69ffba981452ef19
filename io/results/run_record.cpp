#include "io/results/run_record.hpp"

#include <fmt/format.h>

#include <type_traits>

#include "core/base/format.hpp"
#include "io/hdf5/group.hpp"

namespace aktis {
namespace {

template <class Group, class Record>
void each_record_member(const Group& member, Record& record) {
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

template <class Group, class AnyTotals>
void each_total(const Group& member, AnyTotals& totals) {
  member("photons", totals.photons);
  member("secondaries", totals.secondaries);
  member("steps", totals.steps);
  member("fates", totals.fates);
  member("detected_by_channel", totals.detected_by_channel);
  member("weight_by_channel", totals.weight_by_channel);
  member("absorbed_by_material", totals.absorbed_by_material);
  member("absorbed_by_surface", totals.absorbed_by_surface);
  member("sum_of_ones", totals.sums.one);
  member("sum_of_weights", totals.sums.weight);
  member("sum_of_wavelengths", totals.sums.wavelength);
  member("sum_of_times", totals.sums.time);
  member("sum_of_squared_times", totals.sums.time_squared);
  member("digest", totals.digest);
  member("first_lost", totals.first_lost);
  member("first_step_limit", totals.first_step_limit);
  member("transport_seconds", totals.transport_seconds);
}

/// The shards of Aktis 0.1 may lack these.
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

/// Calls `column(key, of)`, where `of(open)` is a reference to that member of a PartialSignal.
template <class Visit>
void each_open_column(const Visit& column) {
  // clang-format off
  column("event", [](auto& open) -> auto& { return open.sum.event; });
  column("channel", [](auto& open) -> auto& { return open.sum.channel; });
  column("earliest", [](auto& open) -> auto& { return open.sum.earliest; });
  column("quanta", [](auto& open) -> auto& { return open.sum.quanta; });
  column("count", [](auto& open) -> auto& { return open.sum.count; });
  column("flags", [](auto& open) -> auto& { return open.sum.flags; });
  column("quantum", [](auto& open) -> auto& { return open.discriminator.quantum; });
  column("threshold", [](auto& open) -> auto& { return open.discriminator.threshold; });
  // clang-format on
}

/// Format 1 requires the plain texts. The diagnostics are an addition to it.
void write_warnings(hdf5::Writer& file, const Warnings& warnings) {
  std::vector<std::string> texts;
  std::vector<std::string_view> codes, places, messages;
  for (const Diagnostic& warning : warnings) {
    texts.push_back(warning.text());
    codes.emplace_back(warning.code);
    places.emplace_back(warning.place);
    messages.emplace_back(warning.message);
  }
  file.add_texts("portion/warnings", {texts.begin(), texts.end()});
  if (warnings.empty()) return;
  file.add_texts("portion/diagnostics/code", codes);
  file.add_texts("portion/diagnostics/place", places);
  file.add_texts("portion/diagnostics/message", messages);
}

Warnings read_warnings(const hdf5::Reader& file) {
  Warnings warnings;
  if (!file.has("portion/diagnostics")) {
    for (const std::string& text : file.texts("portion/warnings")) {
      warnings.push_back({"stored-warning", "", text});
    }
    return warnings;
  }
  const auto codes = file.texts("portion/diagnostics/code");
  const auto places = file.texts("portion/diagnostics/place");
  const auto messages = file.texts("portion/diagnostics/message");
  if (places.size() != codes.size() || messages.size() != codes.size()) {
    file.fail("it is damaged: the columns of /portion/diagnostics differ in length");
  }
  for (std::size_t i = 0; i < codes.size(); ++i) {
    warnings.push_back({codes[i], places[i], messages[i]});
  }
  return warnings;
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
    warnings.push_back({"secondaries-not-saved", "",
                        fmt::format("states and tracks are saved of primary photons only, and not "
                                    "of the {}; hits are saved of all.",
                                    counted(totals.secondaries, "secondary photon"))});
  }
  return warnings;
}

Summary RunRecord::full_summary() const {
  Summary full = summary;
  for (Diagnostic& warning : result_warnings()) full.warnings.push_back(std::move(warning));
  return full;
}

void write_summary(hdf5::Writer& file, const Summary& summary) {
  each_summary_member(GroupWriter(file, "portion"), summary);
  each_loss_member(GroupWriter(file, "portion"), summary);
  write_warnings(file, summary.warnings);
  each_total(GroupWriter(file, "portion/totals"), summary.totals);
}

Summary read_summary(const hdf5::Reader& file) {
  Summary summary;
  const GroupReader read(file, "portion");
  each_summary_member(read, summary);
  summary.warnings = read_warnings(file);
  const auto read_if_stored = [&](const char* key, auto& value) {
    if (file.has(std::string("portion/") + key)) read(key, value);
  };
  each_loss_member(read_if_stored, summary);
  summary.settings.seed = file.count_attribute("seed").value_or(0);
  each_total(GroupReader(file, "portion/totals"), summary.totals);
  return summary;
}

void write_record(hdf5::Writer& file, const RunRecord& record) {
  each_record_member(GroupWriter(file, "portion"), record);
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
  each_record_member(GroupReader(file, "portion"), record);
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
