#include "io/config/geometry/shapes.hpp"

#include <algorithm>
#include <cmath>
#include <memory>

#include "geometry/shapes/booleans/boolean.hpp"
#include "geometry/shapes/tessellation/meshed_solids.hpp"
#include "geometry/shapes/tessellation/pmt.hpp"
#include "io/config/geometry/copies.hpp"
#include "io/meshes/coordinates.hpp"

namespace aktis::config {
namespace {

constexpr double max_wires = 1e7;  // in one plane

/// What a shape inherits from its place in the config.
struct ShapeContext {
  ShapeList* list;
  MeshUse use;
  Tolerance tolerance;  ///< of the boolean that the shape is an operand of
};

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

Point2 point(const Node& node, const std::string& form, Range first, Range second) {
  const std::vector<Node> pair = node.list(2, form);
  return {pair[0].number(first), pair[1].number(second)};
}

Outline outline(const Node& node, const std::string& form, Range first) {
  Outline points;
  for (const Node& element : node.list()) {
    points.push_back(point(element, form, first, ranges::coordinate));
  }
  return points;
}

Profile read_profile(const Node& node) { return outline(node, "[r, z]", ranges::size_or_zero); }

Tolerance read_tolerance(const Node& owner, Tolerance fallback = {}) {
  const auto tolerance = owner.find("tolerance");
  return tolerance ? tolerance->number(ranges::size) : fallback;
}

ShapeFactory exact(const Shape& shape) {
  return [shape] { return shape; };
}

template <class Make>
ShapeFactory meshed(const Node& node, const Make& make) {
  return [node, make] { return with_place_of(node, make); };
}

ShapeFactory read_box(const Node& node, const ShapeContext&) {
  node.allow({"type", "size"});
  return exact(Box{node.at("size").vector(ranges::size)});
}

ShapeFactory read_sphere(const Node& node, const ShapeContext&) {
  node.allow({"type", "radius"});
  return exact(Sphere{size(node, "radius")});
}

ShapeFactory read_cylinder(const Node& node, const ShapeContext&) {
  node.allow({"type", "radius", "height"});
  return exact(Tube{size(node, "radius"), size(node, "height")});
}

ShapeFactory read_tube(const Node& node, const ShapeContext&) {
  node.allow({"type", "radius", "height", "inner_radius", "start_angle", "sweep_angle"});
  const double radius = size(node, "radius");
  const AngleRange range = angles(node);
  return exact(
      Tube{radius, size(node, "height"), inner_radius(node, radius), range.start, range.sweep});
}

ShapeFactory read_wires(const Node& node, const ShapeContext&) {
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
  return exact(wires);
}

ShapeFactory read_cone(const Node& node, const ShapeContext& context) {
  node.allow({"type", "bottom_radius", "top_radius", "height", "bottom_inner_radius",
              "top_inner_radius", "start_angle", "sweep_angle", "tolerance"});
  const Cone cone{node.at("bottom_radius").number(ranges::size_or_zero),
                  node.at("top_radius").number(ranges::size_or_zero),
                  size(node, "height"),
                  size_or_zero(node, "bottom_inner_radius"),
                  size_or_zero(node, "top_inner_radius"),
                  angles(node)};
  const Tolerance tolerance = read_tolerance(node, context.tolerance);
  return meshed(node, [=] { return make_mesh(cone, tolerance); });
}

ShapeFactory read_torus(const Node& node, const ShapeContext& context) {
  node.allow({"type", "radius", "tube_radius", "start_angle", "sweep_angle", "tolerance"});
  const Torus torus{size(node, "radius"), size(node, "tube_radius"), angles(node)};
  const Tolerance tolerance = read_tolerance(node, context.tolerance);
  return meshed(node, [=] { return make_mesh(torus, tolerance); });
}

ShapeFactory read_trapezoid(const Node& node, const ShapeContext&) {
  node.allow({"type", "bottom", "top", "height"});
  const auto rectangle = [&node](std::string_view key) {
    return point(node.at(key), "the sizes [x, y]", ranges::size_or_zero, ranges::size_or_zero);
  };
  const Trapezoid trapezoid{rectangle("bottom"), rectangle("top"), size(node, "height")};
  return meshed(node, [=] { return make_mesh(trapezoid); });
}

ShapeFactory read_extrusion(const Node& node, const ShapeContext&) {
  node.allow({"type", "polygon", "height"});
  const Extrusion extrusion{outline(node.at("polygon"), "[x, y]", ranges::coordinate),
                            size(node, "height")};
  return meshed(node, [=] { return make_mesh(extrusion); });
}

ShapeFactory read_prism(const Node& node, const ShapeContext&) {
  node.allow({"type", "sides", "radius", "height", "inner_radius"});
  const double radius = size(node, "radius");
  const Prism prism{static_cast<int>(node.at("sides").count(3, limits::segments)), radius,
                    size(node, "height"), inner_radius(node, radius)};
  return meshed(node, [=] { return make_mesh(prism); });
}

ShapeFactory read_revolved(const Node& node, const ShapeContext& context) {
  node.allow({"type", "profile", "open", "start_angle", "sweep_angle", "tolerance"});
  const Profile profile = read_profile(node.at("profile"));
  const AngleRange range = angles(node);
  const Tolerance tolerance = read_tolerance(node, context.tolerance);
  const bool open = node.at("open", "false").boolean();
  if (open && context.use == MeshUse::solid) {
    node.at("open").fail(R"(only the shape of an item with "outside" can be open)");
  }
  return meshed(node, [=] { return (open ? revolve_sheet : revolve)(profile, range, tolerance); });
}

ShapeFactory read_boolean(const Node& node, const ShapeContext& context);

using Reader = ShapeFactory (*)(const Node&, const ShapeContext&);
/// The values of a shape's "type". Each also has an entry in schema/geometry.schema.json.
constexpr std::pair<std::string_view, Reader> readers[] = {
    {"box", read_box},
    {"sphere", read_sphere},
    {"cylinder", read_cylinder},
    {"tube", read_tube},
    {"wires", read_wires},
    {"cone", read_cone},
    {"torus", read_torus},
    {"trapezoid", read_trapezoid},
    {"extrusion", read_extrusion},
    {"prism", read_prism},
    {"revolved", read_revolved},
    {"union", read_boolean},
    {"subtraction", read_boolean},
    {"intersection", read_boolean},
};
constexpr std::pair<std::string_view, Operation> operations[] = {
    {"union", Operation::unite},
    {"subtraction", Operation::subtract},
    {"intersection", Operation::intersect},
};

Reader reader_of(const Node& shape) { return choose(shape.at("type"), "shape", readers); }

using OperandFactory = std::function<MeshOperand()>;

std::function<MeshBoolean()> read_operands(const Node& node, const ShapeContext& context);

OperandFactory read_operand(const Node& node, const ShapeContext& context) {
  node.allow({"shape", "mesh", "unit", "position", "rotation"});
  const auto placed = [&node](auto make) -> OperandFactory {
    return [make = std::move(make), at = read_transform(node)] { return MeshOperand{make(), at}; };
  };
  if (node.one_of({"shape", "mesh"}) == "mesh") {
    return placed(context.list->defer_mesh(node, context.list->read_mesh(node, MeshUse::solid)));
  }
  node.forbid("unit", R"(only a "mesh" has a unit; shapes are in mm)");
  const Node shape = node.at("shape");
  const Reader reader = reader_of(shape);
  if (reader == read_wires) shape.fail("wires cannot be an operand");
  if (reader != read_boolean) return placed(reader(shape, context));
  shape.forbid("tolerance", "nested booleans are meshed together; set it on the outermost");
  return placed(read_operands(shape, context));
}

/// The result makes the boolean's leaves, but does not evaluate it.
std::function<MeshBoolean()> read_operands(const Node& node, const ShapeContext& context) {
  node.allow({"type", "operands", "tolerance"});
  const Operation operation = choose(node.at("type"), "operation", operations);
  std::vector<OperandFactory> operands;
  for (const Node& operand : node.at("operands").list()) {
    operands.push_back(read_operand(operand, context));
  }
  if (operands.size() < 2) node.at("operands").expected("two or more operands");
  return [operation, operands = std::move(operands)] {
    MeshBoolean boolean{operation, {}};
    for (const OperandFactory& make : operands) boolean.operands.push_back(make());
    return boolean;
  };
}

ShapeFactory read_boolean(const Node& node, const ShapeContext& context) {
  const Tolerance tolerance = read_tolerance(node);
  const ShapeContext inner{context.list, MeshUse::solid, tolerance};
  return [node, tolerance, make = read_operands(node, inner)] {
    const MeshBoolean boolean = make();
    return with_place_of(node, [&] { return evaluate(boolean, tolerance); });
  };
}

/// Gives an in-memory mesh the checks that the parsers give a file.
Mesh checked_mesh(Mesh mesh, const std::string& name) {
  for (std::size_t i = 0; i < mesh.vertices.size(); ++i) {
    if (is_finite(mesh.vertices[i])) continue;
    fail_at(name, "vertex {} is not finite", i);
  }
  for (std::size_t i = 0; i < mesh.triangles.size(); ++i) {
    const std::uint32_t last =
        *std::max_element(mesh.triangles[i].begin(), mesh.triangles[i].end());
    if (last < mesh.vertices.size()) continue;
    fail_at(name, "triangle {} names vertex {}, but there are only {}, counted from 0", i, last,
            mesh.vertices.size());
  }
  return mesh;
}

}  // namespace

MeshRequest ShapeList::read_mesh(const Node& owner, MeshUse use) {
  const Node name = owner.at("mesh");
  const auto given = context_->find_in_memory(&InMemoryInputs::meshes, name);
  const char* const usual = given ? "mm" : default_mesh_unit(name.name());
  const double unit_mm = choose(owner.at_or_string("unit", usual), "unit", length_units);
  return {given ? std::filesystem::path(name.name()) : context_->input(name), unit_mm, use, given};
}

ShapeFactory ShapeList::defer_mesh(const Node& owner, const MeshRequest& request) {
  MeshFile& file = files_[request.file];
  ++file.pending;
  return meshed(owner.at("mesh"), [this, &file, request] {
    const std::string name = request.file.string();
    if (!file.raw) {
      file.raw =
          request.in_memory ? checked_mesh(*request.in_memory, name) : read_raw_mesh(request.file);
    }
    Mesh raw = --file.pending == 0 ? std::move(*file.raw) : *file.raw;
    return prepare_mesh(std::move(raw), name, request.unit_mm, request.use, context_->warnings());
  });
}

std::uint32_t ShapeList::add_item(const Node& item, MeshUse use) {
  if (const auto shape = item.find("shape")) {
    item.forbid("unit", R"(only a "mesh" has a unit; shapes are in mm)");
    ShapeFactory factory = reader_of(*shape)(*shape, {this, use, {}});
    const auto [entry, added] = by_text_.emplace(shape->text(), next());
    if (added) factories_.emplace_back(*shape, std::move(factory));
    return entry->second;
  }
  if (use == MeshUse::solid && context_->keeps_open_solids) use = MeshUse::faulty_solid;
  const MeshRequest request = read_mesh(item, use);
  const auto [entry, added] =
      by_file_.emplace(std::tie(request.file, request.unit_mm, use), next());
  if (added) factories_.emplace_back(item, defer_mesh(item, request));
  context_->mesh_units[entry->second] = request.unit_mm;
  return entry->second;
}

std::uint32_t ShapeList::add_pmt(const Node& pmt) {
  Pmt tube{read_profile(pmt.at("profile")),
           pmt.at("thickness").number(ranges::size),
           pmt.at("cathode_z").number(ranges::coordinate),
           {}};
  if (const auto cone = pmt.find("cone")) {
    tube.cone = read_profile(cone->at("profile"));
    if (tube.cone.size() < 2) cone->at("profile").expected("two or more points");
  }
  const Tolerance tolerance = read_tolerance(pmt);
  const auto [entry, added] = by_text_.emplace(pmt.text(), next());
  if (!added) return entry->second;
  // The first factory builds all the meshes, and the others collect theirs.
  const auto built = std::make_shared<PmtMeshes>();
  factories_.emplace_back(pmt, [=] {
    *built = with_place_of(pmt, [&] { return build_pmt(tube, tolerance); });
    return std::move(built->glass);
  });
  factories_.emplace_back(pmt, [built] { return std::move(built->cathode); });
  factories_.emplace_back(pmt, [built] { return std::move(built->mirror); });
  if (!tube.cone.empty()) factories_.emplace_back(pmt, [built] { return std::move(*built->cone); });
  return entry->second;
}

std::vector<Shape> ShapeList::make() {
  std::vector<Shape> shapes;
  shapes.reserve(factories_.size());
  std::uint64_t triangles = 0;
  for (const auto& [node, factory] : factories_) {
    shapes.push_back(factory());
    if (const auto* mesh = std::get_if<Mesh>(&shapes.back())) triangles += mesh->triangles.size();
    if (triangles > limits::triangles) {
      node.fail("with this one, the meshes exceed the limit of {} triangles", limits::triangles);
    }
  }
  return shapes;
}

}  // namespace aktis::config
