// Reads other projects' meshes and tables from the folder that AKTIS_SHARED_FILES names, and
// compares them with the facts in its index.json.
#include <cstdlib>
#include <fstream>
#include <map>
#include <nlohmann/json.hpp>
#include <set>
#include <sstream>

#include "geometry/bvh/bounds.hpp"
#include "geometry/mesh/repair.hpp"
#include "geometry/mesh/topology.hpp"
#include "io/meshes/mesh_file.hpp"
#include "io/tables/curves/curve_file.hpp"
#include "io/tables/table.hpp"
#include "io/text/read_file.hpp"
#include "io/text/strings.hpp"
#include "tests/support/input_files.hpp"

namespace aktis::test {
namespace {

using Json = nlohmann::json;

class Corpus : public ::testing::Test {
 protected:
  void SetUp() override {
    const char* const variable = std::getenv("AKTIS_SHARED_FILES");
    if (variable == nullptr || *variable == '\0') GTEST_SKIP() << "AKTIS_SHARED_FILES is not set";
    folder_ = variable;
  }

  void for_each(const char* subfolder, void (*check)(const std::filesystem::path&, const Json&)) {
    int count = 0;
    for (const Json& facts : Json::parse(read_text(folder_ / "index.json", limits::table_bytes))) {
      const std::string file = facts.value("file", "");
      if (!text::starts_with(file, subfolder)) continue;
      SCOPED_TRACE(file);
      EXPECT_EQ(refusal([&] { check(folder_ / file, facts); }), "(accepted)");
      ++count;
    }
    EXPECT_GT(count, 0);
  }

 private:
  std::filesystem::path folder_;
};

/// The volume as index.json has it: of tetrahedra from the origin, which matters for an open mesh.
double volume_from_origin(const Mesh& mesh) {
  double sum = 0;
  for (const TriangleIndices& t : mesh.triangles)
    sum += dot(mesh.vertices[t[0]], cross(mesh.vertices[t[1]], mesh.vertices[t[2]]));
  return sum / 6;
}

void expect_close(double value, double expected, double relative) {
  EXPECT_NEAR(value, expected, relative * std::abs(expected));
}

void check_raw_mesh(const std::filesystem::path& file, const Json& facts) {
  Mesh mesh = read_raw_mesh(file);
  EXPECT_EQ(mesh.triangles.size(), facts["triangles"].get<std::size_t>());
  const Bounds bounds = bounds_of(mesh.vertices);
  for (int axis = 0; axis < 3; ++axis) {
    EXPECT_EQ(bounds.lower[axis], facts["bbox_min"][axis].get<double>());
    EXPECT_EQ(bounds.upper[axis], facts["bbox_max"][axis].get<double>());
  }
  expect_close(area(mesh), facts["area"], 1e-9);
  expect_close(volume_from_origin(mesh), facts["signed_volume"], 1e-9);
  weld_equal_vertices(mesh);
  const Topology edges = topology(mesh);
  EXPECT_EQ(edges.open_edges, facts["open_edges"].get<std::size_t>());
  EXPECT_EQ(edges.inconsistent_edges, facts["inconsistent_edges"].get<std::size_t>());
  EXPECT_EQ(edges.nonmanifold_edges, facts["nonmanifold_edges"].get<std::size_t>());
  EXPECT_EQ(drop_degenerate_triangles(mesh), facts["degenerate_triangles"].get<std::size_t>());
}

/// Every mesh must be accepted as a sheet. As a solid, only one with open edges may be refused, and
/// for its holes.
void check_repaired_mesh(const std::filesystem::path& file, const Json& facts) {
  Warnings warnings;
  const Mesh sheet = read_mesh(file, 1, MeshUse::sheet, warnings);
  expect_close(area(sheet), facts["area"], 1e-6);
  if (facts["open_edges"].get<int>() > 0 && topology(sheet).open_edges > 0) {
    EXPECT_THAT(refusal([&] { read_mesh(file, 1, MeshUse::solid, warnings); }),
                HasSubstr("the mesh is open"));
    return;
  }
  const Mesh solid = read_mesh(file, 1, MeshUse::solid, warnings);
  EXPECT_TRUE(topology(solid).closed);
  // Before its cracks are closed, a mesh's volume depends a little on the apex.
  expect_close(signed_volume(solid), facts["signed_volume"],
               facts["open_edges"].get<int>() > 0 ? 1e-5 : 1e-9);
}

/// The keys that a user would write, given the units in the index.
CurveFormat format_of(const Json& facts) {
  const std::string axis = facts["column_units"][0];
  const std::string unit = facts["column_units"][1];
  CurveFormat format;
  format.axis = axis == "um" ? units::um : axis == "eV" ? units::ev : units::nm;
  for (const std::string_view name : value_unit_names) {
    if (unit.substr(0, unit.find(" (")) == name) format.unit = parse_unit(name);
  }
  return format;
}

Quantity quantity_of(const Json& facts) {
  const std::optional<Unit> unit = format_of(facts).unit;
  if (unit) return unit == units::percent ? Quantity::probability : Quantity::length;
  return facts["column_units"][1].get<std::string>()[0] == 'n' ? Quantity::index
                                                               : Quantity::spectrum;
}

/// By block and x.
using Points = std::map<std::pair<std::size_t, double>, std::vector<double>>;

/// A second, naive reader: any line that begins with two numbers is data, and text starts a block.
Points scan(const std::filesystem::path& file) {
  Points points;
  std::size_t block = 0;
  std::ifstream in(file);
  for (std::string line; std::getline(in, line);) {
    std::istringstream words(text::replaced(line, ",", " "));
    double x = 0;
    double y = 0;
    if (words >> x >> y) {
      points[{block, x}].push_back(y);
    } else if (!points.empty() && std::isalpha(line[0]) != 0) {
      ++block;
    }
  }
  return points;
}

void expect_facts(const Points& points, const Json& facts) {
  std::vector<double> xs;
  std::vector<double> ys;
  std::set<std::array<double, 2>> rows;
  for (const auto& [key, values] : points) {
    xs.push_back(key.second);
    ys.insert(ys.end(), values.begin(), values.end());
    for (const double y : values) rows.insert({key.second, y});
  }
  const auto range = [](const std::vector<double>& values) {
    return Json{*std::min_element(values.begin(), values.end()),
                *std::max_element(values.begin(), values.end())};
  };
  ASSERT_EQ(ys.size(), facts["rows"].get<std::size_t>());
  EXPECT_EQ(range(xs), facts["x_range"]);
  EXPECT_EQ(range(ys), facts["y_range"]);
  for (const Json& spot : facts["spot_values"])
    EXPECT_EQ(rows.count({spot[0], spot[1]}), 1U) << spot;
}

/// The mean of the distinct values at one x, each in Aktis's unit and clipped.
double expected_value(std::vector<double> values, std::optional<Unit> unit) {
  const double scale = unit == units::percent      ? 0.01
                       : unit == parse_unit("1/m") ? 1e-3
                       : unit == units::nm         ? 1e-6
                                                   : 1;
  values.erase(std::unique(values.begin(), values.end()), values.end());
  double sum = 0;
  for (const double y : values)
    sum += std::clamp(y * scale, 0.0, unit == units::percent ? 1 : HUGE_VAL);
  return sum / static_cast<double>(values.size());
}

/// The naive reader must agree with index.json, and read_curve with each of that reader's points.
void check_table(const std::filesystem::path& file, const Json& facts) {
  const Points points = scan(file);
  ASSERT_NO_FATAL_FAILURE(expect_facts(points, facts));
  CurveFormat format = format_of(facts);
  Warnings warnings;
  const auto read = [&] {
    return read_curve(open_table(file), format, quantity_of(facts), warnings);
  };
  const std::size_t blocks = points.rbegin()->first.first + 1;
  EXPECT_THAT(refusal(read), HasSubstr(blocks > 1 ? "set \"block\"" : "(accepted)"));
  auto point = points.begin();
  for (std::size_t block = 0; block < blocks; ++block) {
    format.block = block;
    const Curve curve = read();
    for (std::size_t i = 0; i < curve.x.size(); ++i, ++point) {
      ASSERT_TRUE(point != points.end());
      EXPECT_EQ(curve.x[i], (format.axis == units::um ? 1000 : 1) * point->first.second);
      expect_close(curve.y[i], expected_value(point->second, format.unit), 1e-12);
    }
  }
  EXPECT_TRUE(point == points.end());
}

TEST_F(Corpus, MeshesHaveTheirFacts) { for_each("mesh/", check_raw_mesh); }
TEST_F(Corpus, MeshesAreRepairedOrRefusedForTheirHoles) { for_each("mesh/", check_repaired_mesh); }
TEST_F(Corpus, TablesHaveTheirFacts) { for_each("tables/", check_table); }

}  // namespace
}  // namespace aktis::test
