#include "backends/sources/volume/shape_faces.hpp"

#include "core/base/error.hpp"

namespace aktis {

FaceNode FaceNode::of_box(Kind kind, std::uint32_t index, const Bounds& box) {
  const Vec3d half = 0.5 * box.size();
  return {kind, index, {box.centre(), {half.x, 0, 0}, {0, half.y, 0}, {0, 0, half.z}}};
}

FaceNode FaceNode::transformed(const Transform& placement) const {
  FaceNode node = *this;
  for (int i = 0; i < 4; ++i) {
    node.points[i] = i == 0 || kind == Kind::flat ? placement.to_outer(points[i])
                                                  : placement.rotation * points[i];
  }
  return node;
}

ShapeFaces::ShapeFaces(const Body& body) : body_(&body) {
  if (body.is_csg()) solid_ = std::get<CsgSolid>(body.shape());
  if (!body.primitive() || body.is_wires()) return;
  try {
    solid_.emplace(as_operand(body.shape()));
    if (solid_->is_empty()) solid_.reset();
  } catch (const InputError&) {
    solid_.reset();  // a primitive may be thinner than a CSG solid can be
  }
}

FaceNode ShapeFaces::root() const {
  const FaceNode::Kind kind = body_->is_wires() ? FaceNode::Kind::wires
                              : bvh().empty()   ? FaceNode::Kind::opaque
                                                : FaceNode::Kind::faces;
  return FaceNode::of_box(kind, 0, body_->bounds());
}

std::vector<FaceNode> ShapeFaces::children(const FaceNode& node) {
  AKTIS_EXPECT(node.has_children());
  if (node.kind == FaceNode::Kind::wires) return halves_of_wires(node);
  const BinaryBvh::Node& own = bvh()[node.index];
  if (own.is_leaf()) return faces_of(own.item);
  std::vector<FaceNode> result;
  for (const std::uint32_t child : {own.child(0), own.child(1)}) {
    auto entry = fitted_.find(child);
    if (entry == fitted_.end()) entry = fitted_.emplace(child, fitted(child)).first;
    result.push_back(entry->second);
  }
  return result;
}

std::vector<FaceNode> ShapeFaces::faces_of(std::uint32_t leaf) const {
  const auto flat = [leaf](const auto& at) {
    AKTIS_EXPECT(at.size() == 3 || at.size() == 4);
    return FaceNode{FaceNode::Kind::flat, leaf, {at[0], at[1], at[2], at.back()}};
  };
  if (solid_) {
    const BoundaryFace& face = boundary()->faces[leaf];
    return {face.part.is_flat() ? flat(face.part.polygon())
                                : FaceNode::of_box(FaceNode::Kind::curved, leaf, face.bounds)};
  }
  if (body_->triangle_count(leaf) == 1) return {flat(body_->triangle(leaf, 0).corner)};
  return {flat(body_->triangle(leaf, 0).corner), flat(body_->triangle(leaf, 1).corner)};
}

FaceNode ShapeFaces::fitted(std::uint32_t node) const {
  const Bounds& aligned = bvh()[node].bounds;
  const FaceNode plain = FaceNode::of_box(FaceNode::Kind::faces, node, aligned);
  std::vector<Vec3d> corners;
  Vec3d normal;
  double area = 0;
  bool alike = true;
  const auto add_leaf = [&](std::uint32_t leaf) {
    for (const FaceNode& face : faces_of(leaf)) {
      corners.insert(corners.end(), face.points.begin(), face.points.end());
      normal = normal + face.flat_normal();
      area += norm(face.flat_normal());
      alike = alike && face.kind == FaceNode::Kind::flat && norm(normal) > 0.8 * area;
    }
  };
  constexpr std::size_t most_corners = 1 << 16;
  bvh().search([&](const Bounds&) { return alike = alike && corners.size() < most_corners; },
               add_leaf, node);
  const Vec3d across = cross(normal, Vec3d{}.with(largest_axis(aligned.size()), 1));
  if (!alike || norm(across) < 0.1 * norm(normal)) return plain;
  const Vec3d z = normalized(normal), y = normalized(across);
  const Rotation<double> to_box{cross(y, z), y, z};
  Bounds box;
  for (const Vec3d& corner : corners) box.add(to_box * corner);
  return FaceNode::of_box(plain.kind, node, box).transformed({inverse(to_box), {}});
}

std::vector<FaceNode> ShapeFaces::halves_of_wires(const FaceNode& node) const {
  const Wires::Prepared plane = std::get<Wires>(body_->shape()).prepare();
  const Vec3d along{plane.direction.cos, plane.direction.sin, 0}, left{-along.y, along.x, 0};
  const double reach = dot(absolute(left), plane.half);
  const double first = std::floor((-reach - plane.offset) / plane.pitch);
  const double all = std::ceil((reach - plane.offset) / plane.pitch) - first + 1;
  // Node i has the children 2 i + 1 and 2 i + 2, so each level divides the wires evenly.
  const int level = std::ilogb(node.index + 1.0) + 1;
  constexpr int deepest = 30;
  std::vector<FaceNode> result;
  for (const std::uint32_t child : {2 * node.index + 1, 2 * node.index + 2}) {
    const auto wire_at = [&](double place) {
      return first + std::floor(all * (std::ldexp(place, -level) - 1));
    };
    const double from = wire_at(child + 1.0), count = wire_at(child + 2.0) - from;
    if (count == 0) continue;
    const double half = (count - 1) * plane.pitch / 2;
    result.push_back({count == 1 || level == deepest ? FaceNode::Kind::opaque : node.kind,
                      child,
                      {(plane.offset + from * plane.pitch + half) * left,
                       dot(absolute(along), plane.half) * along,
                       (half + plane.radius) * left,
                       {0, 0, plane.radius}}});
  }
  return result;
}

}  // namespace aktis
