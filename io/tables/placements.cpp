#include "io/tables/placements.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "core/base/format.hpp"
#include "geometry/detector.hpp"
#include "io/tables/placement_columns.hpp"
#include "io/text/read_file.hpp"
#include "io/text/strings.hpp"

namespace aktis {
namespace {

using text::at_line;
using text::excerpt;

constexpr double quiet_error = 2e-3;  // of a rotation written to three decimals
constexpr double most_error = 2e-2;   // to two

using Fields = std::array<double, 12>;

Fields read_fields(const Row& row, const PlacementColumns& layout, const std::string& name) {
  const auto refuse = [&](const std::string& cause) {
    throw InputError(at_line(name, row.line), cause);
  };
  if (row.width() > layout.width) {
    refuse("the row has " + counted(row.cells.size(), "cell") + ", but the table has " +
           counted(layout.width, "column"));
  }
  Fields values{0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1};
  for (std::size_t field = 0; field < layout.fields; ++field) {
    const Cell& cell = row.cell(layout.columns[field]);
    if (!cell.is_number() || cell.percent) {
      refuse(std::string(placement_fields[field]) +
             (cell.is_missing() ? " is missing"
                                : " is " + excerpt(cell.text) + ", not a finite number"));
    }
    values[field] = cell.value;
  }
  return values;
}

void convert_position(Fields& values, const std::array<Unit, 3>& units, const std::string& name,
                      std::size_t line) {
  for (std::size_t field = 0; field < values.size(); ++field) {
    if (field < 3) values[field] = units[field].convert(values[field]);
    if (std::abs(values[field]) <= limits::coordinate) continue;
    throw InputError(at_line(name, line), std::string(placement_fields[field]) +
                                              " is beyond the limit of " +
                                              format_number(limits::coordinate, 6));
  }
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

std::vector<Transform> read_rows(LineReader& text, const PlacementFormat& format,
                                 Warnings& warnings) {
  const std::string& name = text.name();
  Table table(text, std::nullopt, "write the numbers with decimal points and without grouping");
  Preamble heading(table, names_placements);
  Row row;
  const bool has_data = heading.read_until_data(row);
  Header header = heading.header(has_data ? &row : nullptr, false);
  const PlacementColumns layout =
      find_placement_columns(heading, header, has_data ? &row : nullptr, format, warnings);
  std::vector<Fields> rows;
  std::vector<std::size_t> lines;
  do {
    if (row.comment) header.add_late_note(row.content, at_line(name, row.line));
    if (row.comment || heading.repeats(row, header)) continue;
    if (rows.size() == limits::placed_solids) {
      throw InputError(name, "it has more than the limit of " + counted(rows.size(), "placement"));
    }
    header.check_row(row);
    if (!row.remark.empty()) header.add_late_note(row.remark, at_line(name, row.line));
    rows.push_back(read_fields(row, layout, name));
    lines.push_back(row.line);
  } while (table.next(row));
  const std::array<Unit, 3> units = position_units(header, layout, format, warnings);
  std::vector<Transform> placements;
  placements.reserve(rows.size());
  for (Fields& v : rows) {
    convert_position(v, units, name, lines[placements.size()]);
    placements.push_back({rotation_of(v), {v[0], v[1], v[2]}});
  }
  orthonormalize_placements(
      placements, [&](std::size_t i) { return at_line(name, lines[i]); }, warnings);
  warn_of_repeats(rows, lines, name, warnings);
  return placements;
}

}  // namespace

void orthonormalize_placements(std::vector<Transform>& placements,
                               const std::function<std::string(std::size_t)>& place,
                               Warnings& warnings) {
  double worst = 0;
  std::size_t worst_row = 0;
  for (std::size_t i = 0; i < placements.size(); ++i) {
    const double error = orthonormality_error(placements[i].rotation);
    if (!(error <= most_error)) {
      throw InputError(place(i),
                       "r00 to r22 are not a rotation: " +
                           (std::isinf(error) ? "they mirror or flatten the item"
                                              : "their rows are off from orthonormal by " +
                                                    format_number(error, 6)));
    }
    if (error > worst) std::tie(worst, worst_row) = std::pair(error, i);
    placements[i].rotation = orthonormalized(placements[i].rotation);
  }
  if (worst > quiet_error) {
    warnings.push_back(place(worst_row) + ": r00 to r22 are off from orthonormal by " +
                       format_number(worst, 6) + "; took the nearest rotation");
  }
}

std::vector<Transform> parse_placements(std::string_view text, const std::string& name,
                                        Warnings& warnings, const PlacementFormat& format) {
  LineReader lines(text, name);
  return read_rows(lines, format, warnings);
}

std::vector<Transform> read_placements(const std::filesystem::path& file, Warnings& warnings,
                                       const PlacementFormat& format) {
  return within_memory(file.string(), [&] {
    LineReader lines(std::make_unique<ByteStream>(file, limits::table_bytes));
    return read_rows(lines, format, warnings);
  });
}

}  // namespace aktis
