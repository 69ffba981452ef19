#include "io/results/run_writer.hpp"

#include <algorithm>

#include "core/base/assert.hpp"
#include "io/results/version.hpp"

namespace aktis {
namespace {

constexpr const char* track_ends_path = "tracks/indptr";
constexpr std::uint64_t rows_per_copy = 1U << 18U;

}  // namespace

template <class T>
void RunWriter::add(const std::string& path, const char* unit, const T* first, std::size_t count,
                    std::size_t stride) {
  columns_.try_emplace(path, file_, path, hdf5::row_type<T>(), unit)
      .first->second.append(first, count, stride);
}

template <class Row, class T>
void RunWriter::add_member(const std::string& path, const char* unit, Column<Row> rows,
                           T Row::*member) {
  add(path, unit, rows.size > 0 ? &(rows[0].*member) : nullptr, rows.size, sizeof(Row));
}

template <class Table>
void RunWriter::add_table(const Table& table, std::string_view omitted) {
  Table::for_each_column(
      [&](const ColumnInfo& info, const auto& column) {
        if (info.name == omitted) return;
        AKTIS_EXPECT(column.size == table.event.size);
        add(std::string(Table::group) + "/" + info.name, info.unit, column.data, column.size);
      },
      table);
}

RunWriter::RunWriter(const PendingFile& pending, const RunContents& contents)
    : contents_(contents), pending_(pending), file_(pending.temporary(), pending.name()) {
  Keep& keep = contents_.photons;
  keep.states = keep.states || keep.tracks;
  if (keep.tracks) add(track_ends_path, "", &track_points_, 1);
  // So that a run without photons has every column.
  append(Batch{});
  append(Photoelectrons{});
  append(Signals{});
}

void RunWriter::append(const Batch& batch) {
  if (contents_.photons.hits) {
    Hits hits = batch.hits;
    std::vector<std::int32_t> no_tracks;
    if (contents_.parents && hits.track.size == 0) {
      no_tracks.assign(hits.event.size, no_track_id);
      hits.track = view_of(no_tracks);
    }
    add_table(hits, contents_.parents ? "" : "track");
  }
  if (contents_.photons.states) {
    add_member("photons/event", "", batch.ids, &PhotonId::event);
    add_member("photons/photon", "", batch.ids, &PhotonId::photon);
    add_states("photons/initial/", StateGroup::initial, batch.initial);
    add_states("photons/final/", StateGroup::final, batch.final);
  }
  if (contents_.photons.tracks) {
    std::vector<std::uint64_t> ends;
    ends.reserve(batch.final.size);
    for (const PhotonState& state : batch.final) {
      track_points_ += std::uint64_t{state.steps} + 1;
      ends.push_back(track_points_);
    }
    add(track_ends_path, "", ends.data(), ends.size());
    add_states("tracks/", StateGroup::tracks, batch.points);
  }
  pending_.start_sync();
}

void RunWriter::append(const Photoelectrons& photoelectrons) {
  if (contents_.readout.photoelectrons) add_table(photoelectrons);
}

void RunWriter::append(const Signals& signals) {
  if (contents_.readout.signals) add_table(signals);
}

void RunWriter::add_states(const std::string& path, StateGroup group, Column<PhotonState> states) {
  for_each_state_column(group, [&](const ColumnInfo& info, auto member) {
    add_member(path + info.name, info.unit, states, member);
  });
}

void RunWriter::append(const hdf5::Reader& other) {
  std::vector<char> block;
  for (auto& [path, column] : columns_) {
    if (path == track_ends_path) {
      copy_track_ends(other);
      continue;
    }
    const std::string group = path.substr(0, path.find('/'));
    const std::uint64_t rows = other.rows(group + (group == "tracks" ? "/time" : "/event"));
    if (other.rows(path) != rows) {
      other.fail("it is damaged: the columns of /" + group + " differ in length");
    }
    const hdf5::RowType& type = column.type();
    for (std::uint64_t first = 0; first < rows; first += rows_per_copy) {
      const std::size_t count = std::min(rows_per_copy, rows - first);
      block.resize(std::max(block.size(), count * type.bytes));
      other.read(path, type, first, count, block.data());
      column.append(block.data(), count, type.bytes);
      pending_.start_sync();
    }
  }
}

void RunWriter::copy_track_ends(const hdf5::Reader& other) {
  const std::uint64_t rows = other.rows("photons/event");
  for (std::uint64_t first = 0; first < rows; first += rows_per_copy) {
    auto ends = other.column<std::uint64_t>(track_ends_path, first + 1,
                                            std::min(rows_per_copy, rows - first));
    for (std::uint64_t& end : ends) end += track_points_;
    add(track_ends_path, "", ends.data(), ends.size());
  }
  track_points_ += other.rows("tracks/time");
}

void RunWriter::finish(const RunRecord& record, const IndexNames& index_names,
                       const ShardHeader& header, bool self_contained) {
  for (auto& entry : columns_) entry.second.close();
  if (self_contained) {
    write_index_names(file_, index_names, contents_.photons.states);
    std::vector<std::uint64_t> hits = record.summary.totals.detected_by_channel;
    hits.resize(index_names.channels.size());
    file_.add_column("channels/hits", hits);
    file_.add_text("summary", summary_json(record.full_summary(), index_names));
  }
  file_.add_attribute("format", run_file_format);
  file_.add_attribute("program_version", program_version());
  file_.add_attribute("seed", record.summary.settings.seed);
  if (!record.summary.failure().empty()) file_.add_attribute("failure", record.summary.failure());
  file_.add_text("config", record.config);
  write_shard_header(file_, header);
  if (!header.is_whole()) write_record(file_, record);
  file_.close();
}

}  // namespace aktis
