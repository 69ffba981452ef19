// Writes the HDF5 file of a run. docs/reference/output.md describes the format.
#pragma once

#include <cstdint>
#include <map>

#include "io/hdf5/reader.hpp"
#include "io/results/index_names.hpp"
#include "io/results/run_record.hpp"
#include "io/safe_write/pending_file.hpp"

namespace aktis {

inline constexpr std::uint64_t run_file_format = 1;

/// Streams batch after batch to disk, in memory that does not grow with the run. It ignores the
/// rows of any group that `contents` leaves out.
class RunWriter {
 public:
  /// `pending` must outlive the writer. The caller commits it after `finish`.
  RunWriter(const PendingFile& pending, const RunContents& contents);
  RunWriter(const RunWriter&) = delete;
  RunWriter& operator=(const RunWriter&) = delete;

  void append(const Batch& batch);
  void append(const Photoelectrons& photoelectrons);
  void append(const Signals& signals);
  /// Copies all rows of another file with the same contents, such as a shard.
  void append(const hdf5::Reader& other);

  /// Closes the file. Unless it is `self_contained`, it lacks the channels, the names and the
  /// summary, and is fit only to be merged with one that has them.
  void finish(const RunRecord& record, const IndexNames& index_names,
              const ShardHeader& header = {}, bool self_contained = true);

 private:
  /// Appends to the dataset at `path` one value from each of `count` rows, `stride` bytes apart.
  template <class T>
  void add(const std::string& path, const char* unit, const T* first, std::size_t count,
           std::size_t stride = sizeof(T));
  template <class Row, class T>
  void add_member(const std::string& path, const char* unit, Column<Row> rows, T Row::*member);
  /// Leaves out the column that is named `omitted`.
  template <class Table>
  void add_table(const Table& table, std::string_view omitted = {});
  void add_states(const std::string& path, StateGroup group, Column<PhotonState> states);
  void copy_track_ends(const hdf5::Reader& other);

  RunContents contents_;
  const PendingFile& pending_;
  hdf5::Writer file_;
  std::map<std::string, hdf5::ColumnWriter> columns_;  ///< by path
  std::uint64_t track_points_ = 0;                     ///< written so far
};

}  // namespace aktis
