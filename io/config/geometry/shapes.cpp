#include "io/config/geometry/shapes.hpp"

#include <algorithm>
#include <memory>

#include "geometry/shapes/faces/boundary.hpp"
#include "geometry/shapes/profiles/pmt.hpp"
#include "io/config/geometry/profiles.hpp"
#include "io/config/geometry/shape_types.hpp"
#include "io/meshes/coordinates.hpp"

namespace aktis::config {
namespace {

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
  const auto load = [this, &file, request] {
    const std::string name = request.file.string();
    if (!file.raw) {
      file.raw =
          request.in_memory ? checked_mesh(*request.in_memory, name) : read_raw_mesh(request.file);
    }
    Mesh raw = --file.pending == 0 ? std::move(*file.raw) : *file.raw;
    return prepare_mesh(std::move(raw), name, request.unit_mm, request.use, context_->warnings());
  };
  return [place = owner.at("mesh"), load] { return with_place_of(place, load); };
}

std::uint32_t ShapeList::add_item(const Node& item, MeshUse use) {
  if (const auto shape = item.find("shape")) {
    item.forbid("unit", R"(only a "mesh" has a unit; shapes are in mm)");
    ShapeFactory factory = read_shape(*shape, *this, use);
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
  Pmt tube{read_profile(pmt.at("profile")), pmt.at("thickness").number(ranges::size),
           pmt.at("cathode_z").number(ranges::coordinate)};
  if (const auto cone = pmt.find("cone")) tube.cone = read_profile(cone->at("profile"));
  read_tolerance(pmt);
  const auto [entry, added] = by_text_.emplace(pmt.text(), next());
  if (!added) return entry->second;
  // The first factory builds all the shapes, and the others collect theirs.
  const auto built = std::make_shared<PmtShapes>();
  factories_.emplace_back(pmt, [=] {
    *built = with_place_of(pmt, [&] { return build_pmt(tube); });
    return std::move(built->glass);
  });
  factories_.emplace_back(pmt, [built] { return std::move(built->cathode); });
  factories_.emplace_back(pmt, [built] { return std::move(built->mirror); });
  if (tube.cone) factories_.emplace_back(pmt, [built] { return std::move(*built->cone); });
  return entry->second;
}

FibreShapes ShapeList::add_fibre(const Node& fibre) {
  const std::string_view measure = fibre.one_of({"diameter", "width"});
  const bool is_round = measure == "diameter";
  const double outermost = fibre.at(measure).number(ranges::size);
  std::vector<double> widths{outermost};  // from the core outwards
  const std::vector<Node> claddings = fibre.at("claddings", "[]").list();
  for (auto cladding = claddings.rbegin(); cladding != claddings.rend(); ++cladding) {
    widths.push_back(widths.back() - 2 * cladding->at("thickness").number(ranges::size));
  }
  std::reverse(widths.begin(), widths.end());
  if (widths.front() <= 1e-9 * outermost) {
    fibre.at("claddings")
        .fail("they are {} mm thick in all, which leaves no core within the {}, {}",
              format_number((outermost - widths.front()) / 2, 6), measure,
              format_number(outermost));
  }
  const auto path = std::make_shared<const SweepPath>(read_path(fibre));
  const bool is_straight = path->size() == 1 && path->front().radius == 0;
  const auto [entry, added] = by_text_.emplace(fibre.text(), next());
  for (std::size_t layer = 0; added && layer < widths.size(); ++layer) {
    const CrossSection section{{widths[layer], widths[layer]}, is_round};
    factories_.emplace_back(fibre, [=] {
      if (is_straight) return straight_rod(section, path->front().length);
      return with_place_of(fibre.at("path"), [&] {
        CsgNode tree = swept(*path, section);
        if (section.size.x == outermost) require_clearance(*path, outermost);
        return evaluated(std::move(tree));
      });
    });
  }
  return {entry->second, is_straight ? path->front().frame_at(0.5) : Transform{}};
}

std::vector<Shape> ShapeList::make() {
  std::vector<Shape> shapes;
  shapes.reserve(factories_.size());
  std::uint64_t triangles = 0;
  for (const auto& [node, factory] : factories_) {
    shapes.push_back(factory());
    if (const auto* mesh = std::get_if<Mesh>(&shapes.back())) triangles += mesh->triangles.size();
    if (const auto* csg = std::get_if<CsgSolid>(&shapes.back())) {
      triangles += csg->boundary().faces.size();
    }
    if (triangles > limits::triangles) {
      node.fail("with this one, the meshes exceed the limit of {} triangles", limits::triangles);
    }
  }
  return shapes;
}

}  // namespace aktis::config
