// A light map in memory, with all that its file holds.
#pragma once

#include <deque>
#include <filesystem>
#include <memory>

#include "io/results/index_names.hpp"
#include "io/results/maps/map_file.hpp"

namespace aktis::app {

/// A shared pointer owns it, so that arrays of its rows can keep it alive.
class MemoryMap : public std::enable_shared_from_this<MemoryMap> {
 public:
  MemoryMap(std::string name, LightMap map, IndexNames index_names, MapFileHeader header);
  MemoryMap(const MemoryMap&) = delete;
  MemoryMap& operator=(const MemoryMap&) = delete;

  /// Throws InputError.
  static std::shared_ptr<MemoryMap> load(const std::filesystem::path& file, MapReader::Times times);
  void save(const std::filesystem::path& file) const;

  /// What messages call it.
  const std::string& name() const { return name_; }
  const MapFileHeader& header() const { return header_; }
  const LightMap& map() const { return map_; }

 private:
  std::string name_;
  MapFileHeader header_;
  LightMap map_;
  IndexNames index_names_;
  std::deque<std::string> strings_;  ///< that `index_names_` points to
};

template <class T>
void append(SparseRows<T>& rows, const SparseRows<T>& more) {
  const std::uint64_t before = rows.indices.size();
  for (std::size_t row = 0; row < more.rows(); ++row) {
    rows.indptr.push_back(before + more.indptr[row + 1]);
  }
  rows.indices.insert(rows.indices.end(), more.indices.begin(), more.indices.end());
  rows.data.insert(rows.data.end(), more.data.begin(), more.data.end());
}

}  // namespace aktis::app
