#include "io/sources/hdf5_strings.hpp"

#include "io/text/strings.hpp"

namespace aktis::hdf5 {
namespace {

/// HDF5 converts neither between lengths nor character sets, so texts are read as they are stored.
/// `read` takes a type and a buffer.
template <class Read>
bool take_texts(hid_t stored, hid_t space, const Read& read, std::vector<std::string>& texts) {
  const hssize_t points = H5Sget_simple_extent_npoints(space);
  if (H5Tget_class(stored) != H5T_STRING || points < 0) return false;
  if (points == 0) return true;
  const auto count = static_cast<std::size_t>(points);
  const Handle type(H5Tget_native_type(stored, H5T_DIR_DEFAULT));
  if (H5Tis_variable_str(type) > 0) {
    std::vector<char*> pointers(count);
    if (read(type, static_cast<void*>(pointers.data())) < 0) return false;
    for (char* pointer : pointers) {
      texts.emplace_back(pointer == nullptr ? "" : pointer);
      H5free_memory(pointer);
    }
    return true;
  }
  const std::size_t size = H5Tget_size(type);
  std::string bytes(count * size, '\0');
  if (read(type, bytes.data()) < 0) return false;
  for (std::size_t i = 0; i < count; ++i) {
    const std::string_view padded = std::string_view(bytes).substr(i * size, size);
    texts.emplace_back(text::trimmed(padded.substr(0, padded.find('\0'))));
  }
  return true;
}

}  // namespace

Handle member_type(const std::string& member, hid_t type) {
  if (member.empty()) return Handle(H5Tcopy(type));
  Handle record(H5Tcreate(H5T_COMPOUND, H5Tget_size(type)));
  H5Tinsert(record, member.c_str(), 0, type);
  return record;
}

bool read_texts(hid_t dataset, const std::string& member, hid_t stored,
                std::vector<std::string>& texts) {
  const auto read = [&](hid_t type, void* buffer) {
    return H5Dread(dataset, member_type(member, type), H5S_ALL, H5S_ALL, H5P_DEFAULT, buffer);
  };
  return take_texts(stored, Handle(H5Dget_space(dataset)), read, texts);
}

std::vector<UnitAttribute> unit_attributes(hid_t object) {
  std::vector<std::string> names;
  const H5A_operator2_t note = [](hid_t, const char* name, const H5A_info_t*, void* list) {
    static_cast<std::vector<std::string>*>(list)->emplace_back(name);
    return herr_t{0};
  };
  H5Aiterate2(object, H5_INDEX_NAME, H5_ITER_INC, nullptr, note, &names);
  std::vector<UnitAttribute> found;
  for (const std::string& name : names) {
    const std::string lower = text::lower_case(name);
    const bool may_be_number =
        text::is_among(lower, "units unitsi scale_factor") || text::ends_with(lower, "unit");
    if (!may_be_number && !text::contains(lower, "unit")) continue;
    const Handle attribute(H5Aopen(object, name.c_str(), H5P_DEFAULT));
    const auto read = [&](hid_t type, void* buffer) { return H5Aread(attribute, type, buffer); };
    std::vector<std::string> texts;
    const bool is_text =
        take_texts(Handle(H5Aget_type(attribute)), Handle(H5Aget_space(attribute)), read, texts);
    if (is_text ? !texts.empty() : may_be_number) found.push_back({name, std::move(texts)});
  }
  return found;
}

}  // namespace aktis::hdf5
