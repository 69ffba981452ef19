// The STL, OBJ and PLY parsers, and the repairs behind them.
#include "geometry/mesh/edges.hpp"
#include "geometry/mesh/topology.hpp"
#include "io/meshes/mesh_file.hpp"
#include "io/meshes/mesh_formats.hpp"
#include "tests/fuzz/fuzz.hpp"

namespace aktis::fuzz {
namespace {

void check(const Mesh& mesh, MeshUse use) {
  require(!mesh.triangles.empty() && mesh.rounding >= 0 && std::isfinite(mesh.rounding));
  for (const TriangleIndices& t : mesh.triangles) {
    const Vec3d& a = mesh.vertices.at(t[0]);
    require(!repeats_vertex(t) &&
            norm(cross(mesh.vertices.at(t[1]) - a, mesh.vertices.at(t[2]) - a)) > 0);
  }
  if (use == MeshUse::solid) require(topology(mesh).closed && signed_volume(mesh) > 0);
}

}  // namespace

void run(const std::string& bytes) {
  for (const auto parse : {parse_stl, parse_obj, parse_ply}) {
    Mesh raw;
    if (!accepts([&] { raw = parse(bytes, "input"); })) continue;
    for (const MeshUse use : {MeshUse::solid, MeshUse::sheet}) {
      Warnings warnings;
      accepts([&] { check(prepare_mesh(raw, "input", 25.4, use, warnings), use); });
    }
  }
}

}  // namespace aktis::fuzz
