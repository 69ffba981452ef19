// The channels and the names in an output file.
#pragma once

#include "io/hdf5/reader.hpp"
#include "io/results/index_names.hpp"

namespace aktis {

/// Writes /channels and /names; those of all placed solids only `with_solids`.
void write_index_names(hdf5::Writer& file, const IndexNames& index_names, bool with_solids = false);

class StoredIndexNames {
 public:
  explicit StoredIndexNames(const hdf5::Reader& file);
  StoredIndexNames(const StoredIndexNames&) = delete;
  StoredIndexNames& operator=(const StoredIndexNames&) = delete;

  /// Its names stay this object's. Those that the file lacks are empty, and the solids may end with
  /// the last that is a channel.
  const IndexNames& get() const { return index_names_; }

 private:
  void read_channels(const hdf5::Reader& file);

  std::vector<std::string> materials_, surfaces_, solids_, channel_names_;
  IndexNames index_names_;
};

}  // namespace aktis
