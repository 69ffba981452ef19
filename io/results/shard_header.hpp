// The stamp of a file that holds part of a job.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace aktis {

namespace hdf5 {
class Writer;
class Reader;
}  // namespace hdf5

/// The units of work [first, end).
struct UnitRange {
  std::uint64_t first = 0, end = 0;

  std::uint64_t size() const { return end - first; }
};

/// Share `index` of `count` equal ones.
struct Shard {
  std::uint64_t index = 0, count = 1;

  UnitRange of(std::uint64_t units) const;
  /// "K/N"
  std::string text() const;
};

struct ShardHeader {
  std::string kind;         ///< the command that made it
  std::string fingerprint;  ///< of all that the results depend on
  std::uint64_t units = 0;  ///< of the whole job
  UnitRange range;
  /// The shard that it is, or is a piece of.
  std::optional<Shard> shard;

  /// Whether the file is that of an undivided job, which has no stamp.
  bool is_whole() const { return !shard && range.size() == units; }
};

/// Writes nothing for a whole job.
void write_shard_header(hdf5::Writer& file, const ShardHeader& portion);
/// Nothing for a whole job. Throws InputError for a stamp that is damaged or too new.
std::optional<ShardHeader> read_shard_header(const hdf5::Reader& file);

}  // namespace aktis
