#include "io/output/hdf5_reader.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "core/error.hpp"

namespace aktis::hdf5 {
namespace {

/// Takes over a string that HDF5 allocated.
std::string take(char* text) {
  std::string result = text == nullptr ? "" : text;
  H5free_memory(text);
  return result;
}

}  // namespace

template <class Status>
Status Reader::check(Status status, const std::string& path) const {
  if (status < 0) fail("cannot read " + path + ": " + last_error());
  return status;
}

Reader::Reader(const std::filesystem::path& path) : name_(path.string()) {
  if (::access(path.c_str(), R_OK) != 0) {
    fail("cannot open it: " + std::generic_category().message(errno));
  }
  if (!std::filesystem::is_regular_file(path)) fail("it is a folder, device or pipe, not a file");
  file_ = Handle(H5Fopen(path.c_str(), H5F_ACC_RDONLY, access_properties()));
  if (file_ < 0) fail("it is not an HDF5 file, or is damaged or cut short: " + last_error());
  text_type_ = text_type();
}

void Reader::fail(const std::string& cause) const { throw InputError(name_, cause); }

bool Reader::has(const std::string& path) const {
  return H5Lexists(file_, path.c_str(), H5P_DEFAULT) > 0;
}

std::optional<std::uint64_t> Reader::count_attribute(const char* key) const {
  if (check(H5Aexists(file_, key), key) == 0) return {};
  const Handle attribute(check(H5Aopen(file_, key, H5P_DEFAULT), key));
  if (H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute))) != 1) {
    fail(std::string("the attribute ") + key + " is not one number");
  }
  std::uint64_t value = 0;
  check(H5Aread(attribute, H5T_NATIVE_UINT64, &value), key);
  return value;
}

std::optional<std::string> Reader::text_attribute(const char* key, const std::string& path) const {
  if (check(H5Aexists_by_name(file_, path.c_str(), key, H5P_DEFAULT), path) == 0) return {};
  const Handle attribute(
      check(H5Aopen_by_name(file_, path.c_str(), key, H5P_DEFAULT, H5P_DEFAULT), key));
  if (H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute))) != 1) {
    fail(std::string("the attribute ") + key + " is not one text");
  }
  char* text = nullptr;
  check(H5Aread(attribute, text_type_, static_cast<void*>(&text)), key);
  return take(text);
}

std::string Reader::text(const std::string& path) const {
  const Handle dataset = open(path);
  if (H5Sget_simple_extent_type(Handle(H5Dget_space(dataset))) != H5S_SCALAR) {
    fail(path + " is not one text");
  }
  return read_texts(dataset, 1, path).front();
}

std::vector<std::string> Reader::texts(const std::string& path) const {
  const Handle dataset = open(path);
  const std::vector<hsize_t> size = extent(dataset, path);
  if (size.size() != 1) fail(path + " is not a column of text");
  return read_texts(dataset, size[0], path);
}

std::uint64_t Reader::rows(const std::string& path) const { return extent(open(path), path)[0]; }

void Reader::read(const std::string& path, const RowType& type, std::uint64_t first,
                  std::size_t count, void* rows) const {
  require_rows(path, first, count);
  const Handle dataset = open(path);
  std::vector<hsize_t> size = extent(dataset, path);
  if (!std::equal(size.begin() + 1, size.end(), type.shape.begin(), type.shape.end())) {
    fail("the rows of " + path + " do not have the expected shape");
  }
  if (count == 0) return;
  size[0] = count;
  std::vector<hsize_t> start(size.size());
  start[0] = first;
  const Handle from(check(H5Dget_space(dataset), path));
  check(H5Sselect_hyperslab(from, H5S_SELECT_SET, start.data(), nullptr, size.data(), nullptr),
        path);
  const Handle to(
      check(H5Screate_simple(static_cast<int>(size.size()), size.data(), nullptr), path));
  check(H5Dread(dataset, type.scalar, to, from, H5P_DEFAULT, rows), path);
}

Handle Reader::open(const std::string& path) const {
  if (!has(path)) fail("it has no dataset " + path);
  return Handle(check(H5Dopen2(file_, path.c_str(), H5P_DEFAULT), path));
}

std::vector<hsize_t> Reader::extent(hid_t dataset, const std::string& path) const {
  const Handle space(check(H5Dget_space(dataset), path));
  std::vector<hsize_t> size(
      static_cast<std::size_t>(check(H5Sget_simple_extent_ndims(space), path)));
  if (size.empty()) fail(path + " is not a column");
  check(H5Sget_simple_extent_dims(space, size.data(), nullptr), path);
  return size;
}

void Reader::require_rows(const std::string& path, std::uint64_t first, std::uint64_t count) const {
  const std::uint64_t all = rows(path);
  if (first > all || count > all - first) {
    fail(path + " is too short: it has " + std::to_string(all) + " rows");
  }
}

std::vector<std::string> Reader::read_texts(hid_t dataset, std::size_t count,
                                            const std::string& path) const {
  if (count == 0) return {};
  std::vector<char*> pointers(count);
  check(H5Dread(dataset, text_type_, H5S_ALL, H5S_ALL, H5P_DEFAULT,
                static_cast<void*>(pointers.data())),
        path);
  std::vector<std::string> result;
  result.reserve(count);
  for (char* pointer : pointers) result.push_back(take(pointer));
  return result;
}

}  // namespace aktis::hdf5
