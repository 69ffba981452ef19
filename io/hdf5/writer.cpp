#include "io/hdf5/writer.hpp"

#include <zlib.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <map>
#include <stdexcept>
#include <system_error>

#include "core/base/assert.hpp"
#include "core/base/format.hpp"
#include "io/hdf5/chunk_codec.hpp"

static_assert(H5_VERSION_GE(1, 10, 3), "Aktis needs HDF5 1.10.3 or later");

namespace aktis::hdf5 {

std::string last_error() {
  std::string cause = "HDF5 failed";
  const auto take_first = [](unsigned depth, const H5E_error2_t* error, void* text) -> herr_t {
    if (depth == 0 && error->desc != nullptr) *static_cast<std::string*>(text) = error->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, take_first, &cause);
  const std::string marker = "errno = ";
  const std::size_t at = cause.rfind(marker);
  if (at == std::string::npos) return cause;
  return std::generic_category().message(
      static_cast<int>(std::strtol(cause.c_str() + at + marker.size(), nullptr, 10)));
}

Handle access_properties() {
  // After a close that failed on a full disk, HDF5's exit handler closes the file again and
  // crashes. Every handle here is closed by its owner, so the handler has no other work.
  H5dont_atexit();
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);

  Handle access(H5Pcreate(H5P_FILE_ACCESS));
  H5Pset_fapl_sec2(access);
#if H5_VERSION_GE(1, 12, 1) || (H5_VERSION_GE(1, 10, 7) && !H5_VERSION_GE(1, 11, 0))
  H5Pset_file_locking(access, false, true);  // many cluster file systems have no locks
#endif
  return access;
}

Handle text_type() {
  Handle type(H5Tcopy(H5T_C_S1));
  H5Tset_size(type, H5T_VARIABLE);
  H5Tset_cset(type, H5T_CSET_UTF8);
  return type;
}

std::uint64_t checksum_of(const std::vector<const char*>& texts) {
  uLong crc = 0;
  for (const char* text : texts) {
    const char* bytes = text == nullptr ? "" : text;
    crc = crc32_z(crc, reinterpret_cast<const Bytef*>(bytes), std::strlen(bytes) + 1);
  }
  return crc;
}

template <class Status>
Status Writer::check(Status status) const {
  if (status < 0) throw std::runtime_error("cannot write " + name_ + ": " + last_error());
  return status;
}

Writer::Writer(const std::string& path, std::string name) : name_(std::move(name)) {
  const Handle access = access_properties();
  // In earlier formats, the indices of chunks have no checksums.
  check(H5Pset_libver_bounds(access, H5F_LIBVER_V110, H5F_LIBVER_V110));
  file_ = Handle(check(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access)));
}

void Writer::add_text(const std::string& path, const std::string& text) {
  write_texts(path, Handle(check(H5Screate(H5S_SCALAR))), {as_utf8(text).c_str()});
}

void Writer::add_texts(const std::string& path, const std::vector<std::string_view>& texts) {
  std::map<std::string_view, std::string> spellings;
  std::vector<const char*> pointers;
  pointers.reserve(texts.size());
  for (const std::string_view text : texts) {
    const auto [spelling, is_new] = spellings.try_emplace(text);
    if (is_new) spelling->second = as_utf8(text);
    pointers.push_back(spelling->second.c_str());
  }
  const hsize_t rows = texts.size();
  write_texts(path, Handle(check(H5Screate_simple(1, &rows, nullptr))), pointers);
}

void Writer::close() { check(H5Fclose(file_.release())); }

Handle Writer::create_dataset(const std::string& path, hid_t type, hid_t space,
                              hid_t properties) const {
  const Handle link(check(H5Pcreate(H5P_LINK_CREATE)));
  check(H5Pset_create_intermediate_group(link, 1));
  return Handle(check(H5Dcreate2(file_, path.c_str(), type, space, link, properties, H5P_DEFAULT)));
}

void Writer::attach(hid_t owner, const std::string& key, hid_t type, const void* value) const {
  const Handle space(check(H5Screate(H5S_SCALAR)));
  const Handle attribute(
      check(H5Acreate2(owner, key.c_str(), type, space, H5P_DEFAULT, H5P_DEFAULT)));
  check(H5Awrite(attribute, type, value));
}

void Writer::attach_text(hid_t owner, const std::string& key, const std::string& text) const {
  const char* pointer = text.c_str();
  attach(owner, key, text_type(), static_cast<const void*>(&pointer));
  attach_count(owner, key + "_" + checksum_key, checksum_of({pointer}));
}

void Writer::write_texts(const std::string& path, hid_t space,
                         const std::vector<const char*>& texts) {
  Handle dataset = create_dataset(path, text_type(), space, H5P_DEFAULT);
  if (!texts.empty()) {
    check(H5Dwrite(dataset, text_type(), H5S_ALL, H5S_ALL, H5P_DEFAULT,
                   static_cast<const void*>(texts.data())));
  }
  attach_count(dataset, checksum_key, checksum_of(texts));
  check(H5Dclose(dataset.release()));
}

ColumnWriter::ColumnWriter(const Writer& file, std::string path, RowType type, std::string units)
    : file_(&file), path_(std::move(path)), units_(std::move(units)), type_(std::move(type)) {
  constexpr std::size_t most_bytes = 1U << 20U;  // so that a chunk fits h5py's default cache
  while (chunk_rows_ > 1 && chunk_rows_ * type_.bytes > most_bytes) chunk_rows_ /= 2;
}

void ColumnWriter::append(const void* rows, std::size_t count, std::size_t stride) {
  AKTIS_EXPECT(stride >= type_.bytes);
  const auto* next = static_cast<const char*>(rows);
  while (count > 0) {
    const std::size_t held = held_.size() / type_.bytes;
    const std::size_t taken = std::min(count, chunk_rows_ - held);
    if (held + taken == chunk_rows_ && dataset_ < 0) create(0, true);
    if (taken == chunk_rows_ && stride == type_.bytes) {
      write(next, taken);
    } else {
      hold(next, taken, stride);
      if (held + taken == chunk_rows_) {
        write(held_.data(), chunk_rows_);
        held_.clear();
      }
    }
    count -= taken;
    if (count > 0) next += taken * stride;
  }
}

void ColumnWriter::close() {
  const std::size_t held = held_.size() / type_.bytes;
  if (dataset_ < 0) {
    chunk_rows_ = held;
    create(held, false);
  }
  if (held > 0) {
    held_.resize(chunk_rows_ * type_.bytes);
    write(held_.data(), held);
  }
  file_->check(H5Dclose(dataset_.release()));
}

void ColumnWriter::hold(const char* rows, std::size_t count, std::size_t stride) {
  if (stride == type_.bytes) {
    held_.insert(held_.end(), rows, rows + count * stride);
    return;
  }
  const std::size_t start = held_.size();
  held_.resize(start + count * type_.bytes);
  for (std::size_t i = 0; i < count; ++i) {
    std::memcpy(&held_[start + i * type_.bytes], rows + i * stride, type_.bytes);
  }
}

void ColumnWriter::create(std::size_t rows, bool growing) {
  const std::vector<hsize_t> size = extent(rows);
  const std::vector<hsize_t> limit = extent(growing ? H5S_UNLIMITED : rows);
  const int rank = static_cast<int>(size.size());
  const Handle space(file_->check(H5Screate_simple(rank, size.data(), limit.data())));
  const Handle properties(file_->check(H5Pcreate(H5P_DATASET_CREATE)));
  if (chunk_rows_ > 0) {
    file_->check(H5Pset_chunk(properties, rank, extent(chunk_rows_).data()));
    file_->check(H5Pset_deflate(properties, 0));
  }
  dataset_ = file_->create_dataset(path_, type_.scalar, space, properties);
  if (!units_.empty()) file_->attach_text(dataset_, "units", units_);
}

void ColumnWriter::write(const char* chunk, std::size_t count) {
  std::vector<hsize_t> start(1 + type_.shape.size());
  AKTIS_EXPECT(count <= chunk_rows_ && written_ % chunk_rows_ == 0);
  start[0] = written_;
  written_ += count;
  file_->check(H5Dset_extent(dataset_, extent(written_).data()));
  std::vector<char>& stream = file_->stream_;
  pack_chunk(chunk, chunk_rows_ * type_.bytes, stream);
  file_->check(
      H5Dwrite_chunk(dataset_, H5P_DEFAULT, 0, start.data(), stream.size(), stream.data()));
}

std::vector<hsize_t> ColumnWriter::extent(hsize_t rows) const {
  std::vector<hsize_t> size(1 + type_.shape.size(), rows);
  std::copy(type_.shape.begin(), type_.shape.end(), size.begin() + 1);
  return size;
}

}  // namespace aktis::hdf5
