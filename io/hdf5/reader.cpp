#include "io/hdf5/reader.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "core/base/error.hpp"
#include "io/hdf5/chunk_codec.hpp"

namespace aktis::hdf5 {
namespace {

/// The number of rows in a chunk if the dataset is stored as ColumnWriter stores `type`; else 0.
hsize_t rows_of_packed_chunk(hid_t dataset, const RowType& type) {
  const Handle properties(H5Dget_create_plist(dataset));
  std::vector<hsize_t> chunk(1 + type.shape.size());
  const int rank = static_cast<int>(chunk.size());
  const bool packed = H5Pget_nfilters(properties) == 1 &&
                      H5Pget_filter2(properties, 0, nullptr, nullptr, nullptr, 0, nullptr,
                                     nullptr) == H5Z_FILTER_DEFLATE &&
                      H5Pget_chunk(properties, rank, chunk.data()) == rank &&
                      std::equal(type.shape.begin(), type.shape.end(), chunk.begin() + 1) &&
                      H5Tequal(Handle(H5Dget_type(dataset)), type.scalar) > 0;
  return packed ? chunk[0] : 0;
}

/// False unless the chunk at `start` went through its filter, and has the size of `stream`.
bool read_stream(hid_t dataset, const hsize_t* start, std::vector<char>& stream) {
  hsize_t stored = 0;
  if (H5Dget_chunk_storage_size(dataset, start, &stored) < 0 || stored != stream.size()) {
    return false;
  }
  std::uint32_t skipped_filters = 0;
#if H5_VERSION_GE(2, 0, 0)
  std::size_t size = stream.size();
  const herr_t status =
      H5Dread_chunk2(dataset, H5P_DEFAULT, start, &skipped_filters, stream.data(), &size);
#else
  const herr_t status = H5Dread_chunk(dataset, H5P_DEFAULT, start, &skipped_filters, stream.data());
#endif
  return status >= 0 && skipped_filters == 0;
}

}  // namespace

template <class Status>
Status Reader::check(Status status, const std::string& path) const {
  if (status >= 0) return status;
  const std::string cause = last_error();
  if (cause.find("inflate") != std::string::npos || cause.find("checksum") != std::string::npos) {
    fail("it is damaged: " + path + " does not match its checksum");
  }
  fail("cannot read " + path + ", which may be damaged: " + cause);
}

std::vector<std::string> Reader::read_texts(const ReadAll& read, std::size_t count,
                                            const std::string& what, const std::string& path,
                                            const std::string& checksum) const {
  if (count == 0) return {};
  if (!heaps_are_sound(file_, read, count)) {
    fail("it is damaged: the text of " + what + " is unreadable");
  }
  std::vector<const char*> pointers(count);
  check(read(text_type(), static_cast<void*>(pointers.data())), what);
  const std::uint64_t found = checksum_of(pointers);
  std::vector<std::string> texts;
  texts.reserve(count);
  for (const char* pointer : pointers) {
    texts.emplace_back(pointer == nullptr ? "" : pointer);
    H5free_memory(const_cast<char*>(pointer));
  }
  if (count_attribute(checksum, path).value_or(found) != found) {
    fail(
        fmt::format("it is damaged: {} does not match its checksum. If you changed that text, "
                    "delete the attribute {} of {}.",
                    what, checksum, path));
  }
  return texts;
}

Reader::Reader(const std::filesystem::path& path) : name_(path.string()) {
  if (::access(path.c_str(), R_OK) != 0) {
    fail("cannot open it: " + std::generic_category().message(errno));
  }
  if (!std::filesystem::is_regular_file(path)) fail("it is a folder, device or pipe, not a file");
  file_ = Handle(H5Fopen(path.c_str(), H5F_ACC_RDONLY, access_properties()));
  if (file_ < 0) fail("it is not an HDF5 file, or is damaged or cut short: " + last_error());
}

void Reader::fail(const std::string& cause) const { throw InputError(name_, cause); }

bool Reader::has(const std::string& path) const {
  // HDF5 gives the same error for a group that is missing on the way as for a damaged one.
  for (std::size_t end = path.find('/', 1);; end = path.find('/', end + 1)) {
    const std::string part = path.substr(0, end);
    if (check(H5Lexists(file_, part.c_str(), H5P_DEFAULT), path) == 0) return false;
    if (end == std::string::npos) return true;
    const Handle object(check(H5Oopen(file_, part.c_str(), H5P_DEFAULT), path));
    if (H5Iget_type(object) != H5I_GROUP) return false;
  }
}

std::optional<Handle> Reader::open_attribute(const std::string& key, const std::string& path,
                                             const char* kind) const {
  if (check(H5Aexists_by_name(file_, path.c_str(), key.c_str(), H5P_DEFAULT), key) == 0) return {};
  Handle attribute(
      check(H5Aopen_by_name(file_, path.c_str(), key.c_str(), H5P_DEFAULT, H5P_DEFAULT), key));
  if (H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute))) != 1) {
    fail(fmt::format("the attribute {} is not one {}", key, kind));
  }
  return attribute;
}

std::optional<std::uint64_t> Reader::count_attribute(const std::string& key,
                                                     const std::string& path) const {
  const std::optional<Handle> attribute = open_attribute(key, path, "number");
  if (!attribute) return {};
  std::uint64_t value = 0;
  check(H5Aread(*attribute, H5T_NATIVE_UINT64, &value), key);
  return value;
}

std::optional<std::string> Reader::text_attribute(const std::string& key,
                                                  const std::string& path) const {
  const std::optional<Handle> attribute = open_attribute(key, path, "text");
  if (!attribute) return {};
  const auto read = [&](hid_t type, void* values) { return H5Aread(*attribute, type, values); };
  return read_texts(read, 1, "the attribute " + key, path, key + "_" + checksum_key).front();
}

std::string Reader::text(const std::string& path) const {
  const hid_t dataset = open(path);
  if (H5Sget_simple_extent_type(Handle(H5Dget_space(dataset))) != H5S_SCALAR) {
    fail(path + " is not one text");
  }
  return texts_of(dataset, 1, path).front();
}

std::vector<std::string> Reader::texts(const std::string& path) const {
  const hid_t dataset = open(path);
  const std::vector<hsize_t> size = extent(dataset, path);
  if (size.size() != 1) fail(path + " is not a column of text");
  return texts_of(dataset, size[0], path);
}

std::uint64_t Reader::rows(const std::string& path) const { return extent(open(path), path)[0]; }

void Reader::read(const std::string& path, const RowType& type, std::uint64_t first,
                  std::size_t count, void* rows) const {
  require_rows(path, first, count);
  const hid_t dataset = open(path);
  std::vector<hsize_t> size = extent(dataset, path);
  if (!std::equal(size.begin() + 1, size.end(), type.shape.begin(), type.shape.end())) {
    fail("the rows of " + path + " do not have the expected shape");
  }
  const std::size_t done = read_whole_chunks(dataset, type, first, count, static_cast<char*>(rows));
  if (done == count) return;
  size[0] = count - done;
  std::vector<hsize_t> start(size.size());
  start[0] = first + done;
  const Handle from(check(H5Dget_space(dataset), path));
  check(H5Sselect_hyperslab(from, H5S_SELECT_SET, start.data(), nullptr, size.data(), nullptr),
        path);
  const Handle to(
      check(H5Screate_simple(static_cast<int>(size.size()), size.data(), nullptr), path));
  void* const rest = static_cast<char*>(rows) + done * type.bytes;
  check(H5Dread(dataset, type.scalar, to, from, H5P_DEFAULT, rest), path);
}

/// Unpacks leading whole chunks faster than HDF5's filter does, and returns their number of rows.
/// It stops at a damaged chunk, which HDF5 then reads and reports.
std::size_t Reader::read_whole_chunks(hid_t dataset, const RowType& type, std::uint64_t first,
                                      std::size_t count, char* rows) const {
  const hsize_t chunk = rows_of_packed_chunk(dataset, type);
  if (chunk == 0 || chunk > count || first % chunk != 0) return 0;
  stream_.resize(stream_size(chunk * type.bytes));
  std::vector<hsize_t> start(1 + type.shape.size());
  std::size_t done = 0;
  for (; done + chunk <= count; done += chunk) {
    start[0] = first + done;
    if (!read_stream(dataset, start.data(), stream_) ||
        !unpack_chunk(stream_, rows + done * type.bytes, chunk * type.bytes)) {
      break;
    }
  }
  return done;
}

void Reader::verify_small_contents() const {
  std::vector<std::string> paths{"/"};
  check(H5Lvisit(file_, H5_INDEX_NAME, H5_ITER_NATIVE, append_name<H5L_info_t>, &paths), "/");
  for (const std::string& path : paths) {
    const Handle object(check(H5Oopen(file_, path.c_str(), H5P_DEFAULT), path));
    std::vector<std::string> keys;
    check(
        H5Aiterate2(object, H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, append_name<H5A_info_t>, &keys),
        path);
    for (const std::string& key : keys) {
      const bool has_checksum = std::count(keys.begin(), keys.end(), key + "_" + checksum_key) > 0;
      if (has_checksum) text_attribute(key, path);
    }
    if (H5Iget_type(object) == H5I_DATASET) verify_dataset(object, path);
  }
}

void Reader::verify_dataset(hid_t dataset, const std::string& path) const {
  const Handle scalar(check(H5Dget_type(dataset), path));
  const auto count = static_cast<std::size_t>(
      check(H5Sget_simple_extent_npoints(Handle(H5Dget_space(dataset))), path));
  if (count_attribute(checksum_key, path)) {
    texts_of(dataset, count, path);
  } else if (count > 0 && H5Pget_nfilters(Handle(H5Dget_create_plist(dataset))) > 0) {
    const std::vector<hsize_t> size = extent(dataset, path);
    const RowType type{
        scalar, count / size[0] * H5Tget_size(scalar), {size.begin() + 1, size.end()}};
    if (size[0] > rows_of_packed_chunk(dataset, type)) return;
    std::vector<char> rows(size[0] * type.bytes);
    if (read_whole_chunks(dataset, type, 0, size[0], rows.data()) == size[0]) return;
    check(H5Dread(dataset, scalar, H5S_ALL, H5S_ALL, H5P_DEFAULT, rows.data()), path);
  }
}

hid_t Reader::open(const std::string& path) const {
  const auto known = datasets_.find(path);
  if (known != datasets_.end()) return known->second;
  if (!has(path)) fail("it has no dataset " + path);
  const Handle access(check(H5Pcreate(H5P_DATASET_ACCESS), path));
  constexpr std::size_t largest_cached_chunk = 1U << 24U;
  check(H5Pset_chunk_cache(access, 1, largest_cached_chunk, 1), path);
  return datasets_[path] = Handle(check(H5Dopen2(file_, path.c_str(), access), path));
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
    fail(fmt::format("{} is too short: it has {} rows", path, all));
  }
}

std::vector<std::string> Reader::texts_of(hid_t dataset, std::size_t count,
                                          const std::string& path) const {
  const auto read = [dataset](hid_t type, void* values) {
    return H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values);
  };
  return read_texts(read, count, path, path, checksum_key);
}

}  // namespace aktis::hdf5
