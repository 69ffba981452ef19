#include "backends/sources/volume/cell_faces.hpp"

#include <algorithm>

namespace aktis {

VolumeFaces::VolumeFaces(const SceneData& scene, const std::vector<std::uint32_t>& solids,
                         const Transform& frame, double margin, FacesByShape& shapes)
    : scene_(&scene), shapes_(&shapes), margin_(margin) {
  const Transform to_volume = inverse(frame);
  std::vector<Bounds> boxes;
  for (const std::uint32_t placed : solids) {
    members_.push_back({scene.solid(placed).shape, to_volume * scene.expansion.to_world(placed)});
    boxes.push_back(scene.body(placed).bounds().transformed(members_.back().to_volume));
  }
  constexpr std::size_t most_for_sah = 1 << 15;
  bvh_ = BinaryBvh(boxes, boxes.size() > most_for_sah ? BinaryBvh::SplitMethod::median
                                                      : BinaryBvh::SplitMethod::sah);
}

std::vector<CellFace> VolumeFaces::all() const {
  if (bvh_.empty()) return {};
  return {CellFace{FaceNode::of_box(CellFace::Kind::solids, 0, bvh_[0].bounds)}};
}

ShapeFaces& VolumeFaces::shape_of(std::uint32_t member) const {
  const std::uint32_t shape = members_[member].shape;
  return shapes_->try_emplace(shape, scene_->bodies[shape]).first->second;
}

const BoundaryFace& VolumeFaces::face_of(const CellFace& face) const {
  return shape_of(face.member).boundary()->faces[face.index];
}

std::vector<CellFace> VolumeFaces::children(const CellFace& node) const {
  const auto placed = [&](const FaceNode& own, std::uint32_t member) {
    return CellFace{own.transformed(members_[member].to_volume), member};
  };
  std::vector<CellFace> result;
  if (node.kind != CellFace::Kind::solids) {
    for (const FaceNode& child : shape_of(node.member).children(node)) {
      result.push_back(placed(child, node.member));
    }
  } else if (const BinaryBvh::Node& own = bvh_[node.index]; own.is_leaf()) {
    result.push_back(placed(shape_of(own.item).root(), own.item));
  } else {
    for (const std::uint32_t child : {own.child(0), own.child(1)}) {
      result.push_back({FaceNode::of_box(node.kind, child, bvh_[child].bounds)});
    }
  }
  return result;
}

ExactSurface VolumeFaces::surface_of(const CellFace& face) const {
  return seen_from(shape_of(face.member).boundary()->surface_of(face_of(face)),
                   inverse(members_[face.member].to_volume));
}

Interval VolumeFaces::values_on(const CellFace& face, const ExactSurface& surface) const {
  const Interval range =
      face.kind == CellFace::Kind::flat
          ? heights(FacePart({face.points.begin(), face.points.end()}), surface)
          : heights(face_of(face).part, seen_from(surface, members_[face.member].to_volume));
  return {surface.stretch * std::min(range.lower, 0.0),
          surface.stretch * std::max(range.upper, 0.0)};
}

Interval VolumeFaces::extent(const CellFace& face, const Vec3d& direction) const {
  const auto of = [&](int i) { return dot(face.points[i], direction); };
  const double a = of(0), b = of(1), c = of(2), d = of(3);
  if (face.kind == CellFace::Kind::flat) {
    return {std::min({a, b, c, d}), std::max({a, b, c, d})};
  }
  const double reach = std::abs(b) + std::abs(c) + std::abs(d);
  if (face.kind != CellFace::Kind::curved) return {a - reach, a + reach};
  const Transform& place = members_[face.member].to_volume;
  const Interval own = face_of(face).part.along(unrotate(place.rotation, direction));
  const double shift = dot(place.position, direction);
  return {std::max(a - reach, own.lower + shift), std::min(a + reach, own.upper + shift)};
}

Interval VolumeFaces::along(const CellFace& face, const ConvexCell& cell,
                            const Vec3d& direction) const {
  const Interval whole = extent(face, direction);
  if (face.kind != CellFace::Kind::curved) return whole;
  const Interval here = face.bound.along(cell, direction);
  return {std::max(whole.lower, here.lower), std::min(whole.upper, here.upper)};
}

bool VolumeFaces::is_trimmed_away(const ConvexCell& cell, const CellFace& face) const {
  const Boundary* boundary = shape_of(face.member).boundary();
  if (boundary == nullptr) return false;
  const std::uint32_t trim = boundary->trim_of(boundary->faces[face.index]);
  if (trim == TrimNode::visible) return false;
  const Transform to_member = inverse(members_[face.member].to_volume);
  return !boundary->may_be_visible(trim, [&](const ExactSurface& surface) {
    const Interval range =
        LinearBound(seen_from(surface, to_member), cell, margin_ / 2).values(cell);
    return Boundary::PossibleSides{range.lower < 0, range.upper >= 0};
  });
}

bool VolumeFaces::may_reach(const ConvexCell& cell, CellFace& face) const {
  for (const CellWall& wall : cell.walls()) {
    if (extent(face, wall.normal).lower > wall.height + margin_ / 2) return false;
  }
  const auto separates = [&](const Vec3d& axis) {
    const double apart = gap(extent(face, axis), cell.along(axis));
    return apart > 0 && apart > norm(axis) * margin_ / 2;
  };
  if (face.kind == CellFace::Kind::flat) {
    const Vec3d normal = face.flat_normal();
    if (separates(normal)) return false;
    for (int i = 0; i < 4; ++i) {
      if (separates(cross(normal, face.points[(i + 1) % 4] - face.points[i]))) return false;
    }
  } else if (std::any_of(face.points.begin() + 1, face.points.end(), separates)) {
    return false;
  }
  if (face.kind == CellFace::Kind::curved) {
    face.bound = LinearBound(surface_of(face), cell, margin_ / 2);
    if (!face.bound.values(cell).holds(0, 0)) return false;
  }
  return !face.is_face() || !is_trimmed_away(cell, face);
}

std::vector<CellFace> VolumeFaces::within(const ConvexCell& cell,
                                          std::vector<CellFace> faces) const {
  constexpr std::size_t most = 32;
  std::vector<CellFace> listed, nodes;
  const auto is_smaller = [](const CellFace& a, const CellFace& b) {
    const auto size = [](const CellFace& box) {
      const Vec3d diagonal = box.points[1] + box.points[2] + box.points[3];
      return dot(diagonal, diagonal);
    };
    return size(a) < size(b);
  };
  for (;;) {
    for (CellFace& face : faces) {
      if (!may_reach(cell, face)) continue;
      (face.has_children() ? nodes : listed).push_back(face);
      if (face.has_children()) std::push_heap(nodes.begin(), nodes.end(), is_smaller);
    }
    if (nodes.empty() || listed.size() + nodes.size() >= most) break;
    std::pop_heap(nodes.begin(), nodes.end(), is_smaller);
    faces = children(nodes.back());
    nodes.pop_back();
  }
  listed.insert(listed.end(), nodes.begin(), nodes.end());
  return listed;
}

}  // namespace aktis
