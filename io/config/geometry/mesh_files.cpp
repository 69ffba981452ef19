#include "io/config/geometry/mesh_files.hpp"

#include <algorithm>
#include <cmath>

#include "io/tables/unit.hpp"

namespace aktis::config {
namespace {

/// What the readers of files see to.
Mesh checked(Mesh mesh, const std::string& name) {
  for (std::size_t i = 0; i < mesh.vertices.size(); ++i) {
    const Vec3d& p = mesh.vertices[i];
    if (std::isfinite(p.x) && std::isfinite(p.y) && std::isfinite(p.z)) continue;
    throw InputError(name, "vertex " + std::to_string(i) + " is not finite");
  }
  for (std::size_t i = 0; i < mesh.triangles.size(); ++i) {
    const std::uint32_t last =
        *std::max_element(mesh.triangles[i].begin(), mesh.triangles[i].end());
    if (last < mesh.vertices.size()) continue;
    throw InputError(name, "triangle " + std::to_string(i) + " names vertex " +
                               std::to_string(last) + ", but there are only " +
                               std::to_string(mesh.vertices.size()) + ", counted from 0");
  }
  return mesh;
}

}  // namespace

MeshRequest MeshFiles::request(const Node& owner, MeshUse use) {
  const Node name = owner.at("mesh");
  const auto supply = context_->supply(&InMemoryInputs::meshes, name);
  const char* const usual = supply ? "mm" : default_mesh_unit(name.name());
  const double unit_mm = choose(owner.at_or_string("unit", usual), "unit", length_units);
  if (supply) return {name.name(), unit_mm, use, supply};
  return {context_->input(name), unit_mm, use, nullptr};
}

std::function<Shape()> MeshFiles::defer(const Node& owner, const MeshRequest& request) {
  ++files_[request.file].promises;
  return [this, name = owner.at("mesh"), request] {
    return with_place_of(name, [&] { return make(request); });
  };
}

Mesh MeshFiles::make(const MeshRequest& request) {
  File& file = files_.at(request.file);
  if (!file.raw) {
    file.raw = request.supply ? checked(*request.supply, request.file.string())
                              : read_raw_mesh(request.file);
  }
  Mesh raw = --file.promises == 0 ? std::move(*file.raw) : *file.raw;
  return prepare_mesh(std::move(raw), request.file.string(), request.unit_mm, request.use,
                      context_->warnings());
}

}  // namespace aktis::config
