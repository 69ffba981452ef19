// The fixture of the tests of maps: a folder with a config, in which they run the program.
#pragma once

#include "tests/support/program/program.hpp"

namespace aktis::test {

/// Reads the sparse matrix in the group {indptr, indices, data} as a dense one.
inline std::vector<std::vector<double>> dense(const StoredFile& file, const std::string& group,
                                              std::size_t columns,
                                              const std::string& values = "data") {
  const std::vector<double>& indptr = file.at(group + "/indptr").numbers;
  const std::vector<double>& indices = file.at(group + "/indices").numbers;
  const std::vector<double>& data = file.at(group + "/" + values).numbers;
  std::vector<std::vector<double>> rows(indptr.size() - 1, std::vector<double>(columns));
  for (std::size_t row = 0; row < rows.size(); ++row) {
    for (auto i = static_cast<std::size_t>(indptr[row]); static_cast<double>(i) < indptr[row + 1];
         ++i) {
      rows[row].at(static_cast<std::size_t>(indices.at(i))) = data.at(i);
    }
  }
  return rows;
}

class MapTest : public ProgramTest {
 protected:
  /// An empty cube, 1000 mm wide, whose walls -x, +x, -y, +y, -z and +z are the channels.
  static nlohmann::json cube() {
    auto config = nlohmann::json::parse(R"({
      "materials": {"vacuum": {"refractive_index": 1}},
      "surfaces": {"wall": {"detect": 1}},
      "geometry": {"world": "vacuum", "items": []},
      "map": {"lower": [-500, -300, 0], "upper": [100, 300, 500], "voxels": [2, 3, 4],
              "photons": 20000, "wavelength": 400}})");
    for (int wall = 0; wall < 6; ++wall) {
      std::vector<double> size(3, 1000), position(3, 0);
      size[wall / 2] = 10;
      position[wall / 2] = wall % 2 == 0 ? -505 : 505;
      config["geometry"]["items"].push_back({{"name", "wall"},
                                             {"shape", {{"type", "box"}, {"size", size}}},
                                             {"position", position},
                                             {"inside", "vacuum"},
                                             {"surface", "wall"}});
    }
    return config;
  }

  /// Merges JSON into the config.
  void change(const char* patch) { config.merge_patch(nlohmann::json::parse(patch)); }

  /// Appends an item to the geometry.
  void add(const char* item) { config["geometry"]["items"].push_back(nlohmann::json::parse(item)); }

  /// Each of these first writes the config to c.json.
  Finished attempt(const std::string& line) const { return shell(saved(line)); }
  nlohmann::json summary_of(const std::string& line) const { return result(saved(line)); }
  void expect_refusal(const std::string& line, const std::string& words) const {
    expect_error(saved(line), 2, words);
  }

  /// Runs the command, and returns the file that it writes to `name`. Sets `summary`.
  StoredFile file_of(const std::string& line, const std::string& name = "out.h5") {
    std::filesystem::remove(folder / name);  // it may be of another kind
    summary = summary_of(line + " -o " + name);
    return read_hdf5(folder / name);
  }

  nlohmann::json config = cube(), summary;

 private:
  std::string saved(const std::string& line) const {
    folder.write("c.json", config.dump());
    return line;
  }
};

}  // namespace aktis::test
