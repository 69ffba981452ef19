#include "io/config/geometry/mesh_files.hpp"

#include <algorithm>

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

MeshRequest MeshFiles::request(const Node& owner, MeshUse use) {
  const Node name = owner.at("mesh");
  const auto given = context_->find_in_memory(&InMemoryInputs::meshes, name);
  const char* const usual = given ? "mm" : default_mesh_unit(name.name());
  const double unit_mm = choose(owner.at_or_string("unit", usual), "unit", length_units);
  return {given ? std::filesystem::path(name.name()) : context_->input(name), unit_mm, use, given};
}

std::function<Shape()> MeshFiles::defer(const Node& owner, const MeshRequest& request) {
  ++files_[request.file].pending;
  return [this, name = owner.at("mesh"), request] {
    return with_place_of(name, [&] { return make(request); });
  };
}

Mesh MeshFiles::make(const MeshRequest& request) {
  File& file = files_.at(request.file);
  if (!file.raw) {
    file.raw = request.in_memory ? checked_mesh(*request.in_memory, request.file.string())
                                 : read_raw_mesh(request.file);
  }
  Mesh raw = --file.pending == 0 ? std::move(*file.raw) : *file.raw;
  return prepare_mesh(std::move(raw), request.file.string(), request.unit_mm, request.use,
                      context_->warnings());
}

}  // namespace aktis::config
