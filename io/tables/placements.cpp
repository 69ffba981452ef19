#include "io/tables/placements.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "core/base/format.hpp"
#include "geometry/detector.hpp"
#include "io/tables/placement_columns.hpp"
#include "io/text/strings.hpp"

namespace aktis {
namespace {

using text::at_line;

constexpr double quiet_error = 2e-3;  // the orthonormality error from rounding to three decimals
constexpr double most_error = 2e-2;   // and from rounding to two

using PlacementRow = std::array<double, 12>;

PlacementRow read_fields(const Row& row, const PlacementColumns& layout, const Table& table) {
  if (row.width() > layout.width) {
    table.fail(
        row, fmt::format("the row has {}, but the table has {}", counted(row.cells.size(), "cell"),
                         counted(layout.width, "column")));
  }
  PlacementRow values{0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1};
  for (std::size_t field = 0; field < layout.fields; ++field) {
    const Cell& cell = row.cell(layout.columns[field]);
    if (!cell.is_number() || cell.percent) {
      const std::string found =
          cell.is_missing() ? "missing" : quote(cell.text) + ", not a finite number";
      table.fail(row, fmt::format("{} is {}", placement_fields[field], found));
    }
    values[field] = cell.value;
  }
  return values;
}

void convert_position(PlacementRow& values, const std::array<Unit, 3>& units,
                      const std::string& name, std::size_t line) {
  for (std::size_t field = 0; field < values.size(); ++field) {
    if (field < 3) values[field] = units[field].convert(values[field]);
    if (std::abs(values[field]) <= limits::coordinate) continue;
    throw InputError(at_line(name, line), fmt::format("{} is beyond the limit of {:g}",
                                                      placement_fields[field], limits::coordinate));
  }
}

void warn_of_repeats(const std::vector<PlacementRow>& rows, const std::vector<std::size_t>& lines,
                     const std::string& name, Warnings& warnings) {
  std::vector<std::size_t> order(rows.size());
  std::iota(order.begin(), order.end(), std::size_t{0});
  std::stable_sort(order.begin(), order.end(),
                   [&rows](std::size_t a, std::size_t b) { return rows[a] < rows[b]; });
  const auto repeat =
      std::adjacent_find(order.begin(), order.end(),
                         [&rows](std::size_t a, std::size_t b) { return rows[a] == rows[b]; });
  if (repeat == order.end()) return;
  warnings.push_back({"placement-repeated", at_line(name, lines[repeat[1]]),
                      fmt::format("this placement repeats line {}, so two copies lie in one place",
                                  lines[repeat[0]])});
}

std::vector<Transform> placements_in(Table table, const PlacementFormat& format,
                                     Warnings& warnings) {
  const std::string& name = table.name();
  Preamble preamble(table, is_placement_header);
  Row first;
  const Row* const data = preamble.read_until_data(first) ? &first : nullptr;
  Header header = preamble.header(data, false);
  const PlacementColumns layout = find_placement_columns(preamble, header, data, format, warnings);
  std::vector<PlacementRow> rows;
  std::vector<std::size_t> lines;
  preamble.read_data(first, header, [&](const Row& row) {
    if (rows.size() == limits::placed_solids) {
      throw InputError(name, "it has more than the limit of " + counted(rows.size(), "placement"));
    }
    rows.push_back(read_fields(row, layout, table));
    lines.push_back(row.line);
  });
  const std::array<Unit, 3> units = position_units(header, layout, format, warnings);
  std::vector<Transform> placements;
  placements.reserve(rows.size());
  for (PlacementRow& v : rows) {
    convert_position(v, units, name, lines[placements.size()]);
    placements.push_back(
        {{{v[3], v[4], v[5]}, {v[6], v[7], v[8]}, {v[9], v[10], v[11]}}, {v[0], v[1], v[2]}});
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
      const std::string fault =
          std::isinf(error) ? "they mirror or flatten the item"
                            : fmt::format("their rows are off from orthonormal by {:g}", error);
      throw InputError(place(i), "r00 to r22 are not a rotation: " + fault);
    }
    if (error > worst) std::tie(worst, worst_row) = std::pair(error, i);
    placements[i].rotation = orthonormalized(placements[i].rotation);
  }
  if (worst > quiet_error) {
    warnings.push_back(
        {"rotation-orthonormalized", place(worst_row),
         fmt::format("r00 to r22 are off from orthonormal by {:g}; took the nearest rotation",
                     worst)});
  }
}

std::vector<Transform> parse_placements(std::string text, const std::string& name,
                                        Warnings& warnings, const PlacementFormat& format) {
  return placements_in(Table(stream_of(std::move(text), name)), format, warnings);
}

std::vector<Transform> read_placements(const std::filesystem::path& file, Warnings& warnings,
                                       const PlacementFormat& format) {
  return within_memory(file.string(),
                       [&] { return placements_in(Table(open_table(file)), format, warnings); });
}

}  // namespace aktis
