// Reads the config's "readout" and "channel_ids".
#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "io/config/sections.hpp"
#include "io/tables/readout_tables.hpp"
#include "io/text/strings.hpp"

namespace aktis::config {
namespace {

constexpr Range charge_range{-limits::charge, limits::charge};
constexpr Range density_range{0, 1e100};

Range range_of(Variable variable) {
  return variable == Variable::time ? ranges::time : charge_range;
}

void add_point(Distribution& result, double point, double density, const std::string& where) {
  if (!result.points.empty() && point <= result.points.back()) {
    fail_at(where, "the points must rise, but {} follows {}", format_number(point),
            format_number(result.points.back()));
  }
  result.points.push_back(point);
  result.density.push_back(density);
}

void require_within(double value, Range range, const std::string& where) {
  if (value >= range.lower && value <= range.upper) return;
  fail_at(where, "expected a number from {:g} to {:g}, found {}", range.lower, range.upper,
          format_number(value));
}

Distribution table_in_file(const Node& node, Variable variable, Context& context) {
  std::optional<Unit> unit;
  if (node.is_object()) {
    if (variable == Variable::charge)
      node.forbid("unit", "a charge stays in the unit of its table");
    node.allow({"file", "unit"});
    if (const auto key = node.find("unit"))
      unit = read_unit(*key, "unit", {"ps", "ns", "us", "ms", "s"});
  }
  const Node name = node.is_object() ? node.at("file") : node;
  const std::filesystem::path file = context.input(name);
  return read_table_at(name, file, [&] {
    Distribution result;
    for (const DensityPoint& point : read_density(file, variable, unit, context.warnings())) {
      const std::string where = text::at_line(file.string(), point.line);
      require_within(point.at, range_of(variable), where);
      require_within(point.density, density_range, where);
      add_point(result, point.at, point.density, where);
    }
    return result;
  });
}

Distribution table_in_config(const Node& node, Range range) {
  const std::vector<Node> points = node.at("points").list();
  const std::vector<Node> density = node.at("density").list();
  if (points.size() != density.size()) {
    node.fail(R"("points" has {} numbers, but "density" has {})", points.size(), density.size());
  }
  Distribution result;
  for (std::size_t i = 0; i < points.size(); ++i) {
    add_point(result, points[i].number(range), density[i].number(density_range), points[i].where());
  }
  return result;
}

/// Checks that a table has an area, and works out its mean and width.
Distribution with_moments(Distribution result, const Node& node) {
  double area = 0, first = 0, second = 0;
  for (std::size_t i = 1; i < result.points.size(); ++i) {
    const double a = result.points[i - 1] - result.points[0];
    const double b = result.points[i] - result.points[0];
    const double p = result.density[i - 1] * (b - a), q = result.density[i] * (b - a);
    area += (p + q) / 2;
    first += (p * (2 * a + b) + q * (a + 2 * b)) / 6;
    second += ((p + q) * (a + b) * (a + b) + 2 * p * a * a + 2 * q * b * b) / 12;
  }
  if (area <= 0) node.fail("a distribution needs two points, and a density above 0 at one");
  result.mean = result.points[0] + first / area;
  result.stddev = std::sqrt(std::max(0.0, second / area - (first / area) * (first / area)));
  return result;
}

Distribution read_distribution(const Node& node, Variable variable, Context& context) {
  const Range range = range_of(variable);
  if (node.is_number()) return {node.number(range)};
  if (node.is_string() || (node.is_object() && node.find("file"))) {
    return with_moments(table_in_file(node, variable, context), node);
  }
  if (!node.is_object()) node.expected("a number, a file's name or an object");
  node.allow({"mean", "stddev", "points", "density"});
  if (node.one_of({"mean", "points"}) == "points") {
    node.forbid("stddev", "a table has no \"stddev\"");
    return with_moments(table_in_config(node, range), node);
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
  sensor.transit_time = read_distribution(node.at("transit_time", "0"), Variable::time, context);
  sensor.charge = read_distribution(node.at("charge", "1"), Variable::charge, context);
  if (const auto least = node.find("threshold")) sensor.threshold = least->number(charge_range);
  sensor.dark_rate = node.at("dark_rate", "0").number({0, 1e12});
  return sensor;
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
    readout.dark_start = ends[0].number(ranges::time);
    readout.dark_end = ends[1].number(ranges::time);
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
    if (!is_new) fail_at(where, "channel {} has the id {} already", earlier->second, id);
    result.ids.push_back(id);
  };
  if (node.is_list()) {
    for (const Node& id : node.list()) add(id.count(0, UINT64_MAX), id.where());
    return result;
  }
  if (!node.is_string() && !node.is_object()) node.expected("a list of ids or a file's name");
  std::optional<std::string> order;
  if (node.is_object()) {
    node.allow({"file", "order"});
    if (const auto key = node.find("order")) order = key->name();
  }
  const Node name = node.is_object() ? node.at("file") : node;
  const std::filesystem::path file = context.input(name);
  read_table_at(name, file, [&] {
    for (const ListedId& row : read_ids(file, order)) {
      add(row.id, text::at_line(file.string(), row.line));
    }
  });
  return result;
}

}  // namespace aktis::config
