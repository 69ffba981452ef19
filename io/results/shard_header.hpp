// The header of a file that holds part of a job: a shard, or one chunk of a checkpoint. Its
// attributes are named portion_*.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace aktis {

namespace hdf5 {
class Writer;
class Reader;
}  // namespace hdf5

/// The units of work [first, end): photons of a run, or voxels of a map.
struct UnitRange {
  std::uint64_t first = 0, end = 0;

  std::uint64_t size() const { return end - first; }
};

/// Part number `index` of a job that is divided into `count` equal parts.
struct Shard {
  std::uint64_t index = 0, count = 1;

  /// The units that this shard takes of a job with `units` in all.
  UnitRange of(std::uint64_t units) const;
  /// "K/N"
  std::string text() const;
};

struct ShardHeader {
  std::string kind;         ///< the command that made it
  std::string fingerprint;  ///< a hash of everything that the results depend on
  std::uint64_t units = 0;  ///< in the whole job
  UnitRange range;          ///< the units in this file
  /// The shard that the file is, or is a chunk of.
  std::optional<Shard> shard;

  /// Whether the file holds an undivided job. Such a file has no header.
  bool is_whole() const { return !shard && range.size() == units; }
};

/// Writes nothing for a whole job.
void write_shard_header(hdf5::Writer& file, const ShardHeader& header);
/// Empty for a whole job. Throws InputError for a header that is damaged or too new.
std::optional<ShardHeader> read_shard_header(const hdf5::Reader& file);

}  // namespace aktis
