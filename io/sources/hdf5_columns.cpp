#include <array>
#include <cmath>
#include <map>

#include "core/model/process.hpp"
#include "io/hdf5/reader.hpp"
#include "io/sources/column_file.hpp"
#include "io/tables/header/header.hpp"
#include "io/tables/table.hpp"
#include "io/text/fail_at.hpp"
#include "io/text/strings.hpp"

namespace aktis {
namespace {

using hdf5::Handle;

/// A type for reading one `member` of records as `type`, or `type` itself if `member` is empty.
Handle member_type(const std::string& member, hid_t type) {
  if (member.empty()) return Handle(H5Tcopy(type));
  Handle record(H5Tcreate(H5T_COMPOUND, H5Tget_size(type)));
  H5Tinsert(record, member.c_str(), 0, type);
  return record;
}

/// Reads strings of fixed or variable length, or nothing if they cannot be read. HDF5 converts
/// neither lengths nor character sets, so `read(type, buffer)` is given the stored type.
template <class Read>
std::optional<std::vector<std::string>> read_strings(hid_t stored, hid_t space, const Read& read) {
  const hssize_t points = H5Sget_simple_extent_npoints(space);
  if (H5Tget_class(stored) != H5T_STRING || points < 0) return std::nullopt;
  std::vector<std::string> texts;
  if (points == 0) return texts;
  const auto count = static_cast<std::size_t>(points);
  const Handle type(H5Tget_native_type(stored, H5T_DIR_DEFAULT));
  if (H5Tis_variable_str(type) > 0) {
    std::vector<char*> pointers(count);
    if (read(type, static_cast<void*>(pointers.data())) < 0) return std::nullopt;
    for (char* pointer : pointers) {
      texts.emplace_back(pointer == nullptr ? "" : pointer);
      H5free_memory(pointer);
    }
    return texts;
  }
  const std::size_t size = H5Tget_size(type);
  std::string bytes(count * size, '\0');
  if (read(type, bytes.data()) < 0) return std::nullopt;
  for (std::size_t i = 0; i < count; ++i) {
    const std::string_view padded = std::string_view(bytes).substr(i * size, size);
    texts.emplace_back(text::trimmed(padded.substr(0, padded.find('\0'))));
  }
  return texts;
}

struct UnitAttribute {
  std::string name;
  std::vector<std::string> texts;  ///< empty if it holds something else
  std::string where;
};

class Hdf5Columns final : public ColumnFile {
 public:
  Hdf5Columns(const std::filesystem::path& path, const std::string& group)
      : reader_(path), labels_(std::make_shared<Header>(reader_.name())) {
    name = reader_.name();
    header = labels_;
    events = reader_.count_attribute("events");
    if (group == "photons" && reader_.has("photons") && reader_.has("photons/initial")) {
      // Aktis's own output, from which the photons' initial states are replayed.
      for (const char* column : {"position", "direction", "polarization", "wavelength", "time"}) {
        add(std::string("photons/initial/") + column);
      }
      add("photons/event");
      return;
    }
    if (group == "photons" && reader_.has("hits") && !reader_.has("photons")) {
      reader_.fail(R"(it holds hits but no photons; write it with "save": ["photons"])");
    }
    format = reader_.count_attribute("format");
    if (!reader_.has(group)) {
      add_group("");
    } else if (H5Iget_type(open(group)) == H5I_DATASET) {
      add(group);
    } else {
      add_group(group + "/");
      add_notes(group);
    }
    add_notes("/");
    if (columns_.empty()) fail_at(name, "it has no datasets in /{}, nor at its root", group);
  }

  std::vector<double> read(std::size_t index, std::size_t width, std::size_t first,
                           std::size_t count) const override {
    const Column& column = columns_[index];
    require_filters(column.path);
    std::vector<double> values(width * count);
    const hsize_t size = width;
    const Handle numbers(width == 1 ? H5Tcopy(H5T_NATIVE_DOUBLE)
                                    : H5Tarray_create2(H5T_NATIVE_DOUBLE, 1, &size));
    const Handle record = member_type(column.member, numbers);
    hdf5::RowType type = width == 3 ? hdf5::row_type<Vec3d>() : hdf5::row_type<double>();
    if (!column.member.empty()) type = {record, width * sizeof(double), {}};
    reader_.read(column.path, type, first, count, values.data());
    return values;
  }

  std::vector<double> read_names(std::size_t index,
                                 std::vector<std::string>& names) const override {
    const Column& column = columns_[index];
    if (H5Tget_class(column.type) != H5T_STRING) {
      const std::string list = "names/materials";
      if (!reader_.has(list)) reader_.fail("it has no dataset " + list);
      names = texts({list, "", Handle(H5Dget_type(open(list)))});
      std::vector<double> indices = read(index, 1, 0, rows);
      for (double& entry : indices) entry = entry == none || entry == -1 ? NAN : entry;
      return indices;
    }
    std::map<std::string, double> known{{"", NAN}};
    std::vector<double> indices;
    for (const std::string& word : texts(column)) {
      const auto [entry, is_new] = known.try_emplace(word, static_cast<double>(names.size()));
      if (is_new) names.push_back(word);
      indices.push_back(entry->second);
    }
    if (indices.size() != rows) reader_.fail(column.path + " must have one name in each row");
    return indices;
  }

 private:
  /// A dataset, or a member of its records.
  struct Column {
    std::string path, member;
    Handle type;
  };

  Handle open(const std::string& path) const {
    return Handle(H5Oopen(reader_.id(), path.c_str(), H5P_DEFAULT));
  }

  /// Refuses a dataset that is compressed with a filter that this HDF5 library lacks.
  void require_filters(const std::string& path) const {
    const Handle properties(H5Dget_create_plist(open(path)));
    for (int i = 0; i < H5Pget_nfilters(properties); ++i) {
      std::array<char, 64> title{};
      std::size_t values = 0;
      const H5Z_filter_t filter =
          H5Pget_filter2(properties, static_cast<unsigned>(i), nullptr, &values, nullptr,
                         title.size() - 1, title.data(), nullptr);
      if (H5Zfilter_avail(filter) > 0) continue;
      fail_at(name,
              "{} is compressed with {}, which this HDF5 library lacks; write it with "
              R"(compression="gzip")",
              path,
              filter == 32000 ? "LZF (\"lzf\")"
                              : fmt::format("the filter {}, {}", filter, quote(title.data())));
    }
  }

  std::vector<std::string> texts(const Column& column) const {
    require_filters(column.path);
    const Handle dataset = open(column.path);
    const auto read = [&](hid_t type, void* buffer) {
      return H5Dread(dataset, member_type(column.member, type), H5S_ALL, H5S_ALL, H5P_DEFAULT,
                     buffer);
    };
    auto result = read_strings(column.type, Handle(H5Dget_space(dataset)), read);
    if (!result) reader_.fail(column.path + " cannot be read as text");
    return std::move(*result);
  }

  /// The attributes at `path` whose names refer to units or to a scale factor.
  std::vector<UnitAttribute> unit_attributes(const std::string& path) const {
    const Handle object = open(path);
    std::vector<std::string> keys;
    H5Aiterate2(object, H5_INDEX_NAME, H5_ITER_INC, nullptr, hdf5::append_name<H5A_info_t>, &keys);
    std::vector<UnitAttribute> found;
    for (const std::string& key : keys) {
      const std::string lower = text::lower_case(key);
      const bool may_be_number =
          text::is_among(lower, "units unitsi scale_factor") || text::ends_with(lower, "unit");
      if (!may_be_number && !text::contains(lower, "unit")) continue;
      const Handle attribute(H5Aopen(object, key.c_str(), H5P_DEFAULT));
      const auto read = [&](hid_t type, void* buffer) { return H5Aread(attribute, type, buffer); };
      const auto values =
          read_strings(Handle(H5Aget_type(attribute)), Handle(H5Aget_space(attribute)), read);
      if (values ? values->empty() : !may_be_number) continue;
      found.push_back({key, values.value_or(std::vector<std::string>{}),
                       fmt::format("{}: the attribute {} of {}", name, key, path)});
    }
    return found;
  }

  /// `prefix` is "steps/", say, or "" for the root.
  void add_group(const std::string& prefix) {
    std::vector<std::string> links;
    const Handle group = open("/" + prefix);
    if (H5Literate(group, H5_INDEX_NAME, H5_ITER_INC, nullptr, hdf5::append_name<H5L_info_t>,
                   &links) < 0) {
      fail_at(name, "cannot list /{}: {}", prefix, hdf5::last_error());
    }
    for (const std::string& link : links) {
      const Handle object = open(prefix + link);
      // What cannot be opened is added, so that its fault is reported.
      if (object < 0 || H5Iget_type(object) == H5I_DATASET) add(prefix + link);
    }
  }

  void add(const std::string& path) {
    const std::uint64_t size = reader_.rows(path);
    if (!columns_.empty() && size != rows) {
      fail_at(name, "its columns differ in length: {} has {} rows, but {} has {}", path, size,
              columns_[0].path, rows);
    }
    rows = size;
    const std::size_t first = columns_.size();
    Handle type(H5Dget_type(open(path)));
    const bool records = H5Tget_class(type) == H5T_COMPOUND;
    for (int i = 0; records && i < H5Tget_nmembers(type); ++i) {
      char* const member = H5Tget_member_name(type, static_cast<unsigned>(i));
      columns_.push_back(
          {path, member, Handle(H5Tget_member_type(type, static_cast<unsigned>(i)))});
      H5free_memory(member);
    }
    if (!records) columns_.push_back({path, "", std::move(type)});
    for (std::size_t i = first; i < columns_.size(); ++i) {
      labels_->add_label(
          i, parse_label(records ? columns_[i].member : path.substr(path.rfind('/') + 1)), name);
    }
    for (const UnitAttribute& each : unit_attributes(path)) add_units(each, first, records);
  }

  /// Adds a dataset's unit attribute to its columns, which are those from `first` on.
  void add_units(const UnitAttribute& attribute, std::size_t first, bool records) {
    std::vector<std::string> units = attribute.texts;
    if (records && units.size() == 1 && !text::contains(units[0], ":")) {
      const std::vector<std::string> listed = split_cells(units[0], ',');
      if (listed.size() == columns_.size() - first) units = listed;
    }
    if (records && units.size() != columns_.size() - first) return add_note(attribute);
    if (units.empty()) labels_->add_label(first, {"", "", "a number"}, attribute.where);
    for (std::size_t i = 0; i < units.size(); ++i) {
      labels_->add_label(first + (records ? i : 0), parse_unit_label(units[i]), attribute.where);
    }
  }

  void add_notes(const std::string& path) {
    for (const UnitAttribute& attribute : unit_attributes(path)) add_note(attribute);
  }

  /// Adds an attribute as if it were a comment: "LengthUnits" = "cm" gives "length unit: cm".
  void add_note(const UnitAttribute& attribute) {
    const std::string singular = text::replaced(text::lower_case(attribute.name), "units", " ");
    const std::string lead = text::replaced(singular, "unit", " ") + " unit: ";
    if (attribute.texts.empty()) labels_->add_note(lead + "number", attribute.where);
    for (const std::string& text : attribute.texts) labels_->add_note(lead + text, attribute.where);
  }

  hdf5::Reader reader_;
  std::shared_ptr<Header> labels_;
  std::vector<Column> columns_;
};

}  // namespace

std::unique_ptr<ColumnFile> hdf5_columns(const std::filesystem::path& path,
                                         const std::string& group) {
  return std::make_unique<Hdf5Columns>(path, group);
}

}  // namespace aktis
