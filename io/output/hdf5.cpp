#include "io/output/hdf5.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <map>
#include <stdexcept>
#include <system_error>
#include <utility>

#include "io/output/text.hpp"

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
  H5Pset_cache(access, 0, 0, 0, 0);  // chunks go straight to the file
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

Handle& Handle::operator=(Handle&& other) noexcept {
  std::swap(id_, other.id_);
  return *this;
}

Handle::~Handle() {
  if (id_ >= 0) H5Idec_ref(id_);
}

hid_t Handle::release() { return std::exchange(id_, H5I_INVALID_HID); }

template <class Status>
Status File::check(Status status) const {
  if (status < 0) throw std::runtime_error("cannot write " + name_ + ": " + last_error());
  return status;
}

File::File(const std::string& path, std::string name) : name_(std::move(name)) {
  file_ = Handle(check(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access_properties())));
  text_type_ = text_type();
}

void File::add_attribute(const char* key, std::uint64_t value) {
  attach(file_, key, H5T_NATIVE_UINT64, &value);
}

void File::add_attribute(const char* key, const std::string& value) {
  const char* text = value.c_str();
  attach(file_, key, text_type_, static_cast<const void*>(&text));
}

void File::add_text(const std::string& path, const std::string& text) {
  const std::string valid = as_utf8(text);
  const char* pointer = valid.c_str();
  const Handle space(check(H5Screate(H5S_SCALAR)));
  Handle dataset = create_dataset(path, text_type_, space, H5P_DEFAULT);
  check(H5Dwrite(dataset, text_type_, H5S_ALL, H5S_ALL, H5P_DEFAULT,
                 static_cast<const void*>(&pointer)));
  check(H5Dclose(dataset.release()));
}

void File::add_texts(const std::string& path, const std::vector<std::string_view>& texts) {
  std::map<std::string_view, std::string> spellings;
  Column column(*this, path, row_type<const char*>());
  for (const std::string_view text : texts) {
    const auto [spelling, is_new] = spellings.try_emplace(text);
    if (is_new) spelling->second = as_utf8(text);
    const char* pointer = spelling->second.c_str();
    column.append(static_cast<const void*>(&pointer), 1, sizeof pointer);
  }
  column.close();
}

void File::close() { check(H5Fclose(file_.release())); }

Handle File::create_dataset(const std::string& path, hid_t type, hid_t space,
                            hid_t properties) const {
  const Handle link(check(H5Pcreate(H5P_LINK_CREATE)));
  check(H5Pset_create_intermediate_group(link, 1));
  return Handle(check(H5Dcreate2(file_, path.c_str(), type, space, link, properties, H5P_DEFAULT)));
}

void File::attach(hid_t owner, const char* key, hid_t type, const void* value) const {
  const Handle space(check(H5Screate(H5S_SCALAR)));
  const Handle attribute(check(H5Acreate2(owner, key, type, space, H5P_DEFAULT, H5P_DEFAULT)));
  check(H5Awrite(attribute, type, value));
}

Column::Column(const File& file, std::string path, RowType type, std::string units)
    : file_(&file),
      path_(std::move(path)),
      units_(std::move(units)),
      type_(std::move(type)),
      chunk_rows_(std::clamp<std::size_t>(most_chunk_bytes / std::max<std::size_t>(type_.bytes, 1),
                                          1, most_chunk_rows)) {
  if (type_.scalar == H5I_INVALID_HID) type_.scalar = file.text_type_;
}

void Column::append(const void* rows, std::size_t count, std::size_t stride) {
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

void Column::close() {
  const std::size_t held = held_.size() / type_.bytes;
  if (dataset_ < 0) {
    create(held, false);
    if (held > 0) {
      file_->check(H5Dwrite(dataset_, type_.scalar, H5S_ALL, H5S_ALL, H5P_DEFAULT, held_.data()));
    }
  } else if (held > 0) {
    write(held_.data(), held);
  }
  file_->check(H5Dclose(dataset_.release()));
}

void Column::hold(const char* rows, std::size_t count, std::size_t stride) {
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

void Column::create(std::size_t rows, bool growing) {
  const std::vector<hsize_t> size = extent(rows);
  const std::vector<hsize_t> limit = extent(growing ? H5S_UNLIMITED : rows);
  const int rank = static_cast<int>(size.size());
  const Handle space(file_->check(H5Screate_simple(rank, size.data(), limit.data())));
  const Handle properties(file_->check(H5Pcreate(H5P_DATASET_CREATE)));
  if (growing) file_->check(H5Pset_chunk(properties, rank, extent(chunk_rows_).data()));
  dataset_ = file_->create_dataset(path_, type_.scalar, space, properties);
  const char* units = units_.c_str();
  if (!units_.empty())
    file_->attach(dataset_, "units", file_->text_type_, static_cast<const void*>(&units));
}

void Column::write(const void* rows, std::size_t count) {
  const std::vector<hsize_t> size = extent(count);
  std::vector<hsize_t> start(size.size());
  start[0] = written_;
  written_ += count;
  file_->check(H5Dset_extent(dataset_, extent(written_).data()));
  const Handle from(
      file_->check(H5Screate_simple(static_cast<int>(size.size()), size.data(), nullptr)));
  const Handle to(file_->check(H5Dget_space(dataset_)));
  file_->check(
      H5Sselect_hyperslab(to, H5S_SELECT_SET, start.data(), nullptr, size.data(), nullptr));
  file_->check(H5Dwrite(dataset_, type_.scalar, from, to, H5P_DEFAULT, rows));
}

std::vector<hsize_t> Column::extent(hsize_t rows) const {
  std::vector<hsize_t> size(1 + type_.shape.size(), rows);
  std::copy(type_.shape.begin(), type_.shape.end(), size.begin() + 1);
  return size;
}

}  // namespace aktis::hdf5
