#include "io/files/placements.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "geometry/detector.hpp"
#include "io/files/read_file.hpp"
#include "io/files/table.hpp"
#include "io/files/text.hpp"

namespace aktis {
namespace {

using text::at_line;
using text::counted;
using text::excerpt;
using text::show;

constexpr std::array<std::string_view, 12> field_names{"x",   "y",   "z",   "r00", "r01", "r02",
                                                       "r10", "r11", "r12", "r20", "r21", "r22"};
constexpr std::size_t absent = ~std::size_t{0};
constexpr double quiet_error = 2e-3;  // of a rotation written to three decimals
constexpr double most_error = 2e-2;   // to two

using Fields = std::array<double, 12>;

struct Layout {
  std::array<std::size_t, 12> columns{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};  ///< by field
  std::array<double, 3> unit_mm{1, 1, 1};
  std::size_t fields = 3;  ///< or 12
  std::size_t width = 3;   ///< cells in a row
  const Row* header = nullptr;
  const Row* units = nullptr;
};

bool is_header(const Table& table, const Row& row) {
  std::array<bool, 3> found{};
  for (const std::string& label : table.labels(row)) {
    const std::string name = split_label(label).name;
    for (std::size_t i = 0; i < 3; ++i) found[i] = found[i] || name == field_names[i];
  }
  return found[0] && found[1] && found[2];
}

double unit_in_mm(const std::string& unit, const std::string& where) {
  constexpr std::array<std::pair<std::string_view, double>, 6> units{
      {{"", 1}, {"um", 1e-3}, {"mm", 1}, {"cm", 10}, {"m", 1000}, {"inch", 25.4}}};
  for (const auto& [name, mm] : units) {
    if (unit == name) return mm;
  }
  throw InputError(where, "positions cannot be in " + unit + "; use um, mm, cm, m or inch");
}

Layout read_header(const Table& table, const Row& row, const std::string& name,
                   Warnings& warnings) {
  const std::string where = at_line(name, row.line);
  const std::vector<std::string> labels = table.labels(row);
  Layout layout;
  layout.columns.fill(absent);
  layout.width = labels.size();
  layout.header = &row;
  std::string ignored;
  for (std::size_t column = 0; column < labels.size(); ++column) {
    const Label label = split_label(labels[column]);
    const std::size_t field =
        std::find(field_names.begin(), field_names.end(), label.name) - field_names.begin();
    if (field == field_names.size()) {
      if (!labels[column].empty())
        ignored += (ignored.empty() ? "" : ", ") + excerpt(labels[column]);
      continue;
    }
    if (layout.columns[field] != absent)
      throw InputError(where, "the header has " + label.name + " twice");
    layout.columns[field] = column;
    if (field < 3) layout.unit_mm[field] = unit_in_mm(label.unit, where);
    if (field >= 3) layout.fields = 12;
  }
  for (std::size_t field = 3; field < layout.fields; ++field) {
    if (layout.columns[field] != absent) continue;
    throw InputError(where, "the header lacks " + std::string(field_names[field]) +
                                "; a rotation needs all of r00 to r22");
  }
  if (!ignored.empty())
    warnings.push_back(where + ": only x, y, z and r00 to r22 count; ignored " + ignored);
  return layout;
}

/// Takes the row below the header for a row of units, if x, y and z each have one there.
void read_units(const Table& table, Layout& layout, const std::string& name) {
  if (layout.header == &table.rows().back()) return;
  const Row& row = layout.header[1];
  std::array<std::string, 3> units;
  for (std::size_t i = 0; i < 3; ++i) {
    const Label label = split_label(table.cell(row, layout.columns[i]).text);
    if (!label.name.empty() || label.unit.empty()) return;
    units[i] = label.unit;
  }
  for (std::size_t i = 0; i < 3; ++i)
    layout.unit_mm[i] = unit_in_mm(units[i], at_line(name, row.line));
  layout.units = &row;
}

/// From the last header before the data, which may be a comment. Without any text there, the
/// number of columns tells.
Layout find_layout(const Table& table, const std::string& name, Warnings& warnings) {
  const Row* header = nullptr;
  const Row* title = nullptr;
  const Row* data = nullptr;
  for (const Row& row : table.rows()) {
    const std::size_t numbers = table.numbers(row);
    if (!row.comment && numbers >= 3 && (header != nullptr || 2 * numbers > row.size)) {
      data = &row;
      break;
    }
    if (is_header(table, row) && (header == nullptr || header->comment || !row.comment))
      header = &row;
    if (!row.comment) title = &row;
  }
  if (header != nullptr) {
    Layout layout = read_header(table, *header, name, warnings);
    read_units(table, layout, name);
    return layout;
  }
  if (title == nullptr && data == nullptr) throw InputError(name, "the table is empty");
  if (title != nullptr || (data->size != 3 && data->size != 12)) {
    const Row& row = title != nullptr ? *title : *data;
    throw InputError(at_line(name, row.line),
                     "found " + excerpt(row.text) +
                         " in place of the header x,y,z, which r00,...,r22 may follow");
  }
  Layout layout;
  layout.fields = layout.width = data->size;
  return layout;
}

Fields read_fields(const Table& table, const Row& row, const Layout& layout,
                   const std::string& name) {
  const auto refuse = [&](const std::string& cause) {
    throw InputError(at_line(name, row.line), cause);
  };
  for (std::size_t i = layout.width; i < row.size; ++i) {
    if (!table.cell(row, i).text.empty())
      refuse("the row has " + counted(row.size, "cell") + ", but the table has " +
             counted(layout.width, "column"));
  }
  Fields values{0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1};
  for (std::size_t field = 0; field < layout.fields; ++field) {
    const Cell& cell = table.cell(row, layout.columns[field]);
    if (!cell.is_number() || cell.percent) {
      refuse(std::string(field_names[field]) +
             (cell.is_missing() ? " is missing"
                                : " is " + excerpt(cell.text) + ", not a finite number"));
    }
    values[field] = field < 3 ? cell.value * layout.unit_mm[field] : cell.value;
    if (std::abs(values[field]) > limits::coordinate)
      refuse(std::string(field_names[field]) + " is beyond the limit of " +
             show(limits::coordinate));
  }
  return values;
}

Rotation<double> rotation_of(const Fields& v) {
  return {{v[3], v[4], v[5]}, {v[6], v[7], v[8]}, {v[9], v[10], v[11]}};
}

void warn_of_repeats(const std::vector<Fields>& rows, const std::vector<std::size_t>& lines,
                     const std::string& name, Warnings& warnings) {
  std::vector<std::size_t> order(rows.size());
  std::iota(order.begin(), order.end(), std::size_t{0});
  std::stable_sort(order.begin(), order.end(),
                   [&rows](std::size_t a, std::size_t b) { return rows[a] < rows[b]; });
  const auto repeat =
      std::adjacent_find(order.begin(), order.end(),
                         [&rows](std::size_t a, std::size_t b) { return rows[a] == rows[b]; });
  if (repeat == order.end()) return;
  warnings.push_back(at_line(name, lines[repeat[1]]) + ": this placement repeats line " +
                     std::to_string(lines[repeat[0]]) + ", so two copies lie in one place");
}

}  // namespace

void mend_rotations(std::vector<Transform>& placements,
                    const std::function<std::string(std::size_t)>& place, Warnings& warnings) {
  double worst = 0;
  std::size_t worst_row = 0;
  for (std::size_t i = 0; i < placements.size(); ++i) {
    const double error = orthonormality_error(placements[i].rotation);
    if (!(error <= most_error)) {
      throw InputError(
          place(i),
          "r00 to r22 are not a rotation: " +
              (std::isinf(error) ? "they mirror or flatten the item"
                                 : "their rows are off from orthonormal by " + show(error)));
    }
    if (error > worst) std::tie(worst, worst_row) = std::pair(error, i);
    placements[i].rotation = orthonormalized(placements[i].rotation);
  }
  if (worst > quiet_error) {
    warnings.push_back(place(worst_row) + ": r00 to r22 are off from orthonormal by " +
                       show(worst) + "; took the nearest rotation");
  }
}

std::vector<Transform> parse_placements(std::string_view text, const std::string& name,
                                        Warnings& warnings) {
  const Table table(text, name, std::nullopt,
                    "write the numbers with decimal points and without grouping");
  const Layout layout = find_layout(table, name, warnings);
  std::vector<Fields> rows;
  std::vector<std::size_t> lines;
  for (const Row& row : table.rows()) {
    const bool heading = layout.header != nullptr &&
                         (row.line < layout.header->line || row.text == layout.header->text);
    if (row.comment || heading || &row == layout.units) continue;
    rows.push_back(read_fields(table, row, layout, name));
    lines.push_back(row.line);
  }
  if (rows.empty()) throw InputError(name, "the table has a header but no placements");
  std::vector<Transform> placements;
  placements.reserve(rows.size());
  for (const Fields& v : rows) placements.push_back({rotation_of(v), {v[0], v[1], v[2]}});
  mend_rotations(
      placements, [&](std::size_t i) { return at_line(name, lines[i]); }, warnings);
  warn_of_repeats(rows, lines, name, warnings);
  return placements;
}

std::vector<Transform> read_placements(const std::filesystem::path& file, Warnings& warnings) {
  return parse_placements(read_text(file, limits::table_bytes), file.string(), warnings);
}

}  // namespace aktis
