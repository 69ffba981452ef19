#include "io/meshes/mesh_file.hpp"

#include "geometry/bvh/bounds.hpp"
#include "geometry/detector.hpp"
#include "geometry/mesh/repair.hpp"
#include "geometry/mesh/topology.hpp"
#include "io/meshes/mesh_formats.hpp"
#include "io/text/fail_at.hpp"
#include "io/text/read_file.hpp"
#include "io/text/strings.hpp"

namespace aktis {
namespace {

std::string format_ending(const std::filesystem::path& file) {
  return text::lower_case(uncompressed_name(file).extension().string());
}

bool is_gltf(const std::string& ending) { return ending == ".gltf" || ending == ".glb"; }

/// "at (x, y, z) mm (4 edges, 12 mm long), ..." for the longest few.
std::string describe_edges(const std::vector<EdgeGroup>& groups) {
  constexpr std::size_t most = 3;
  std::string result;
  for (std::size_t i = 0; i < std::min(most, groups.size()); ++i) {
    const Vec3d& p = groups[i].position;
    result +=
        fmt::format("{}at ({:g}, {:g}, {:g}) mm ({}, {:g} mm long)", i == 0 ? "" : ", ", p.x + 0.0,
                    p.y + 0.0, p.z + 0.0, counted(groups[i].edges, "edge"), groups[i].length);
  }
  if (groups.size() > most) result += " and at " + counted(groups.size() - most, "more place");
  return result;
}

void scale(Mesh& mesh, double unit_mm, const std::string& name) {
  for (Vec3d& p : mesh.vertices) p = unit_mm * p;
  mesh.rounding *= unit_mm;
  const double reach = bounds_of(mesh.vertices).extent();
  if (!(reach > limits::coordinate)) return;
  fail_at(name,
          "it reaches {:g} mm from its origin, beyond the limit of "
          R"({:g} mm; check its "unit")",
          reach, limits::coordinate);
}

/// Returns the number of points that moved, and the widest tolerance that moved any. Narrow cracks
/// close first, so that a thin feature beside one is no longer on an open edge.
std::pair<std::size_t, double> close_cracks(Mesh& mesh) {
  const double widest = std::max(1e-6 * bounds_of(mesh.vertices).diagonal(), 4 * mesh.rounding);
  weld_open_edges(mesh, 1e-4 * widest);  // equal but for the exporter's arithmetic
  const std::size_t narrow = weld_open_edges(mesh, 1e-2 * widest);
  const std::size_t wide = weld_open_edges(mesh, widest);
  return {narrow + wide, wide > 0 ? widest : 1e-2 * widest};
}

/// Returns the number dropped. Keeps the repeated triangles if two touching bodies both need them,
/// as when one is inside out.
std::size_t drop_needless_repeats(Mesh& mesh, MeshUse use) {
  Mesh trial = mesh;
  const std::size_t count = drop_repeated_triangles(trial);
  if (count == 0) return 0;
  if (use != MeshUse::sheet) {
    Mesh oriented = trial;
    orient_outwards(oriented);
    if (!topology(oriented).closed) return 0;
  }
  mesh = std::move(trial);
  return count;
}

void require_solid(const Mesh& mesh, const std::string& name) {
  const auto refuse = [&](const std::string& fault, const std::vector<EdgeGroup>& edges) {
    fail_at(name, R"(the mesh {}{}; mend it, or give "outside" to use it as a two-sided sheet)",
            fault, describe_edges(edges));
  };
  const Topology facts = topology(mesh);
  if (facts.open_edges > 0)
    refuse(fmt::format("is open: it has {}, ", counted(facts.holes.size(), "hole")), facts.holes);
  if (!facts.closed && facts.inconsistent_edges > 0)
    refuse("has no inside: no winding is consistent ", facts.inconsistent);
  if (!facts.closed)
    refuse("has no clear inside: more than two triangles share an edge ", facts.nonmanifold);
  if (!(signed_volume(mesh) > 1e-14 * area(mesh) * bounds_of(mesh.vertices).diagonal()))
    refuse("encloses no volume", {});
}

}  // namespace

std::filesystem::path uncompressed_name(const std::filesystem::path& file) {
  const bool compressed = text::is_among(text::lower_case(file.extension().string()), ".gz .bz2");
  return compressed ? file.stem() : file.filename();
}

const char* default_mesh_unit(const std::filesystem::path& file) {
  return is_gltf(format_ending(file)) ? "m" : "mm";
}

Mesh read_raw_mesh(const std::filesystem::path& file) {
  const std::string name = file.string();
  std::string bytes = read_file(file, limits::mesh_bytes);
  if (bytes.empty()) throw InputError(name, "is empty");
  const std::string ending = format_ending(file);
  if (ending == ".stl") return parse_stl(std::move(bytes), name);
  if (ending == ".obj") return parse_obj(std::move(bytes), name);
  if (ending == ".ply") return parse_ply(std::move(bytes), name);
  if (is_gltf(ending))
    return parse_gltf(text::starts_with(bytes, "glTF") ? bytes : as_text(bytes, name), file);
  throw InputError(
      name,
      "a mesh file's name must end in .stl, .obj, .ply, .gltf or .glb, and may add .gz or .bz2");
}

Mesh prepare_mesh(Mesh mesh, const std::string& name, double unit_mm, MeshUse use,
                  Warnings& warnings) {
  if (mesh.triangles.empty()) throw InputError(name, "holds no triangles");
  if (mesh.triangles.size() > limits::triangles)
    throw InputError(name, "has more than " + counted(limits::triangles, "triangle"));
  scale(mesh, unit_mm, name);
  mesh.imported = true;
  weld_equal_vertices(mesh);
  std::string repairs;
  const auto note = [&](const std::string& action, std::size_t count, const char* noun) {
    if (count > 0) repairs += (repairs.empty() ? "" : ", ") + action + counted(count, noun);
  };
  Topology facts = topology(mesh);
  if (!facts.closed) {
    const auto [moved, width] = close_cracks(mesh);
    note(fmt::format("closed cracks of up to {:g} mm at ", width), moved, "point");
  }
  note("dropped ", drop_degenerate_triangles(mesh), "degenerate triangle");
  if (mesh.triangles.empty()) throw InputError(name, "none of its triangles has an area");
  if (!facts.closed) facts = topology(mesh);
  if (facts.nonmanifold_edges + facts.inconsistent_edges > 0)
    note("dropped ", drop_needless_repeats(mesh, use), "repeated triangle");
  if (use != MeshUse::sheet) note("reversed the winding of ", orient_outwards(mesh), "triangle");
  if (use == MeshUse::solid) require_solid(mesh, name);
  if (!repairs.empty()) warnings.push_back({"mesh-repaired", name, repairs});
  if (use == MeshUse::sheet && facts.inconsistent_edges > 0) facts = topology(mesh);
  if (use == MeshUse::sheet && facts.inconsistent_edges > 0) {
    warnings.push_back(
        {"mesh-winding-inconsistent", name,
         fmt::format(R"(neighbouring triangles face opposite ways {}, so "inside" and )"
                     R"("outside" swap there; mend the winding or, if the mesh is )"
                     R"(closed, leave out "outside")",
                     describe_edges(facts.inconsistent))});
  }
  return mesh;
}

}  // namespace aktis
