#include "io/config/geometry/shape_types.hpp"

#include <cmath>

#include "geometry/shapes/csg/simplify.hpp"
#include "geometry/shapes/profiles/curves.hpp"
#include "geometry/shapes/profiles/round_solids.hpp"
#include "geometry/shapes/require.hpp"
#include "geometry/shapes/tessellation/polyhedra.hpp"
#include "io/config/geometry/copies.hpp"
#include "io/config/geometry/profiles.hpp"

namespace aktis::config {
namespace {

constexpr double max_wires = 1e7;  // in one plane

/// What a shape inherits from its place in the config.
struct ShapeContext {
  ShapeList* list;
  MeshUse use;
};

/// A tree is evaluated only as a whole, so the operands of a boolean stay trees.
using ShapeOrTree = std::variant<Shape, CsgNode>;
using ShapeMaker = std::function<ShapeOrTree()>;

double size(const Node& node, std::string_view key) { return node.at(key).number(ranges::size); }

double size_or_zero(const Node& node, std::string_view key) {
  return node.at(key, "0").number(ranges::size_or_zero);
}

double inner_radius(const Node& node, double radius) {
  const double inner = size_or_zero(node, "inner_radius");
  if (inner >= radius) {
    node.at("inner_radius").fail("must be less than the radius, " + format_number(radius));
  }
  return inner;
}

AngleRange angles(const Node& node) {
  return {node.at("start_angle", "0").number(ranges::angle),
          node.at("sweep_angle", "360").number({1e-6, 360})};
}

bool is_open(const Node& node, const ShapeContext& context) {
  const bool open = node.at("open", "false").boolean();
  if (open && context.use == MeshUse::solid) {
    node.at("open").fail(R"(only the shape of an item with "outside" can be open)");
  }
  return open;
}

ShapeMaker primitive(const Shape& shape) {
  return [shape] { return shape; };
}

template <class Make>
ShapeMaker deferred(const Node& node, const Make& make) {
  return [node, make] { return with_place_of(node, make); };
}

ShapeMaker read_box(const Node& node, const ShapeContext&) {
  node.allow({"type", "size"});
  return primitive(Box{node.at("size").vector(ranges::size)});
}

ShapeMaker read_sphere(const Node& node, const ShapeContext&) {
  node.allow({"type", "radius"});
  return primitive(Sphere{size(node, "radius")});
}

ShapeMaker read_cylinder(const Node& node, const ShapeContext&) {
  node.allow({"type", "radius", "height"});
  return primitive(Tube{size(node, "radius"), size(node, "height")});
}

ShapeMaker read_tube(const Node& node, const ShapeContext&) {
  node.allow({"type", "radius", "height", "inner_radius", "start_angle", "sweep_angle"});
  const double radius = size(node, "radius");
  const AngleRange range = angles(node);
  return primitive(
      Tube{radius, size(node, "height"), inner_radius(node, radius), range.start, range.sweep});
}

ShapeMaker read_wires(const Node& node, const ShapeContext&) {
  node.allow({"type", "width", "height", "radius", "pitch", "angle", "offset"});
  Wires wires{size(node, "width"), size(node, "height"), size(node, "radius"), size(node, "pitch")};
  wires.angle = node.at("angle", "0").number(ranges::angle);
  wires.offset = std::fmod(node.at("offset", "0").number(ranges::coordinate), wires.pitch);
  if (wires.pitch <= 2 * wires.radius) {
    node.at("pitch").fail("must be more than a wire's diameter, " +
                          format_number(2 * wires.radius));
  }
  if (std::hypot(wires.width, wires.height) > max_wires * wires.pitch) {
    node.at("pitch").fail("the plane's diagonal exceeds the limit of {} pitches",
                          format_number(max_wires));
  }
  return primitive(wires);
}

ShapeMaker read_cone(const Node& node, const ShapeContext&) {
  node.allow({"type", "bottom_radius", "top_radius", "height", "bottom_inner_radius",
              "top_inner_radius", "start_angle", "sweep_angle", "tolerance"});
  const Cone cone{node.at("bottom_radius").number(ranges::size_or_zero),
                  node.at("top_radius").number(ranges::size_or_zero),
                  size(node, "height"),
                  size_or_zero(node, "bottom_inner_radius"),
                  size_or_zero(node, "top_inner_radius"),
                  angles(node)};
  read_tolerance(node);
  return deferred(node, [=] { return make_cone(cone); });
}

ShapeMaker read_torus(const Node& node, const ShapeContext&) {
  node.allow({"type", "radius", "tube_radius", "start_angle", "sweep_angle", "tolerance"});
  const double radius = size(node, "radius"), tube_radius = size(node, "tube_radius");
  const AngleRange range = angles(node);
  read_tolerance(node);
  return deferred(node, [=] { return make_torus(radius, tube_radius, range); });
}

ShapeMaker read_trapezoid(const Node& node, const ShapeContext&) {
  node.allow({"type", "bottom", "top", "height"});
  const auto rectangle = [&node](std::string_view key) {
    return read_pair(node.at(key), "the sizes [x, y]", ranges::size_or_zero, ranges::size_or_zero);
  };
  const Trapezoid trapezoid{rectangle("bottom"), rectangle("top"), size(node, "height")};
  return deferred(node, [=] { return make_mesh(trapezoid); });
}

ShapeMaker read_extrusion(const Node& node, const ShapeContext&) {
  node.allow({"type", "polygon", "height"});
  Extrusion extrusion;
  for (const Node& corner : node.at("polygon").list()) {
    extrusion.polygon.push_back(
        read_pair(corner, "[x, y]", ranges::coordinate, ranges::coordinate));
  }
  extrusion.height = size(node, "height");
  return deferred(node, [=] { return make_mesh(extrusion); });
}

ShapeMaker read_prism(const Node& node, const ShapeContext&) {
  node.allow({"type", "sides", "radius", "height", "inner_radius"});
  const double radius = size(node, "radius");
  const Prism prism{static_cast<int>(node.at("sides").count(3, limits::segments)), radius,
                    size(node, "height"), inner_radius(node, radius)};
  return deferred(node, [=] { return make_mesh(prism); });
}

ShapeMaker read_ellipsoid(const Node& node, const ShapeContext&) {
  node.allow({"type", "semi_axes"});
  const Vec3d semi_axes = node.at("semi_axes").vector(ranges::size);
  return deferred(node, [=] { return make_ellipsoid(semi_axes); });
}

/// Revolves a profile by the keys "open", "start_angle" and "sweep_angle".
ShapeMaker revolve_profile(const Node& node, const ShapeContext& context, const Contour& profile) {
  const AngleRange range = angles(node);
  const auto make = is_open(node, context) ? revolved_sheet : revolved_solid;
  return deferred(node, [=] { return make(profile, range); });
}

ShapeMaker read_revolved(const Node& node, const ShapeContext& context) {
  node.allow({"type", "profile", "open", "start_angle", "sweep_angle", "tolerance"});
  read_tolerance(node);
  return revolve_profile(node, context, read_profile(node.at("profile")));
}

ShapeMaker read_winston_cone(const Node& node, const ShapeContext& context) {
  node.allow({"type", "exit_radius", "acceptance_angle", "entrance_radius", "height", "open",
              "start_angle", "sweep_angle"});
  WinstonCone cone{size(node, "exit_radius")};
  if (node.one_of({"acceptance_angle", "entrance_radius"}) == "entrance_radius") {
    node.forbid("height",
                R"(the two radii fix it; to cut a cone short, give its "acceptance_angle")");
    cone.entrance_radius = size(node, "entrance_radius");
  } else {
    const double angle = node.at("acceptance_angle").number({0.01, 89.99});
    cone.entrance_radius = cone.exit_radius / sincos_degrees(angle).sin;
    if (node.find("height")) cone.height = size(node, "height");
  }
  return revolve_profile(node, context, {with_place_of(node, [&] { return arc_of(cone); })});
}

ShapeMaker read_swept(const Node& node, const ShapeContext&) {
  node.allow({"type", "diameter", "size", "path", "bend_radius", "up"});
  CrossSection section{{}, node.one_of({"diameter", "size"}) == "diameter"};
  section.size = section.is_round
                     ? size(node, "diameter") * Point2{1, 1}
                     : read_pair(node.at("size"), "[width, height]", ranges::size, ranges::size);
  return deferred(node, [section, path = read_path(node)] { return swept(path, section); });
}

ShapeMaker read_boolean(const Node& node, const ShapeContext& context);

using ShapeReader = ShapeMaker (*)(const Node&, const ShapeContext&);
/// The values of a shape's "type". Each also has an entry in schema/geometry.schema.json.
constexpr std::pair<std::string_view, ShapeReader> readers[] = {
    {"box", read_box},
    {"sphere", read_sphere},
    {"cylinder", read_cylinder},
    {"tube", read_tube},
    {"wires", read_wires},
    {"cone", read_cone},
    {"torus", read_torus},
    {"ellipsoid", read_ellipsoid},
    {"trapezoid", read_trapezoid},
    {"extrusion", read_extrusion},
    {"prism", read_prism},
    {"revolved", read_revolved},
    {"winston_cone", read_winston_cone},
    {"swept", read_swept},
    {"union", read_boolean},
    {"subtraction", read_boolean},
    {"intersection", read_boolean},
};
constexpr std::pair<std::string_view, Operation> operations[] = {
    {"union", Operation::unite},
    {"subtraction", Operation::subtract},
    {"intersection", Operation::intersect},
};

ShapeReader reader_of(const Node& shape) { return choose(shape.at("type"), "shape", readers); }

ShapeMaker read_operand(const Node& node, ShapeList& list) {
  node.allow({"shape", "mesh", "unit", "position", "rotation"});
  if (node.one_of({"shape", "mesh"}) == "mesh") {
    return list.defer_mesh(node, list.read_mesh(node, MeshUse::solid));
  }
  node.forbid("unit", R"(only a "mesh" has a unit; shapes are in mm)");
  const Node shape = node.at("shape");
  const ShapeReader reader = reader_of(shape);
  if (reader == read_wires) shape.fail("wires cannot be an operand");
  return reader(shape, {&list, MeshUse::solid});
}

ShapeMaker read_boolean(const Node& node, const ShapeContext& context) {
  node.allow({"type", "operands", "tolerance"});
  read_tolerance(node);
  const Operation operation = choose(node.at("type"), "operation", operations);
  std::vector<std::pair<ShapeMaker, Transform>> operands;
  for (const Node& operand : node.at("operands").list()) {
    ShapeMaker make = read_operand(operand, *context.list);
    operands.emplace_back(std::move(make), read_transform(operand));
  }
  if (operands.size() < 2) node.at("operands").expected("two or more operands");
  return [operation, operands = std::move(operands)] {
    Boolean boolean{operation, {}};
    for (const auto& [make, placement] : operands) {
      ShapeOrTree made = make();
      auto* tree = std::get_if<CsgNode>(&made);
      CsgNode& operand = boolean.operands.emplace_back(
          tree != nullptr ? std::move(*tree) : as_operand(std::get<Shape>(made)));
      operand.placement = to_affine(placement) * operand.placement;
    }
    return CsgNode{std::move(boolean)};
  };
}

const char* why_empty(const CsgNode& tree) {
  const auto* boolean = std::get_if<Boolean>(&tree.content);
  if (boolean == nullptr) return "the shape is empty: it is so thin that its faces are flush";
  if (boolean->operation == Operation::unite)
    return "the union is empty: so are all of its operands";
  return boolean->operation == Operation::subtract
             ? "the subtraction is empty: nothing of the first operand is left"
             : "the intersection is empty: its operands have no volume in common";
}

}  // namespace

ShapeFactory read_shape(const Node& shape, ShapeList& list, MeshUse use) {
  return [shape, make = reader_of(shape)(shape, {&list, use})] {
    ShapeOrTree made = make();
    if (auto* ready = std::get_if<Shape>(&made)) return std::move(*ready);
    return with_place_of(shape, [&] { return evaluated(std::get<CsgNode>(std::move(made))); });
  };
}

void read_tolerance(const Node& owner) {
  if (const auto tolerance = owner.find("tolerance")) tolerance->number(ranges::size);
}

Shape evaluated(CsgNode tree) {
  const char* const cause = why_empty(tree);
  std::optional<PlacedShape> simple = simplified(std::move(tree));
  if (!simple) refuse_shape(cause);
  const auto& [rotation, position] = simple->placement;
  const bool in_place =
      rotation.x == Vec3d{1, 0, 0} && rotation.y == Vec3d{0, 1, 0} && position == Vec3d{};
  if (in_place) return std::move(simple->shape);
  // An item's placements are those that its user gave, so they cannot hold a primitive's.
  return CsgSolid({as_operand(simple->shape).content, to_affine(simple->placement)});
}

}  // namespace aktis::config
