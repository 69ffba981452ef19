// Scratch folders, and reading HDF5 files back.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace aktis::test {

/// A new folder, removed with all in it.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  std::filesystem::path operator/(const std::string& name) const { return path_ / name; }
  void write(const std::string& name, const std::string& bytes) const;
  std::string read(const std::string& name) const;
  /// Sorted.
  std::vector<std::string> names() const;

 private:
  std::filesystem::path path_;
};

/// A dataset or an attribute.
struct Stored {
  std::string type;  ///< such as "u32", "f64[3]" or "text"
  std::vector<double> numbers;
  std::vector<std::string> texts;
};

/// By path, such as "hits/time", "hits/time@units" and "@seed".
using StoredFile = std::map<std::string, Stored>;

StoredFile read_hdf5(const std::filesystem::path& file);

}  // namespace aktis::test
