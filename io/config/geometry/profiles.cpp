#include "io/config/geometry/profiles.hpp"

#include "geometry/shapes/profiles/curves.hpp"

namespace aktis::config {
namespace {

Point2 read_profile_point(const Node& node) {
  return read_pair(node, "[r, z]", ranges::size_or_zero, ranges::coordinate);
}

Arc read_conic_surface(const Node& node, double last_r) {
  node.allow({"vertex_radius", "conic_constant", "vertex_z", "from_r", "to_r"});
  const ConicSurface surface{node.at("vertex_radius").number(ranges::coordinate),
                             node.at("conic_constant", "0").number({-1e9, 1e9}),
                             node.at("vertex_z", "0").number(ranges::coordinate)};
  const auto first = node.find("from_r");
  const double from_r = first ? first->number(ranges::size_or_zero) : last_r;
  const double to_r = node.at("to_r").number(ranges::size_or_zero);
  return with_place_of(node, [&] { return arc_of(surface, from_r, to_r); });
}

/// `kind` is the key that gives the arc's shape.
Arc read_profile_arc(const Node& node, std::string_view kind, Point2 from) {
  node.allow({"to", "radius", "semi_axes", "through", "clockwise"});
  const Point2 to = read_profile_point(node.at("to"));
  const Node shape = node.at(kind);
  if (kind == "through") {
    node.forbid("clockwise", R"("through" already says which way the arc turns)");
    const Point2 through = read_profile_point(shape);
    return with_place_of(node, [&] { return arc_through(from, through, to); });
  }
  const Point2 semi_axes =
      kind == "radius" ? shape.number(ranges::size) * Point2{1, 1}
                       : read_pair(shape, "the semi-axes [r, z]", ranges::size, ranges::size);
  const bool clockwise = node.at("clockwise", "false").boolean();
  return with_place_of(node, [&] { return arc_with_semi_axes(from, to, semi_axes, !clockwise); });
}

}  // namespace

Point2 read_pair(const Node& node, const std::string& form, Range first, Range second) {
  const std::vector<Node> pair = node.list(2, form);
  return {pair[0].number(first), pair[1].number(second)};
}

Contour read_profile(const Node& profile) {
  const std::vector<Node> entries = profile.list();
  if (entries.size() > limits::outline_points + 3) {
    profile.fail("has more than {} points", limits::outline_points);
  }
  Contour contour;
  std::optional<Point2> last;
  const auto line_to = [&](Point2 point) {
    if (last && norm(point - *last) > 0) contour.push_back(line(*last, point));
    last = point;
  };
  for (const Node& entry : entries) {
    if (!entry.is_object()) {
      line_to(read_profile_point(entry));
      continue;
    }
    entry.allow({"to", "radius", "semi_axes", "through", "clockwise", "vertex_radius",
                 "conic_constant", "vertex_z", "from_r", "to_r"});
    const std::string_view kind = entry.one_of({"radius", "semi_axes", "through", "vertex_radius"});
    const bool is_surface = kind == "vertex_radius";
    if (!last && !is_surface) entry.fail("an arc needs a point [r, z] before it, where it begins");
    const Point2 from = last.value_or(Point2{});
    const Arc arc =
        is_surface ? read_conic_surface(entry, from.x) : read_profile_arc(entry, kind, from);
    line_to(arc.from);
    contour.push_back(arc);
    last = arc.to;
  }
  return contour;
}

SweepPath read_path(const Node& owner) {
  const auto usual = owner.find("bend_radius");
  const double radius = usual ? usual->number(ranges::size) : 0;
  const Node path = owner.at("path");
  const std::vector<Node> entries = path.list();
  std::vector<Waypoint> points;
  for (const Node& entry : entries) {
    if (!entry.is_object()) {
      points.push_back({entry.vector(ranges::coordinate), radius});
      continue;
    }
    entry.allow({"corner", "bend_radius"});
    if (points.empty() || points.size() + 1 == entries.size()) {
      entry.fail("an end of the path has no bend; give it as [x, y, z]");
    }
    points.push_back({entry.at("corner").vector(ranges::coordinate),
                      entry.at("bend_radius").number(ranges::size)});
  }
  std::optional<Vec3d> up;
  if (const auto given = owner.find("up")) up = given->direction();
  return with_place_of(path, [&] { return rounded_path(points, up); });
}

}  // namespace aktis::config
