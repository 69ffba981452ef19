// A light map in memory, with all that its file would hold.
#pragma once

#include <deque>
#include <filesystem>
#include <memory>

#include "drivers/app/reconstruction/visibility_field.hpp"
#include "drivers/python/array.hpp"
#include "io/results/index_names.hpp"
#include "io/results/maps/map_file.hpp"

namespace aktis::python {

/// Copies share one map, which never changes.
class MemoryMap {
 public:
  /// `name` is for messages.
  MemoryMap(std::string name, LightMap map, const IndexNames& index_names, MapFileHeader header);
  /// Throws InputError.
  static MemoryMap load(const std::filesystem::path& file);
  void save(const std::filesystem::path& file) const;

  const std::string& name() const { return contents_->name; }
  StoredField& field() const { return contents_->field; }
  const MapFileHeader& header() const { return contents_->header; }
  const std::string& summary() const { return contents_->header.summary; }
  /// They cannot be written to, since fits and predictions trust their indices.
  Arrays arrays() const;

 private:
  struct Contents {
    std::string name;
    StoredField field;
    MapFileHeader header;
    IndexNames index_names;
    std::deque<std::string> names;  ///< those of `index_names`
  };

  std::shared_ptr<Contents> contents_;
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

/// As GROUP/indptr, GROUP/indices and GROUP/data. The rows belong to `owner`.
template <class T>
void add_sparse(const std::string& group, const std::shared_ptr<const void>& owner,
                const SparseRows<T>& rows, Arrays& arrays) {
  arrays[group + "/indptr"] = shared(owner, rows.indptr).whole();
  arrays[group + "/indices"] = shared(owner, rows.indices).whole();
  arrays[group + "/data"] = shared(owner, rows.data).whole();
}

}  // namespace aktis::python
