// The groups /channels and /names of an output file.
#pragma once

#include "io/hdf5/reader.hpp"
#include "io/results/index_names.hpp"

namespace aktis {

/// /names/solids, which has a row for every placed solid, is written only `with_solids`.
void write_index_names(hdf5::Writer& file, const IndexNames& index_names, bool with_solids = false);

class StoredIndexNames {
 public:
  explicit StoredIndexNames(const hdf5::Reader& file);
  StoredIndexNames(const StoredIndexNames&) = delete;
  StoredIndexNames& operator=(const StoredIndexNames&) = delete;

  /// The names are views into this object. A list that the file lacks is empty, and `solids` may
  /// end with the last solid that is a channel.
  const IndexNames& get() const { return index_names_; }

 private:
  std::vector<std::string> materials_, surfaces_, solids_, channel_names_;
  IndexNames index_names_;
};

}  // namespace aktis
