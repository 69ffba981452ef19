#include "io/gdml/solids/thin_layers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>

#include "core/base/format.hpp"
#include "geometry/mesh/triangle.hpp"
#include "geometry/shapes/require.hpp"
#include "io/gdml/solids/csg_tree.hpp"

namespace aktis::solids {
namespace {

/// The curved faces of a sphere or a tube, in its own frame.
struct CurvedFaces {
  bool is_sphere = false;
  std::array<double, 2> radii{};  ///< 0 for none
  double half_height = 0;

  Vec3d radial(const Vec3d& p) const { return {p.x, p.y, is_sphere ? p.z : 0}; }
};

std::optional<CurvedFaces> curved_faces_of(const Shape& shape) {
  if (const auto* sphere = std::get_if<Sphere>(&shape)) {
    return CurvedFaces{true, {sphere->radius, 0}, sphere->radius};
  }
  const auto* tube = std::get_if<Tube>(&shape);
  if (tube == nullptr) return {};
  return CurvedFaces{false, {tube->radius, tube->inner_radius}, tube->height / 2};
}

/// Whether the primitive's own mesh would have a corner in the direction of `p`.
bool is_on_grid(const CurvedFaces& round, const Vec3d& p, int segments) {
  const auto fits = [&](double y, double x) {
    return std::abs(std::remainder(std::atan2(y, x) * segments / (2 * pi), 1.0)) < 1e-6;
  };
  const double across = std::hypot(p.x, p.y);
  return (across < flush_distance || fits(p.y, p.x)) && (!round.is_sphere || fits(across, p.z));
}

/// The radius of the concentric face that a triangle is a facet of, or else 0.
double radius_followed(const CurvedFaces& round, const std::array<Vec3d, 3>& corners) {
  const auto& [a, b, c] = corners;
  const double radius = norm(round.radial(a));
  if (std::abs(norm(round.radial(b)) - radius) > flush_distance ||
      std::abs(norm(round.radial(c)) - radius) > flush_distance) {
    return 0;
  }
  const bool beside = round.is_sphere || (std::min({a.z, b.z, c.z}) < round.half_height &&
                                          std::max({a.z, b.z, c.z}) > -round.half_height);
  const Vec3d normal = cross(b - a, c - a), out = round.radial(a + b + c);
  return beside && std::abs(dot(normal, out)) > 0.9 * norm(normal) * norm(out) ? radius : 0;
}

struct Layer {
  double thickness = 0;  ///< 0 for none
  bool matches = true;   ///< its facets are those that the primitive would get
  bool flush = false;    ///< the mesh also has a face on the primitive's surface
};

Layer layer_between(const CurvedFaces& round, const Mesh& mesh, const Transform& to_round,
                    int segments) {
  Layer layer;
  for (std::size_t i = 0; i < mesh.triangles.size(); ++i) {
    const std::array<Vec3d, 3> corners = triangle_of(mesh, i).transformed(to_round).corner;
    const double radius = radius_followed(round, corners);
    if (radius == 0) continue;
    const double error =
        std::min(mesh.facet_error, (round.is_sphere ? 2 : 1) * sagitta(radius, segments));
    const double apart =
        std::min(std::abs(radius - round.radii[0]), std::abs(radius - round.radii[1]));
    if (apart <= flush_distance) {
      layer.flush = true;
    } else if (apart < error) {
      layer.thickness = apart;
      layer.matches = layer.matches && std::all_of(corners.begin(), corners.end(), [&](Vec3d p) {
                        return is_on_grid(round, p, segments);
                      });
    }
  }
  return layer;
}

class ThinLayerFinder {
 public:
  ThinLayerFinder(Detector& detector, VolumeTree& tree, int segments)
      : shapes_(&detector.shapes), tree_(&tree), segments_(segments) {}

  /// Returns whether a shape became a mesh, which may bring another layer to light.
  bool examine(std::uint32_t mother) {
    std::vector<Member> rounds, meshes;
    const auto add = [&](std::uint32_t logical, const Transform& placement) {
      const LogicalVolume& volume = tree_->logical[logical];
      if (!volume.shape) return;
      const Shape& shape = (*shapes_)[*volume.shape];
      const Member member{logical, *volume.shape, placement * volume.shape_placement};
      const auto* mesh = std::get_if<Mesh>(&shape);
      if (mesh != nullptr && mesh->facet_error > 0) meshes.push_back(member);
      if (curved_faces_of(shape)) rounds.push_back(member);
    };
    add(mother, {});
    for (const std::uint32_t daughter : tree_->logical[mother].daughters) {
      for (const auto& copy : tree_->physical[daughter].copies) add(copy.logical, copy.placement);
    }
    bool changed = false;
    for (const Member& mesh : meshes) {
      const Rotation<double>& rotation = mesh.placement.rotation;
      const Vec3d axis{rotation.x.z, rotation.y.z, rotation.z.z};
      for (const Member& round : rounds) {
        const Vec3d aside = cross(axis, round.placement.position - mesh.placement.position);
        if (dot(aside, aside) < 1e-12 && keep_layer(round, mesh, round.logical == mother))
          changed = true;
      }
    }
    return changed;
  }

  void report(Warnings& warnings) const {
    if (unresolved_.empty()) return;
    const std::size_t others = unresolved_.size() - 1;
    warnings.push_back({"thin-layer-unresolved", tree_->where,
                        fmt::format(R"({}{}. Light may miss that layer or gap; raise "segments".)",
                                    *unresolved_.begin(),
                                    others > 0 ? fmt::format(", as for {} more", others) : "")});
  }

 private:
  struct Member {
    std::uint32_t logical, shape;
    Transform placement;  ///< of the shape, in the mother's frame
  };

  bool keep_layer(const Member& round, const Member& mesh, bool is_mother) {
    LogicalVolume& volume = tree_->logical[round.logical];
    if (volume.shape != round.shape) return false;
    const Transform to_round = inverse(round.placement) * mesh.placement;
    const auto rounded = [](double value) { return std::llround(value * 1e6); };
    const Key key{round.logical, mesh.logical, rounded(to_round.position.z),
                  rounded(to_round.rotation.x.x), rounded(to_round.rotation.z.z)};
    const std::optional<CurvedFaces> faces = curved_faces_of((*shapes_)[round.shape]);
    if (!faces || !seen_.insert(key).second) return false;
    const Layer layer =
        layer_between(*faces, std::get<Mesh>((*shapes_)[mesh.shape]), to_round, segments_);
    // Navigation finds a daughter that is flush with its mother, however thin.
    if (layer.thickness == 0 || (is_mother && layer.flush)) return false;
    if (!layer.matches) {
      unresolved_.insert(fmt::format(
          "{} has a face {} mm from that of {}, which is less than its facets' error",
          quote(tree_->logical[mesh.logical].name), to_text(layer.thickness), quote(volume.name)));
      return false;
    }
    volume.shape = meshed(round.shape);
    return true;
  }

  std::uint32_t meshed(std::uint32_t shape) {
    const auto [entry, added] =
        meshed_.try_emplace(shape, static_cast<std::uint32_t>(shapes_->size()));
    if (added) shapes_->emplace_back(tessellate((*shapes_)[shape], segments_));
    return entry->second;
  }

  using Key = std::array<long long, 5>;

  std::vector<Shape>* shapes_;
  VolumeTree* tree_;
  int segments_;
  std::set<Key> seen_;
  std::map<std::uint32_t, std::uint32_t> meshed_;
  std::set<std::string> unresolved_;
};

}  // namespace

void keep_thin_layers(Detector& detector, int segments, Warnings& warnings) {
  if (!detector.tree) return;
  VolumeTree& tree = *detector.tree;
  ThinLayerFinder finder(detector, tree, segments);
  for (bool changed = true; changed;) {
    changed = false;
    for (std::uint32_t mother = 0; mother < tree.logical.size(); ++mother) {
      if (finder.examine(mother)) changed = true;
    }
  }
  finder.report(warnings);
}

}  // namespace aktis::solids
