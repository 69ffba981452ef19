// The HDF5 file of a run. docs/reference/output.md describes the format.
#pragma once

#include <cstdint>
#include <memory>

#include "io/results/index_names.hpp"
#include "io/results/run_record.hpp"
#include "io/safe_write/pending_file.hpp"

namespace aktis {

inline constexpr std::uint64_t run_file_format = 1;

/// Writes batch after batch, in memory that does not grow. Rows that are not among its contents are
/// passed over.
class RunWriter {
 public:
  /// `file` must outlive it, and is for the caller to commit.
  RunWriter(const PendingFile& file, const RunContents& contents);
  ~RunWriter();

  void append(const Batch& batch);
  void append(const Photoelectrons& photoelectrons);
  void append(const Signals& signals);
  /// All rows of another file with the same contents.
  void append(const hdf5::Reader& other);

  /// Closes the file. One that is not `self_contained` lacks the channels and the names.
  void finish(const RunRecord& record, const IndexNames& index_names,
              const ShardHeader& portion = {}, bool self_contained = true);

 private:
  class Writer;
  std::unique_ptr<Writer> writer_;
};

}  // namespace aktis
