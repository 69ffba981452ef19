#include "io/config/geometry/copies.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "geometry/shapes/layout.hpp"
#include "io/config/geometry/moves.hpp"
#include "io/tables/placements.hpp"
#include "io/tables/table.hpp"

namespace aktis::config {
namespace {

template <class Layout>
Copies copies_of(const Node& node, const Layout& layout, double at_least) {
  if (at_least > limits::placed_solids) {
    node.fail("makes more than the limit of {} copies", limits::placed_solids);
  }
  return {static_cast<std::uint64_t>(at_least),
          [node, layout] { return with_place_of(node, [&] { return placements(layout); }); }};
}

Copies grid_layout(const Node& node) {
  node.allow({"type", "counts", "pitch"});
  GridLayout grid;
  const std::vector<Node> counts = node.at("counts").list(3, "[nx, ny, nz]");
  double total = 1;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    grid.counts[axis] = counts[axis].count(1, limits::placed_solids);
    total *= static_cast<double>(grid.counts[axis]);
  }
  grid.pitch = node.at("pitch").vector(ranges::size_or_zero);
  return copies_of(node, grid, total);
}

Copies cylinder_layout(const Node& node) {
  node.allow({"type", "radius", "height", "rings", "per_ring", "cap_pitch"});
  CylinderLayout cylinder{node.at("radius").number(ranges::size),
                          node.at("height").number(ranges::size),
                          node.at("rings").count(0, limits::placed_solids),
                          node.at("per_ring").count(0, limits::placed_solids),
                          {}};
  auto total = static_cast<double>(cylinder.rings * cylinder.per_ring);
  if (const auto pitch = node.find("cap_pitch")) {
    cylinder.cap_pitch = pitch->number(ranges::size);
    // The squares around a cap's copies cover a disc of this radius, in pitches.
    const double covered = std::max(0.0, cylinder.radius / *cylinder.cap_pitch - 1.25);
    total += 2 * pi * covered * covered;
  }
  return copies_of(node, cylinder, std::max(total, 1.0));
}

Copies sphere_layout(const Node& node) {
  node.allow({"type", "radius", "count"});
  const SphereLayout sphere{node.at("radius").number(ranges::size),
                            node.at("count").count(1, limits::placed_solids)};
  return copies_of(node, sphere, static_cast<double>(sphere.count));
}

constexpr std::array<std::pair<std::string_view, Copies (*)(const Node&)>, 3> layouts{
    {{"grid", grid_layout}, {"cylinder", cylinder_layout}, {"sphere", sphere_layout}}};

std::vector<Transform> moved_copies(const Node& item, const Transform& by,
                                    std::vector<Transform> copies) {
  for (Transform& copy : copies) {
    copy = by * copy;
    const Vec3d& p = copy.position;
    if (std::max({std::abs(p.x), std::abs(p.y), std::abs(p.z)}) > limits::coordinate)
      item.fail("a copy lies beyond the limit of {} mm", format_number(limits::coordinate));
  }
  return copies;
}

/// In-memory placements are read as a table, so that they get the checks and the orthonormalisation
/// of a file. Line 1 is the first placement.
std::string placements_as_text(const std::vector<Transform>& placements) {
  std::string text;
  for (const auto& [rotation, position] : placements) {
    for (const Vec3d& v : {position, rotation.x, rotation.y, rotation.z}) {
      text += fmt::format("{},{},{},", v.x, v.y, v.z);
    }
    text.back() = '\n';
  }
  return text;
}

Copies read_placement_table(const Node& node, Context& context) {
  PlacementFormat format;
  if (node.is_object()) {
    node.allow({"file", "unit", "ignore"});
    if (const auto unit = node.find("unit")) format.unit_mm = choose(*unit, "unit", length_units);
    if (const auto ignore = node.find("ignore")) {
      for (const Node& label : ignore->list()) format.ignore.push_back(label.name());
    }
  }
  const Node name = node.is_object() ? node.at("file") : node;
  const auto given = context.find_in_memory(&InMemoryInputs::placements, name);
  const std::string file = given ? name.name() : context.input(name).string();
  std::vector<Transform>& rows = context.placement_tables[node.is_object() ? node.text() : file];
  const auto read = [&] {
    return read_placements(given ? stream_of(placements_as_text(*given), file) : open_table(file),
                           format, context.warnings());
  };
  if (rows.empty()) rows = read_table_at(name, file, read);
  return {rows.size(), [&rows] { return rows; }};
}

}  // namespace

Transform read_transform(const Node& owner, Transform transform) {
  if (const auto position = owner.find("position")) {
    transform.position = position->vector(ranges::coordinate);
  }
  if (const auto rotation = owner.find("rotation")) transform.rotation = read_rotation(*rotation);
  return transform;
}

Copies read_copies(const Node& item, Context& context) {
  const Transform transform = read_transform(item);
  if (!item.find("placements") && !item.find("layout")) {
    return {1, [transform] { return std::vector<Transform>{transform}; }};
  }
  const std::string_view key = item.one_of({"placements", "layout"});
  const Node node = item.at(key);
  const Copies pattern = key == "placements" ? read_placement_table(node, context)
                                             : choose(node.at("type"), "layout", layouts)(node);
  return {pattern.at_least, [=] { return moved_copies(item, transform, pattern.make()); }};
}

}  // namespace aktis::config
