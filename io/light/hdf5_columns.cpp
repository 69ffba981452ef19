#include <cmath>

#include "core/history.hpp"
#include "io/light/column_file.hpp"
#include "io/output/hdf5_reader.hpp"

namespace aktis {
namespace {

/// The paths of a group's own datasets. `prefix` is "steps/", say, or "" for the root.
std::vector<std::string> datasets_in(const std::filesystem::path& path, const std::string& prefix) {
  const hdf5::Handle file(H5Fopen(path.c_str(), H5F_ACC_RDONLY, hdf5::access_properties()));
  const hdf5::Handle group(H5Gopen2(file, ("/" + prefix).c_str(), H5P_DEFAULT));
  std::vector<std::string> links, datasets;
  const H5L_iterate_t note = [](hid_t, const char* link, const H5L_info_t*, void* list) {
    static_cast<std::vector<std::string>*>(list)->emplace_back(link);
    return herr_t{0};
  };
  if (group < 0 || H5Literate(group, H5_INDEX_NAME, H5_ITER_INC, nullptr, note, &links) < 0) {
    throw InputError(path.string(), "cannot list /" + prefix + ": " + hdf5::last_error());
  }
  for (const std::string& link : links) {
    const hdf5::Handle object(H5Oopen(group, link.c_str(), H5P_DEFAULT));
    // What cannot be opened is kept, so that reading it reports the fault.
    if (object < 0 || H5Iget_type(object) == H5I_DATASET) datasets.push_back(prefix + link);
  }
  return datasets;
}

class Hdf5Columns final : public ColumnFile {
 public:
  Hdf5Columns(const std::filesystem::path& path, const std::string& group) : reader_(path) {
    name = reader_.name();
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
    for (const std::string& dataset : datasets_in(path, reader_.has(group) ? group + "/" : "")) {
      add(dataset);
    }
    if (paths_.empty()) reader_.fail("it has no datasets in /" + group + ", nor at its root");
  }

  std::vector<double> read(std::size_t column, std::size_t width, std::size_t first,
                           std::size_t count) const override {
    std::vector<double> values(width * count);
    reader_.read(paths_[column], width == 3 ? hdf5::row_type<Vec3d>() : hdf5::row_type<double>(),
                 first, count, values.data());
    return values;
  }

  std::vector<double> read_names(std::size_t column,
                                 std::vector<std::string>& names) const override {
    names = reader_.texts("names/materials");
    std::vector<double> places = read(column, 1, 0, rows);
    for (double& place : places) place = place == none || place == -1 ? NAN : place;
    return places;
  }

 private:
  void add(const std::string& path) {
    const std::uint64_t size = reader_.rows(path);
    if (!paths_.empty() && size != rows) {
      reader_.fail(path + " has " + std::to_string(size) + " rows, but " + paths_[0] + " has " +
                   std::to_string(rows));
    }
    rows = size;
    paths_.push_back(path);
    headings.push_back(
        {path.substr(path.rfind('/') + 1), reader_.text_attribute("units", path).value_or("")});
  }

  hdf5::Reader reader_;
  std::vector<std::string> paths_;
};

}  // namespace

std::unique_ptr<ColumnFile> hdf5_columns(const std::filesystem::path& path,
                                         const std::string& group) {
  return std::make_unique<Hdf5Columns>(path, group);
}

}  // namespace aktis
