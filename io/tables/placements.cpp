#include "io/tables/placements.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "geometry/detector.hpp"
#include "io/tables/header/preamble.hpp"
#include "io/text/fail_at.hpp"

namespace aktis {
namespace {

using text::at_line;

constexpr double quiet_error = 2e-3;  // the orthonormality error from rounding to three decimals
constexpr double most_error = 2e-2;   // and from rounding to two

constexpr std::array<std::string_view, 12> placement_fields{
    "x", "y", "z", "r00", "r01", "r02", "r10", "r11", "r12", "r20", "r21", "r22"};

struct PlacementColumns {
  std::array<std::size_t, 12> columns{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};  ///< by field
  std::size_t fields = 3;  ///< 12 with a rotation
  std::size_t width = 3;   ///< cells in a row
};

constexpr std::size_t absent = ~std::size_t{0};

std::size_t field_named(std::string_view name) {
  const auto* found = std::find(placement_fields.begin(), placement_fields.end(), name);
  return found == placement_fields.end() ? absent : found - placement_fields.begin();
}

/// The axis that a label names, such as 0 for "pos_x" and "X coordinate"; or `absent`.
std::size_t axis_of(const Label& label) {
  std::string name = text::replaced(label.name, "_", "");
  for (const char* word : {"positions", "position", "pos", "coordinates", "coordinate", "coord",
                           "centre", "center", "location", "loc", "pmt", "sipm", "sensor"}) {
    name = text::replaced(name, word, "");
  }
  const std::size_t field = field_named(name);
  return field < 3 ? field : absent;
}

/// Whether a comment lists coordinates other than x, y and z in that order.
bool names_other_columns(const std::string& comment) {
  if (comment.find('=') != std::string::npos || parse_label(comment).has_word("is along"))
    return false;
  std::string axes;
  std::size_t others = 0;
  const Tokens words(comment);
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::string& word = words[i].lower;
    if (words[i].bracket && !text::contains(word, "(") && names_other_columns(word)) return true;
    if (words[i].is("x y z") && !text::contains(axes, word)) axes += word;
    const bool is_coordinate = words[i].is(
        "r rho phi theta radius angle azimuth zenith height lat lon latitude "
        "longitude u v w id index channel row col ring");
    if (is_coordinate && !words[i + 1].is_number()) ++others;
    if (words[i].is("cylindrical spherical polar") &&
        text::starts_with(words[i + 1].lower, "coord"))
      return true;
  }
  if (axes.size() == 3) return axes != "xyz";
  return others > 0 && others + axes.size() >= 3;
}

/// The layout of a table without a header, which the number of cells in the `first` row decides.
PlacementColumns without_header(const Preamble& preamble, const std::string& name,
                                const Row* first) {
  const auto refuse = [&name](std::size_t line, std::string_view found) {
    fail_at(at_line(name, line),
            "found {} in place of the header x,y,z, which r00,...,r22 may follow",
            quote(text::replaced(text::trimmed(found), "\t", " ")));
  };
  for (const auto& [content, line] : preamble.lines()) {
    if (!line.comment || names_other_columns(content)) refuse(line.number, content);
  }
  if (first == nullptr) throw InputError(name, "the table is empty");
  PlacementColumns layout;
  layout.fields = layout.width = first->width();
  if (layout.width != 3 && layout.width != 12) refuse(first->line, first->text);
  return layout;
}

bool is_orientation(const Label& label) {
  for (const char* start : {"dir", "rot", "norm", "quat", "euler", "orient", "axis"}) {
    if (text::starts_with(label.name, start)) return true;
  }
  return label.is("n_x n_y n_z") || label.has_word("nx ny nz ux uy uz rx ry rz qw qx qy qz") ||
         label.has_word("yaw pitch roll angle dir direction rot rotation normal tilt");
}

/// Warns of unused columns, and refuses those that seem meant to rotate the copies.
void check_others(const Header& header, const std::vector<std::size_t>& others, bool has_rotation,
                  const std::string& where, Warnings& warnings) {
  std::vector<std::string> all, turning, angles;
  for (const std::size_t column : others) {
    const Label& label = header.label(column);
    all.push_back(quote(label.text));
    if (is_orientation(label)) turning.push_back(all.back());
    if (label.has_word("theta phi psi zenith azimuth alpha beta gamma"))
      angles.push_back(all.back());
  }
  if (turning.empty() && angles.size() > 1) turning = angles;
  if (!turning.empty() && !has_rotation) {
    fail_at(where,
            R"(only r00 to r22 can turn a copy, not {0}; write the matrix, )"
            R"(or give {{"file": ..., "ignore": [{0}]}})",
            fmt::join(turning, ", "));
  }
  if (all.empty()) return;
  warnings.push_back(
      {"table-columns-ignored", where,
       fmt::format("only x, y, z and r00 to r22 count; ignored {}", fmt::join(all, ", "))});
}

bool is_ignored(const Label& label, const PlacementFormat& format) {
  return std::any_of(format.ignore.begin(), format.ignore.end(), [&](const std::string& given) {
    return parse_label(given).name == label.name;
  });
}

PlacementColumns by_names(const Header& header, const PlacementFormat& format, Warnings& warnings) {
  const std::string where = at_line(header.file(), header.line);
  PlacementColumns layout;
  layout.columns.fill(absent);
  layout.width = header.width();
  std::vector<std::size_t> others;
  for (std::size_t column = 0; column < layout.width; ++column) {
    const Label& label = header.label(column);
    if (label.text.empty() || is_ignored(label, format) || label.has_word("unit units")) continue;
    const std::size_t axis = axis_of(label);
    // "pos_x" stands for x only if no column is named "x" itself.
    const bool is_alias = axis != absent && !header.column_named(placement_fields[axis]);
    const std::size_t field = is_alias ? axis : field_named(label.name);
    if (field == absent) {
      others.push_back(column);
      continue;
    }
    if (layout.columns[field] != absent) {
      fail_at(where, "the header has {} twice", placement_fields[field]);
    }
    layout.columns[field] = column;
    if (field >= 3) layout.fields = 12;
  }
  for (std::size_t field = 0; field < layout.fields; ++field) {
    if (layout.columns[field] != absent) continue;
    fail_at(where, "the header lacks {}{}", placement_fields[field],
            field < 3 ? "" : "; a rotation needs all of r00 to r22");
  }
  check_others(header, others, layout.fields == 12, where, warnings);
  header.refuse_stray_row();
  return layout;
}

/// Whether x, y and z are among the labels.
bool is_placement_header(const Labels& labels) {
  std::array<bool, 3> found{};
  for (const Label& label : labels) {
    if (const std::size_t axis = axis_of(label); axis != absent) found[axis] = true;
  }
  return found[0] && found[1] && found[2];
}

std::array<Unit, 3> position_units(const Header& header, const PlacementColumns& layout,
                                   const PlacementFormat& format, Warnings& warnings) {
  const char* const advice =
      R"(name one unit for each of x, y and z, or give {"file": ..., "unit": ...})";
  const ColumnRole role{
      "a position", units::mm, {Dimension::length}, {Topic::position, Topic::length}, advice};
  const std::array columns{layout.columns[0], layout.columns[1], layout.columns[2]};
  const auto stated = [&](std::size_t axis) { return header.axis_unit(columns, axis, role); };
  if (!format.unit_mm) return {stated(0), stated(1), stated(2)};
  const Unit set{Dimension::length, *format.unit_mm};
  const std::size_t last = *std::max_element(columns.begin(), columns.end());
  header.warn_of_override(last, role, set, "unit", warnings);
  return {set, set, set};
}

using PlacementValues = std::array<double, 12>;
/// The values, and the line that they stand on.
using PlacementRow = std::pair<PlacementValues, std::size_t>;

PlacementValues read_placement(const Row& row, const PlacementColumns& layout) {
  if (row.width() > layout.width) {
    fail_at(row.where(), "the row has {}, but the table has {}", counted(row.cells.size(), "cell"),
            counted(layout.width, "column"));
  }
  PlacementValues values{0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1};
  for (std::size_t field = 0; field < layout.fields; ++field) {
    const Cell& cell = row.cell(layout.columns[field]);
    if (cell.is_missing()) fail_at(row.where(), "{} is missing", placement_fields[field]);
    if (!cell.is_number() || cell.percent) {
      fail_at(row.where(), "{} is {}, not a finite number", placement_fields[field],
              quote(cell.text));
    }
    values[field] = cell.value;
  }
  return values;
}

void warn_of_repeats(std::vector<PlacementRow> rows, const std::string& name, Warnings& warnings) {
  std::sort(rows.begin(), rows.end());
  const auto is_same = [](const auto& a, const auto& b) { return a.first == b.first; };
  const auto repeat = std::adjacent_find(rows.begin(), rows.end(), is_same);
  if (repeat == rows.end()) return;
  warnings.push_back({"placement-repeated", at_line(name, repeat[1].second),
                      fmt::format("this placement repeats line {}, so two copies lie in one place",
                                  repeat[0].second)});
}

}  // namespace

std::vector<Transform> read_placements(std::unique_ptr<ByteStream> bytes,
                                       const PlacementFormat& format, Warnings& warnings) {
  Table table(std::move(bytes));
  const std::string& name = table.name();
  Preamble preamble(table, is_placement_header);
  Row first;
  const Row* const data = preamble.read_until_data(first) ? &first : nullptr;
  Header header = preamble.header(data, false);
  const PlacementColumns layout =
      header.line == 0 ? without_header(preamble, name, data) : by_names(header, format, warnings);
  if (data == nullptr) throw InputError(name, "the table has a header but no placements");
  std::vector<PlacementRow> rows;
  preamble.read_data(first, header, [&](const Row& row) {
    if (rows.size() == limits::placed_solids) {
      throw InputError(name, "it has more than the limit of " + counted(rows.size(), "placement"));
    }
    rows.emplace_back(read_placement(row, layout), row.line);
  });
  const std::array<Unit, 3> units = position_units(header, layout, format, warnings);
  std::vector<Transform> placements;
  placements.reserve(rows.size());
  for (auto& [v, line] : rows) {
    for (std::size_t field = 0; field < v.size(); ++field) {
      if (field < 3) v[field] = units[field].convert(v[field]);
      if (std::abs(v[field]) <= limits::coordinate) continue;
      fail_at(at_line(name, line), "{} is beyond the limit of {:g}", placement_fields[field],
              limits::coordinate);
    }
    placements.push_back(
        {{{v[3], v[4], v[5]}, {v[6], v[7], v[8]}, {v[9], v[10], v[11]}}, {v[0], v[1], v[2]}});
  }
  orthonormalize_placements(
      placements, [&](std::size_t i) { return at_line(name, rows[i].second); }, warnings);
  warn_of_repeats(std::move(rows), name, warnings);
  return placements;
}

void orthonormalize_placements(std::vector<Transform>& placements,
                               const std::function<std::string(std::size_t)>& place,
                               Warnings& warnings) {
  double worst = 0;
  std::size_t worst_row = 0;
  for (std::size_t i = 0; i < placements.size(); ++i) {
    const double error = orthonormality_error(placements[i].rotation);
    if (std::isinf(error))
      fail_at(place(i), "r00 to r22 are not a rotation: they mirror or flatten the item");
    if (!(error <= most_error)) {
      fail_at(place(i),
              "r00 to r22 are not a rotation: their rows are off from orthonormal by {:g}", error);
    }
    if (error > worst) std::tie(worst, worst_row) = std::pair(error, i);
    placements[i].rotation = orthonormalized(placements[i].rotation);
  }
  if (worst <= quiet_error) return;
  warnings.push_back(
      {"rotation-orthonormalized", place(worst_row),
       fmt::format("r00 to r22 are off from orthonormal by {:g}; took the nearest rotation",
                   worst)});
}

}  // namespace aktis
