#include "io/results/run_writer.hpp"

#include <algorithm>
#include <map>

#include "io/results/index_names_file.hpp"
#include "io/results/version.hpp"

namespace aktis {
namespace {

template <class T>
Column<T> column_of(const std::vector<T>& values) {
  return {values.data(), values.size()};
}

const std::string indptr = "tracks/indptr";

}  // namespace

class RunWriter::Writer {
 public:
  Writer(const PendingFile& pending, const RunContents& contents)
      : contents_(contents), pending_(pending), file_(pending.temporary(), pending.name()) {
    Keep& keep = contents_.photons;
    keep.states = keep.states || keep.tracks;
    if (keep.tracks) add(indptr, Column<std::uint64_t>{&points_, 1});
    // So that a run without photons has every column.
    append(Batch{});
    append(Photoelectrons{});
    append(Signals{});
  }

  void append(const Batch& batch) {
    if (contents_.photons.hits) add_hits(batch.hits);
    if (contents_.photons.states) add_photons(batch);
    if (contents_.photons.tracks) add_tracks(batch);
    pending_.start_sync();
  }

  void append(const Photoelectrons& rows) {
    if (!contents_.readout.photoelectrons) return;
    add("photoelectrons/event", rows.event);
    add("photoelectrons/photon", rows.photon);
    add("photoelectrons/secondary", rows.secondary);
    add("photoelectrons/channel", rows.channel);
    add("photoelectrons/time", rows.time, "ns");
    add("photoelectrons/charge", rows.charge);
    add("photoelectrons/flags", rows.flags);
  }

  void append(const Signals& rows) {
    if (!contents_.readout.signals) return;
    add("signals/event", rows.event);
    add("signals/channel", rows.channel);
    add("signals/time", rows.time, "ns");
    add("signals/charge", rows.charge);
    add("signals/count", rows.count);
    add("signals/flags", rows.flags);
  }

  void append(const hdf5::Reader& other) {
    for (auto& [path, target] : columns_) {
      const std::string group = path.substr(0, path.find('/'));
      const std::uint64_t rows = other.rows(group + (group == "tracks" ? "/time" : "/event"));
      if (path == indptr) {
        copy_track_ends(other);
      } else if (other.rows(path) == rows) {
        copy(other, path, rows, target);
      } else {
        other.fail("it is damaged: the columns of /" + group + " differ in length");
      }
    }
  }

  void finish(const RunRecord& record, const IndexNames& index_names, const ShardHeader& portion,
              bool self_contained) {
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
    if (const std::string failure = record.summary.failure(); !failure.empty()) {
      file_.add_attribute("failure", failure);
    }
    file_.add_text("config", record.config);
    write_shard_header(file_, portion);
    if (!portion.is_whole()) write_record(file_, record);
    file_.close();
  }

 private:
  static constexpr std::uint64_t block_rows = 1U << 18U;

  void copy(const hdf5::Reader& other, const std::string& path, std::uint64_t rows,
            hdf5::ColumnWriter& target) {
    const hdf5::RowType& type = target.type();
    for (std::uint64_t first = 0; first < rows; first += block_rows) {
      const std::size_t count = std::min(block_rows, rows - first);
      block_.resize(std::max(block_.size(), count * type.bytes));
      other.read(path, type, first, count, block_.data());
      target.append(block_.data(), count, type.bytes);
      pending_.start_sync();
    }
  }

  void copy_track_ends(const hdf5::Reader& other) {
    const std::uint64_t rows = other.rows("photons/event");
    for (std::uint64_t first = 0; first < rows; first += block_rows) {
      auto ends =
          other.column<std::uint64_t>(indptr, first + 1, std::min(block_rows, rows - first));
      for (std::uint64_t& end : ends) end += points_;
      add(indptr, column_of(ends));
    }
    points_ += other.rows("tracks/time");
  }

  hdf5::ColumnWriter& column(const std::string& path, const hdf5::RowType& type,
                             const char* units) {
    return columns_.try_emplace(path, file_, path, type, units).first->second;
  }

  template <class T>
  void add(const std::string& path, const Column<T>& values, const char* units = "") {
    column(path, hdf5::row_type<T>(), units).append(values.data, values.size, sizeof(T));
  }

  /// One member of each row.
  template <class Row, class T>
  void add(const std::string& path, const Column<Row>& rows, T Row::*member,
           const char* units = "") {
    hdf5::ColumnWriter& target = column(path, hdf5::row_type<T>(), units);
    if (rows.size > 0) target.append(&(rows[0].*member), rows.size, sizeof(Row));
  }

  void add_hits(const Hits& hits) {
    add("hits/event", hits.event);
    add("hits/photon", hits.photon);
    add("hits/secondary", hits.secondary);
    add("hits/channel", hits.channel);
    add("hits/time", hits.time, "ns");
    add("hits/wavelength", hits.wavelength, "nm");
    add("hits/position", hits.position, "mm");
    add("hits/direction", hits.direction);
    add("hits/flags", hits.flags);
    add("hits/weight", hits.weight);
    if (!contents_.parents) return;
    const std::vector<std::int32_t> unknown(hits.event.size - hits.track.size, -1);
    add("hits/track", unknown.empty() ? hits.track : column_of(unknown));
  }

  void add_light(const std::string& group, const Column<PhotonState>& states) {
    add(group + "/position", states, &PhotonState::position, "mm");
    add(group + "/time", states, &PhotonState::time, "ns");
    add(group + "/direction", states, &PhotonState::direction);
    add(group + "/polarization", states, &PhotonState::polarization);
    add(group + "/wavelength", states, &PhotonState::wavelength, "nm");
    add(group + "/material", states, &PhotonState::material);
  }

  void add_steps(const std::string& group, const Column<PhotonState>& states) {
    add_light(group, states);
    add(group + "/process", states, &PhotonState::process);
    add(group + "/solid", states, &PhotonState::solid);
  }

  void add_photons(const Batch& batch) {
    add("photons/event", batch.ids, &PhotonId::event);
    add("photons/photon", batch.ids, &PhotonId::photon);
    add_light("photons/initial", batch.initial);
    add_steps("photons/final", batch.final);
    add("photons/final/flags", batch.final, &PhotonState::flags);
    add("photons/final/steps", batch.final, &PhotonState::steps);
  }

  void add_tracks(const Batch& batch) {
    std::vector<std::uint64_t> ends;
    ends.reserve(batch.final.size);
    for (const PhotonState& state : batch.final) {
      points_ += std::uint64_t{state.steps} + 1;
      ends.push_back(points_);
    }
    add(indptr, column_of(ends));
    add_steps("tracks", batch.points);
  }

  RunContents contents_;
  const PendingFile& pending_;
  hdf5::Writer file_;
  std::map<std::string, hdf5::ColumnWriter> columns_;
  std::uint64_t points_ = 0;
  std::vector<char> block_;
};

RunWriter::RunWriter(const PendingFile& file, const RunContents& contents)
    : writer_(std::make_unique<Writer>(file, contents)) {}

RunWriter::~RunWriter() = default;

void RunWriter::append(const Batch& batch) { writer_->append(batch); }
void RunWriter::append(const Photoelectrons& photoelectrons) { writer_->append(photoelectrons); }
void RunWriter::append(const Signals& signals) { writer_->append(signals); }
void RunWriter::append(const hdf5::Reader& other) { writer_->append(other); }

void RunWriter::finish(const RunRecord& record, const IndexNames& index_names,
                       const ShardHeader& portion, bool self_contained) {
  writer_->finish(record, index_names, portion, self_contained);
}

}  // namespace aktis
