#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "core/base/format.hpp"
#include "core/model/process.hpp"
#include "io/hdf5/reader.hpp"
#include "io/sources/column_file.hpp"
#include "io/sources/hdf5_strings.hpp"
#include "io/tables/header/header.hpp"
#include "io/tables/table.hpp"
#include "io/text/strings.hpp"

namespace aktis {
namespace {

using hdf5::Handle;

/// The name of a filter of the dataset that this HDF5 library lacks, or else nothing.
std::optional<std::string> missing_filter(hid_t dataset) {
  const Handle properties(H5Dget_create_plist(dataset));
  for (int i = 0; i < H5Pget_nfilters(properties); ++i) {
    std::array<char, 64> name{};
    std::size_t values = 0;
    const H5Z_filter_t filter =
        H5Pget_filter2(properties, static_cast<unsigned>(i), nullptr, &values, nullptr,
                       name.size() - 1, name.data(), nullptr);
    if (H5Zfilter_avail(filter) > 0) continue;
    if (filter == 32000) return "LZF (\"lzf\")";
    return fmt::format("the filter {}, {}", filter, quote(name.data()));
  }
  return std::nullopt;
}

/// "position_unit" and "LengthUnits" give "position" and "length".
std::string attribute_topic(const std::string& attribute) {
  return text::replaced(text::replaced(text::lower_case(attribute), "units", " "), "unit", " ");
}

class Hdf5Columns final : public ColumnFile {
 public:
  Hdf5Columns(const std::filesystem::path& path, const std::string& group)
      : reader_(path),
        file_(H5Fopen(path.c_str(), H5F_ACC_RDONLY, hdf5::access_properties())),
        labels_(std::make_shared<Header>(reader_.name())) {
    name = reader_.name();
    header = labels_;
    events = reader_.count_attribute("events");
    if (group == "photons" && reader_.has("photons") && reader_.has("photons/initial")) {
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
    if (columns_.empty())
      reader_.fail(fmt::format("it has no datasets in /{}, nor at its root", group));
  }

  std::vector<double> read(std::size_t index, std::size_t width, std::size_t first,
                           std::size_t count) const override {
    const Column& column = columns_[index];
    require_filters(column.path);
    std::vector<double> values(width * count);
    hdf5::RowType type = width == 3 ? hdf5::row_type<Vec3d>() : hdf5::row_type<double>();
    if (column.member.empty()) {
      reader_.read(column.path, type, first, count, values.data());
      return values;
    }
    const hsize_t size = width;
    const Handle numbers(width == 1 ? H5Tcopy(H5T_NATIVE_DOUBLE)
                                    : H5Tarray_create2(H5T_NATIVE_DOUBLE, 1, &size));
    const Handle record = hdf5::member_type(column.member, numbers);
    type = {record, width * sizeof(double), {}};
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
      std::vector<double> places = read(index, 1, 0, rows);
      for (double& place : places) place = place == none || place == -1 ? NAN : place;
      return places;
    }
    std::map<std::string, double> known{{"", NAN}};
    std::vector<double> places;
    for (const std::string& word : texts(column)) {
      const auto [entry, is_new] = known.try_emplace(word, static_cast<double>(names.size()));
      if (is_new) names.push_back(word);
      places.push_back(entry->second);
    }
    if (places.size() != rows) reader_.fail(column.path + " must have one name in each row");
    return places;
  }

 private:
  /// A dataset, or a member of its records.
  struct Column {
    std::string path, member;
    Handle type;
  };

  Handle open(const std::string& path) const {
    return Handle(H5Oopen(file_, path.c_str(), H5P_DEFAULT));
  }

  void require_filters(const std::string& path) const {
    if (const auto filter = missing_filter(open(path))) {
      reader_.fail(
          fmt::format("{} is compressed with {}, which this HDF5 library lacks; write it with "
                      R"(compression="gzip")",
                      path, *filter));
    }
  }

  std::vector<std::string> texts(const Column& column) const {
    require_filters(column.path);
    std::vector<std::string> result;
    if (!hdf5::read_texts(open(column.path), column.member, column.type, result)) {
      reader_.fail(column.path + " cannot be read as text");
    }
    return result;
  }

  /// `prefix` is "steps/", say, or "" for the root.
  void add_group(const std::string& prefix) {
    std::vector<std::string> links;
    const H5L_iterate_t note = [](hid_t, const char* link, const H5L_info_t*, void* list) {
      static_cast<std::vector<std::string>*>(list)->emplace_back(link);
      return herr_t{0};
    };
    if (H5Literate(open("/" + prefix), H5_INDEX_NAME, H5_ITER_INC, nullptr, note, &links) < 0) {
      reader_.fail(fmt::format("cannot list /{}: {}", prefix, hdf5::last_error()));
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
      reader_.fail(fmt::format("its columns differ in length: {} has {} rows, but {} has {}", path,
                               size, columns_[0].path, rows));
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
    for (const hdf5::UnitAttribute& attribute : hdf5::unit_attributes(open(path))) {
      add_units(attribute, first, records, place_of(attribute, path));
    }
  }

  /// Adds a dataset's unit attribute to its columns, which are those from `first` on.
  void add_units(const hdf5::UnitAttribute& attribute, std::size_t first, bool records,
                 const std::string& where) {
    std::vector<std::string> units = attribute.texts;
    if (records && units.size() == 1 && !text::contains(units[0], ":")) {
      const std::vector<std::string> listed = split_cells(units[0], ',');
      if (listed.size() == columns_.size() - first) units = listed;
    }
    if (records && units.size() != columns_.size() - first) return add_note(attribute, where);
    if (units.empty()) labels_->add_label(first, {"", "", "a number"}, where);
    for (std::size_t i = 0; i < units.size(); ++i) {
      labels_->add_label(first + (records ? i : 0), parse_unit_label(units[i]), where);
    }
  }

  std::string place_of(const hdf5::UnitAttribute& attribute, const std::string& path) const {
    return fmt::format("{}: the attribute {} of {}", name, attribute.name, path);
  }

  void add_notes(const std::string& path) {
    for (const hdf5::UnitAttribute& attribute : hdf5::unit_attributes(open(path))) {
      add_note(attribute, place_of(attribute, path));
    }
  }

  void add_note(const hdf5::UnitAttribute& attribute, const std::string& where) {
    const std::string lead = attribute_topic(attribute.name) + " unit: ";
    if (attribute.texts.empty()) labels_->add_note(lead + "number", where);
    for (const std::string& text : attribute.texts) labels_->add_note(lead + text, where);
  }

  hdf5::Reader reader_;
  Handle file_;
  std::shared_ptr<Header> labels_;
  std::vector<Column> columns_;
};

}  // namespace

std::unique_ptr<ColumnFile> hdf5_columns(const std::filesystem::path& path,
                                         const std::string& group) {
  return std::make_unique<Hdf5Columns>(path, group);
}

}  // namespace aktis
