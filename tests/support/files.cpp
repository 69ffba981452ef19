#include "tests/support/files.hpp"

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <functional>
#include <sstream>
#include <stdexcept>

#include "io/hdf5/writer.hpp"

namespace aktis::test {
namespace {

namespace fs = std::filesystem;
using hdf5::Handle;

Stored read_values(hid_t type, hid_t space, const std::function<herr_t(hid_t, void*)>& read) {
  Stored stored;
  const auto count = static_cast<std::size_t>(H5Sget_simple_extent_npoints(space));
  if (H5Tget_class(type) == H5T_STRING) {
    stored.type = "text";
    std::vector<char*> texts(count);
    if (count > 0 && read(type, static_cast<void*>(texts.data())) < 0)
      throw std::runtime_error("unreadable text");
    for (char* text : texts) {
      stored.texts.emplace_back(text == nullptr ? "" : text);
      H5free_memory(text);
    }
    return stored;
  }
  const bool real = H5Tget_class(type) == H5T_FLOAT;
  stored.type = real ? "f" : H5Tget_sign(type) == H5T_SGN_NONE ? "u" : "i";
  stored.type += std::to_string(8 * H5Tget_size(type));
  std::vector<hsize_t> shape(H5Sget_simple_extent_ndims(space));
  H5Sget_simple_extent_dims(space, shape.data(), nullptr);
  for (std::size_t i = 1; i < shape.size(); ++i) {
    stored.type.append("[").append(std::to_string(shape[i])).append("]");
  }
  stored.numbers.resize(count);
  if (count > 0 && read(H5T_NATIVE_DOUBLE, stored.numbers.data()) < 0) {
    throw std::runtime_error("unreadable numbers");
  }
  return stored;
}

herr_t note_attribute(hid_t /*owner*/, const char* name, const H5A_info_t* /*info*/, void* names) {
  static_cast<std::vector<std::string>*>(names)->emplace_back(name);
  return 0;
}

herr_t note_link(hid_t /*group*/, const char* name, const H5L_info_t* /*info*/, void* names) {
  static_cast<std::vector<std::string>*>(names)->emplace_back(name);
  return 0;
}

void read_attributes(hid_t owner, const std::string& prefix, StoredFile& contents) {
  std::vector<std::string> names;
  H5Aiterate2(owner, H5_INDEX_NAME, H5_ITER_INC, nullptr, note_attribute, &names);
  for (const std::string& name : names) {
    if (name == hdf5::checksum_key) continue;  // that of /summary differs between equal runs
    const Handle attribute(H5Aopen(owner, name.c_str(), H5P_DEFAULT));
    contents[prefix + name] =
        read_values(Handle(H5Aget_type(attribute)), Handle(H5Aget_space(attribute)),
                    [&](hid_t type, void* values) { return H5Aread(attribute, type, values); });
  }
}

}  // namespace

ScratchFolder::ScratchFolder() {
  std::string name = (fs::temp_directory_path() / "aktis-test-XXXXXX").string();
  if (::mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make " + name);
  path_ = name;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

void ScratchFolder::write(const std::string& name, const std::string& bytes) const {
  std::ofstream(path_ / name, std::ios::binary) << bytes;
}

std::string ScratchFolder::read(const std::string& name) const {
  std::ostringstream bytes;
  bytes << std::ifstream(path_ / name, std::ios::binary).rdbuf();
  return bytes.str();
}

std::vector<std::string> ScratchFolder::names() const {
  std::vector<std::string> names;
  for (const auto& entry : fs::directory_iterator(path_)) {
    names.push_back(entry.path().filename().string());
  }
  std::sort(names.begin(), names.end());
  return names;
}

StoredFile read_hdf5(const fs::path& file) {
  const Handle root(H5Fopen(file.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT));
  if (root < 0) throw std::runtime_error("cannot open " + file.string());
  StoredFile contents;
  read_attributes(root, "@", contents);
  std::vector<std::string> paths;
  H5Lvisit(root, H5_INDEX_NAME, H5_ITER_INC, note_link, &paths);
  for (const std::string& path : paths) {
    const Handle object(H5Oopen(root, path.c_str(), H5P_DEFAULT));
    if (H5Iget_type(object) != H5I_DATASET) continue;
    contents[path] = read_values(
        Handle(H5Dget_type(object)), Handle(H5Dget_space(object)), [&](hid_t type, void* values) {
          return H5Dread(object, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values);
        });
    read_attributes(object, path + "@", contents);
  }
  return contents;
}

}  // namespace aktis::test
