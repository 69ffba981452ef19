#include "io/config/geometry/shape_list.hpp"

#include <fmt/format.h>

#include <memory>

#include "geometry/shapes/tessellation/pmt.hpp"

namespace aktis::config {

std::uint32_t ShapeList::add_item(const Node& item, MeshUse use) {
  if (const auto shape = item.find("shape")) {
    item.forbid("unit", R"(only a "mesh" has a unit; shapes are in mm)");
    ShapeFactory factory = read_shape(*shape, use, meshes_);
    const auto [entry, added] = by_text_.emplace(shape->text(), next());
    if (added) factories_.emplace_back(*shape, std::move(factory));
    return entry->second;
  }
  if (use == MeshUse::solid && context_->keeps_open_solids) use = MeshUse::faulty_solid;
  const MeshRequest request = meshes_.request(item, use);
  const auto [entry, added] =
      by_file_.emplace(std::tie(request.file, request.unit_mm, use), next());
  if (added) factories_.emplace_back(item, meshes_.defer(item, request));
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
      node.fail(fmt::format("with this one, the meshes exceed the limit of {} triangles",
                            limits::triangles));
    }
  }
  return shapes;
}

}  // namespace aktis::config
