// The channels and the names in an output file.
#pragma once

#include "io/output/hdf5_reader.hpp"
#include "io/output/legend.hpp"

namespace aktis {

/// Writes /channels and /names; those of all placed solids only `with_solids`.
void write_legend(hdf5::File& file, const Legend& legend, bool with_solids = false);

class StoredLegend {
 public:
  explicit StoredLegend(const hdf5::Reader& file);
  StoredLegend(const StoredLegend&) = delete;
  StoredLegend& operator=(const StoredLegend&) = delete;

  /// Its names stay this object's. Those that the file lacks are empty, and the solids may end with
  /// the last that is a channel.
  const Legend& get() const { return legend_; }

 private:
  void read_channels(const hdf5::Reader& file);

  std::vector<std::string> materials_, surfaces_, solids_, channel_names_;
  Legend legend_;
};

}  // namespace aktis
