#include "io/config/readout.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <unordered_map>

#include "core/description.hpp"
#include "io/files/read_file.hpp"
#include "io/files/table.hpp"
#include "io/files/text.hpp"

namespace aktis::config {
namespace {

constexpr Range time_range{-limits::time, limits::time};
constexpr Range charge_range{-limits::charge, limits::charge};
constexpr Range density_range{0, 1e100};

/// Calls take(table, row, place) for each row but comments. `is_header` may claim the first rows.
template <class IsHeader, class Take>
void read_rows(const Node& name, Context& context, const IsHeader& is_header, const Take& take) {
  const std::string file = context.input(name).string();
  on_behalf_of(name, [&] {
    const std::string content = read_text(file, limits::table_bytes);
    const Table table(content, file, {}, "write its numbers with a decimal point");
    bool in_header = true;
    for (const Row& row : table.rows()) {
      if (row.comment) continue;
      in_header = in_header && is_header(table, row);
      if (!in_header) take(table, row, text::at_line(file, row.line));
    }
  });
}

void add_point(Spread& spread, double point, double density, const std::string& where) {
  if (!spread.points.empty() && point <= spread.points.back()) {
    throw InputError(where, "the points must rise, but " + format_number(point) + " follows " +
                                format_number(spread.points.back()));
  }
  spread.points.push_back(point);
  spread.density.push_back(density);
}

double number_in(const Cell& cell, Range range, const std::string& where) {
  if (cell.is_number() && cell.value >= range.lower && cell.value <= range.upper) return cell.value;
  throw InputError(where, "expected a number from " + format_number(range.lower) + " to " +
                              format_number(range.upper) + ", found " + text::excerpt(cell.text));
}

Spread table_in_file(const Node& name, Range range, Context& context) {
  Spread spread;
  read_rows(
      name, context, [](const Table& table, const Row& row) { return table.numbers(row) == 0; },
      [&](const Table& table, const Row& row, const std::string& where) {
        if (table.numbers(row) > 2) {
          throw InputError(where, "expected two columns, a point and its density, but found more");
        }
        add_point(spread, number_in(table.cell(row, 0), range, where),
                  number_in(table.cell(row, 1), density_range, where), where);
      });
  return spread;
}

Spread table_in_place(const Node& node, Range range) {
  const std::vector<Node> points = node.at("points").list();
  const std::vector<Node> density = node.at("density").list();
  if (points.size() != density.size()) {
    node.fail("\"points\" has " + std::to_string(points.size()) + " numbers, but \"density\" has " +
              std::to_string(density.size()));
  }
  Spread spread;
  for (std::size_t i = 0; i < points.size(); ++i) {
    add_point(spread, points[i].number(range), density[i].number(density_range), points[i].where());
  }
  return spread;
}

/// Checks that a table has an area, and works out its mean and width.
Spread with_moments(Spread spread, const Node& node) {
  double area = 0, first = 0, second = 0;
  for (std::size_t i = 1; i < spread.points.size(); ++i) {
    const double a = spread.points[i - 1] - spread.points[0];
    const double b = spread.points[i] - spread.points[0];
    const double p = spread.density[i - 1] * (b - a), q = spread.density[i] * (b - a);
    area += (p + q) / 2;
    first += (p * (2 * a + b) + q * (a + 2 * b)) / 6;
    second += ((p + q) * (a + b) * (a + b) + 2 * p * a * a + 2 * q * b * b) / 12;
  }
  if (area <= 0) node.fail("a distribution needs two points, and a density above 0 at one");
  spread.mean = spread.points[0] + first / area;
  spread.stddev = std::sqrt(std::max(0.0, second / area - (first / area) * (first / area)));
  return spread;
}

Spread read_spread(const Node& node, Range range, Context& context) {
  if (node.is_number()) return {node.number(range)};
  if (node.is_string()) return with_moments(table_in_file(node, range, context), node);
  if (!node.is_object()) node.expected("a number, a file's name or an object");
  node.allow({"mean", "stddev", "points", "density"});
  if (node.one_of({"mean", "points"}) == "points") {
    node.forbid("stddev", "a table has no \"stddev\"");
    return with_moments(table_in_place(node, range), node);
  }
  node.forbid("density", R"("density" goes with "points", in place of "mean")");
  return {node.at("mean").number(range), node.at("stddev").number({0, range.upper})};
}

Sensor read_sensor(const std::string& solid, const Node& node, Context& context) {
  node.allow({"efficiency", "transit_time", "charge", "threshold", "dark_rate"});
  Sensor sensor;
  sensor.solid = solid;
  sensor.where = node.where();
  sensor.efficiency = node.at("efficiency", "1").number({0, 1});
  sensor.transit_time = read_spread(node.at("transit_time", "0"), time_range, context);
  sensor.charge = read_spread(node.at("charge", "1"), charge_range, context);
  if (const auto threshold = node.find("threshold"))
    sensor.threshold = threshold->number(charge_range);
  sensor.dark_rate = node.at("dark_rate", "0").number({0, 1e12});
  return sensor;
}

std::uint64_t id_in(const Cell& cell, const std::string& where) {
  const std::string_view digits = text::trimmed(cell.text);
  const char* const end = digits.data() + digits.size();
  std::uint64_t id = 0;
  const auto [stop, error] = std::from_chars(digits.data(), digits.data() + digits.size(), id);
  // Spreadsheets write 7 as 7.0.
  const std::string_view rest(stop, static_cast<std::size_t>(end - stop));
  if (error == std::errc{} && (rest.empty() || rest == ".0")) return id;
  throw InputError(where, "expected an id in plain digits, found " + text::excerpt(cell.text));
}

}  // namespace

Readout read_readout(const Node& node, Context& context) {
  node.allow({"sensors", "dark_window"});
  Readout readout;
  const Node sensors = node.at("sensors", "{}");
  readout.where = sensors.where();
  const auto window = node.find("dark_window");
  if (window) {
    const std::vector<Node> ends = window->list(2, "[start, end]");
    readout.dark_start = ends[0].number(time_range);
    readout.dark_end = ends[1].number(time_range);
    if (readout.dark_end <= readout.dark_start) window->fail("it must end after it starts");
  }
  for (const auto& [solid, sensor] : sensors.named_members()) {
    readout.sensors.push_back(read_sensor(solid, sensor, context));
    if (readout.sensors.back().dark_rate > 0 && !window) {
      sensor.at("dark_rate").fail(R"(dark counts need a window, as in "dark_window": [0, 1000])");
    }
  }
  return readout;
}

ChannelIds read_channel_ids(const Node& node, Context& context) {
  ChannelIds result{node.where(), {}};
  std::unordered_map<std::uint64_t, std::size_t> channels;
  const auto add = [&](std::uint64_t id, const std::string& where) {
    const auto [earlier, is_new] = channels.try_emplace(id, result.ids.size());
    if (!is_new) {
      throw InputError(where, "channel " + std::to_string(earlier->second) + " has the id " +
                                  std::to_string(id) + " already");
    }
    result.ids.push_back(id);
  };
  if (node.is_list()) {
    for (const Node& id : node.list()) add(id.count(0, UINT64_MAX), id.where());
    return result;
  }
  if (!node.is_string()) node.expected("a list of ids or a file's name");
  std::optional<std::size_t> column;
  const auto is_header = [&](const Table& table, const Row& row) {
    const std::vector<std::string> labels = table.labels(row);
    for (std::size_t i = 0; i < labels.size(); ++i) {
      if (text::is_word(labels[i], "id")) column = i;
    }
    return table.numbers(row) == 0;
  };
  read_rows(node, context, is_header,
            [&](const Table& table, const Row& row, const std::string& where) {
              if (!column && !table.cell(row, 1).is_missing()) {
                throw InputError(where,
                                 "a table of several columns needs a header that names one \"id\"");
              }
              add(id_in(table.cell(row, column.value_or(0)), where), where);
            });
  return result;
}

}  // namespace aktis::config
