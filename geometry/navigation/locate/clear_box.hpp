// Whether a box lies wholly in one volume and medium.
#pragma once

#include "geometry/navigation/traversal/face_hit.hpp"
#include "geometry/navigation/traversal/traversal.hpp"

namespace aktis {

/// A box along the world's axes, as one instance or the world sees it.
class BoxProbe {
 public:
  AKTIS_FUNCTION BoxProbe(const Vec3d& centre, const Vec3d& half)
      : centre_(centre), half_(half), world_half_(half) {}

  AKTIS_FUNCTION BoxProbe seen_by(const GeometryView& geometry, const Instance& instance) const {
    const Transform to_world = load(geometry.frames[instance.frame]).to_world;
    const Rotation<double>& r = to_world.rotation;
    BoxProbe local(to_world.to_local(centre_),
                   unrotate({magnitudes(r.x), magnitudes(r.y), magnitudes(r.z)}, half_));
    local.world_half_ = half_;
    local.to_world_ = r;
    local.bvh_origin_ = to_world.to_local(instance.centre);
    return local;
  }

  /// For the nodes of a top-level BVH.
  AKTIS_FUNCTION BoxProbe seen_by(const GeometryView& geometry, BvhLink root) const {
    if (root.target() != LinkTarget::world_node || root.index() < geometry.first_rotated_node)
      return *this;
    const Rotation<float> axes =
        load(geometry.node_axes[root.index() - geometry.first_rotated_node]).from_world();
    const Rotation<double> r{cast<double>(axes.x), cast<double>(axes.y), cast<double>(axes.z)};
    return {r * centre_,
            Rotation<double>{magnitudes(r.x), magnitudes(r.y), magnitudes(r.z)} * half_};
  }

  AKTIS_FUNCTION bool meets(const BvhNode& node, unsigned child) const {
    bool overlaps = true;
    AKTIS_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const float lower = biased_byte(node.lower[axis], child);
      const float upper = biased_byte(node.upper[axis], child);
      const auto middle = static_cast<float>(centre_[axis] - bvh_origin_[axis]);
      const auto half = static_cast<float>(half_[axis]);
      overlaps = overlaps && lower <= upper &&
                 std::fma(lower, node.scale[axis], node.origin[axis]) <= middle + half &&
                 std::fma(upper, node.scale[axis], node.origin[axis]) >= middle - half;
    }
    return overlaps;
  }

  AKTIS_FUNCTION bool misses(const Vec3d& a, const Vec3d& b, const Vec3d& c) const {
    const Vec3d u = a - centre_, v = b - centre_, w = c - centre_;
    if (lie_aside(u, v, w, half_) ||
        lie_aside(to_world_ * u, to_world_ * v, to_world_ * w, world_half_)) {
      return true;
    }
    const Vec3d normal = cross(b - a, c - a);
    return std::abs(dot(normal, centre_ - a)) > dot(magnitudes(to_world_ * normal), world_half_);
  }

  AKTIS_FUNCTION bool misses(const Primitive& shape) const {
    const Vec3d margins = box_margins(shape.half(), centre_);
    const Vec3d outer = margins + half_, inner = margins - half_;
    if (min(outer.x, min(outer.y, outer.z)) < 0) return true;
    if (shape.holds<Box::Prepared>()) return min(inner.x, min(inner.y, inner.z)) > 0;
    return std::abs(shape.depth(centre_)) > norm(world_half_);
  }

  AKTIS_FUNCTION bool misses(const ExactSurface& surface) const {
    return std::abs(surface.height(centre_)) > (1 + 0x1p-20) * norm(world_half_);
  }

 private:
  /// Whether all three points lie beyond one side of the box that reaches `half` from the origin.
  AKTIS_FUNCTION static bool lie_aside(const Vec3d& a, const Vec3d& b, const Vec3d& c,
                                       const Vec3d& half) {
    bool aside = false;
    AKTIS_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      aside = aside || min(a[axis], min(b[axis], c[axis])) > half[axis] ||
              max(a[axis], max(b[axis], c[axis])) < -half[axis];
    }
    return aside;
  }

  AKTIS_FUNCTION static Vec3d magnitudes(const Vec3d& a) {
    return {std::abs(a.x), std::abs(a.y), std::abs(a.z)};
  }

  Vec3d centre_, half_, world_half_;
  Vec3d bvh_origin_;
  Rotation<double> to_world_;
};

/// True only if no face lies in the box that reaches `half` from `centre` along each axis. Some
/// point of the box must be in `volume`. It may be false for a box that only comes near a face.
AKTIS_COLD_FUNCTION bool box_is_clear(const GeometryView& geometry, std::uint32_t volume,
                                      const Vec3d& centre, const Vec3f& half) {
  const Volume& record = load(geometry.volumes[volume]);
  if (norm(cast<float>(centre) - record.safety_centre) + norm(half) < record.safety_radius) {
    return true;
  }
  const double pad = geometry.bump_distance;
  const BoxProbe world(centre, fma(1 + 0x1p-22, cast<double>(half), {pad, pad, pad}));
  const BoxProbe top = world.seen_by(geometry, record.contents);
  BoxProbe local = world;
  TraversalStack stack;
  stack.links[1] = record.boundary;
  stack.links[2] = record.contents;
  AKTIS_NO_UNROLL
  for (int pending = 3; pending > 1;) {
    AKTIS_ASSERT(pending <= TraversalStack::capacity);
    const BvhLink link = stack.links[--pending];
    if (link.is_either(LinkTarget::world_node)) {
      const BvhNode& node = load(geometry.nodes[link.index()]);
      const BoxProbe& box = link.target() == LinkTarget::world_node ? top : local;
      AKTIS_UNROLL
      for (unsigned i = 0; i < BvhNode::width; ++i) {
        if (box.meets(node, i)) stack.links[pending++] = node.children[i];
      }
    } else if (link.target() == LinkTarget::instance) {
      const Instance& instance = load(geometry.instances[link.index()]);
      local = world.seen_by(geometry, instance);
      stack.links[pending++] = instance.root;
    } else if (link.target() == LinkTarget::primitive) {
      if (!local.misses(geometry.primitives[link.index()].solid)) return false;
    } else if (link.target() == LinkTarget::triangle_pair) {
      const TrianglePairTag& tag = load(geometry.triangle_pairs[link.index()].tag);
      if (tag.has(TrianglePairTag::curved)) {
        const PatchTables& tables = geometry.patch_tables;
        const SurfacePatch& patch = tables.patches[patch_of(tag)];
        if (!local.misses(tables.surfaces[patch.surface])) return false;
        continue;
      }
      const ExactTrianglePair& pair = geometry.exact_triangle_pairs[link.index()];
      if (!local.misses(pair.a, pair.b, pair.c)) return false;
      if (!tag.has(TrianglePairTag::single) && !local.misses(pair.a, pair.c, pair.d)) return false;
    }
  }
  return true;
}

}  // namespace aktis
