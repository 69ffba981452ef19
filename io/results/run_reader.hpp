// Reads back the file of a run.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "io/hdf5/reader.hpp"
#include "io/results/index_names.hpp"

namespace aktis {

/// Each failure is an InputError that names the file.
class RunReader {
 public:
  /// Refuses a file that is not the output of a run, or has a newer format.
  explicit RunReader(const std::filesystem::path& path);

  /// For columns, by their paths in docs/reference/output.md, as in
  /// file().column<double>("hits/time").
  const hdf5::Reader& file() const { return file_; }
  std::string config() const { return file_.text("config"); }    ///< JSON
  std::string summary() const { return file_.text("summary"); }  ///< JSON

  const IndexNames& index_names() const { return index_names_.get(); }

  struct Rows {
    std::uint64_t first = 0;
    std::size_t count = 0;
  };
  /// The rows of one event in "hits", "photons", "photoelectrons" or "signals"; none if the file
  /// lacks that group.
  Rows rows_of_event(const std::string& group, std::uint64_t event) const;
  /// The rows of "tracks" that hold the points of one row of "photons".
  Rows points_of(std::uint64_t photon_row) const;

  template <class T>
  std::vector<T> column(const std::string& path, const Rows& rows) const {
    return rows.count == 0 ? std::vector<T>{} : file_.column<T>(path, rows.first, rows.count);
  }

 private:
  hdf5::Reader file_;
  StoredIndexNames index_names_;
};

struct NamedCount {
  std::string name;
  std::uint64_t count = 0;
};

struct StoredSummary {
  std::string backend, device, digest, shard;
  std::uint64_t events = 0, photons = 0;
  double transport_seconds = 0;
  std::vector<NamedCount> fates, by_solid, by_surface, by_material;
  std::vector<std::string> warnings;
};

/// Throws InputError if the summary is damaged.
StoredSummary read_stored_summary(const RunReader& run);

}  // namespace aktis
