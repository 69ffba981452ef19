#include "geometry/shapes/csg/boundary_writer.hpp"

#include <algorithm>

#include "geometry/shapes/csg/thin_places.hpp"

namespace aktis {
namespace {

Point2 unit_vector(Point2 a) { return 1 / norm(a) * a; }

/// The half-plane ahead of a point of the profile, in the frame of the surface.
HalfPlane ahead_of(Point2 point, Point2 direction, double z0) {
  return {direction.x, direction.y, dot(direction, Point2{point.x, point.y - z0})};
}

SurfacePatch curved_patch(const FacePart& part, const ExactSurface& surface) {
  const ConicBezier &first = part.profile().front(), &last = part.profile().back();
  const Bounds box = part.bounds();
  const double z0 = -surface.to_own(part.frame().shift).z;
  SurfacePatch patch;
  patch.centre = box.centre();
  patch.radius = static_cast<float>(0.51 * box.diagonal() + 1e3 * flush_distance);
  patch.sector = part.sector();
  if (norm(last.end - first.start) == 0) return patch;  // a whole ellipse
  const Point2 chord = unit_vector(last.end - first.start), right{chord.y, -chord.x};
  if (is_shallow(part.profile())) {
    patch.ends[0] = ahead_of(first.start, chord, z0);
    patch.ends[1] = ahead_of(last.end, -1 * chord, z0);
    patch.facing_r = static_cast<float>(right.x);
    patch.facing_z = static_cast<float>(right.y);
  } else {
    const double side = dot(right, first.control - first.start) > 0 ? 1 : -1;
    patch.ends[0] = ahead_of(first.start, side * right, z0);
  }
  return patch;
}

}  // namespace

bool is_shallow(const std::vector<ConicBezier>& profile) {
  const Point2 chord = profile.back().end - profile.front().start;
  const auto follows = [&](Point2 tangent) {
    return dot(tangent, chord) > 0.5 * norm(tangent) * norm(chord);
  };
  return std::all_of(profile.begin(), profile.end(), [&](const ConicBezier& piece) {
    return follows(piece.control - piece.start) && follows(piece.end - piece.control);
  });
}

std::uint32_t BoundaryWriter::stored_surface(std::uint32_t surface) {
  const auto [entry, is_new] =
      surfaces_.try_emplace(surface, static_cast<std::uint32_t>(boundary_.surfaces.size()));
  if (is_new) boundary_.surfaces.push_back(operands_.surfaces[surface]);
  return entry->second;
}

std::uint32_t BoundaryWriter::stored_trim(const Diagrams& diagrams, Diagram trim) {
  std::unordered_map<Diagram, std::uint32_t> stored{{Diagrams::no, TrimNode::hidden},
                                                    {Diagrams::yes, TrimNode::visible}};
  for (const Diagram test : diagrams.tests_of(trim)) {
    operands_.effort.spend(1);
    const TrimNode& node = diagrams[test];
    stored[test] = static_cast<std::uint32_t>(boundary_.trims.size());
    boundary_.trims.push_back(
        {stored_surface(node.surface), stored[node.below], stored[node.above]});
  }
  return stored[trim];
}

std::uint32_t BoundaryWriter::store(SurfacePatch patch) {
  patch.seam = seam();
  boundary_.patches.push_back(patch);
  return static_cast<std::uint32_t>(boundary_.patches.size() - 1);
}

void BoundaryWriter::add_face(const OperandFace& whole, FacePart part, const Vec3d& normal,
                              std::uint32_t patch) {
  operands_.effort.spend(Effort::stored_face);
  Bounds bounds = part.bounds();
  if (patch != BoundaryFace::no_patch)
    bounds = bounds.intersection(operands_.bounds.padded(8 * operands_.noise()));
  if (bounds.empty()) return;
  BoundaryFace face{std::move(part), bounds, normal, patch, {}, whole.inner_wall};
  face.point = boundary_.visible_point(face, operands_.seam + 16 * operands_.noise(), 300);
  boundary_.faces.push_back(std::move(face));
  canonical_surfaces_.push_back(operands_.canonical[whole.surface].surface);
}

void BoundaryWriter::add(const OperandFace& face, const FacePart& part, const Diagrams& diagrams,
                         Diagram trim) {
  const bool inverted = operands_.list[face.operand].is_subtracted;
  SurfacePatch patch =
      part.is_flat() ? SurfacePatch{} : curved_patch(part, operands_.surfaces[face.surface]);
  patch.trim = stored_trim(diagrams, trim);
  if (!part.is_flat()) {
    patch.surface = stored_surface(face.surface);
    patch.inverted = inverted;
    return add_face(face, part, {}, store(patch));
  }

  const HalfSpace inside = operands_.canonical[face.surface];
  const Vec3d normal = (inverted != inside.is_above ? -1.0 : 1.0) *
                       operands_.surfaces[inside.surface].to_own.matrix.z;
  ConvexPolygon corners;
  for (const Vec3d& corner : part.polygon()) {
    const auto is_apart = [&](const Vec3d& other) {
      return norm(corner - other) > operands_.noise();
    };
    if (corners.empty() || (is_apart(corners.back()) && is_apart(corners.front())))
      corners.push_back(corner);
  }
  if (inverted) std::reverse(corners.begin(), corners.end());
  const std::uint32_t index = trim == Diagrams::yes ? BoundaryFace::no_patch : store(patch);
  for (std::size_t i = 1; i + 1 < corners.size(); i += 2) {
    ConvexPolygon pair{corners[0], corners[i], corners[i + 1]};
    if (i + 2 < corners.size()) pair.push_back(corners[i + 2]);
    add_face(face, FacePart(std::move(pair)), normal, index);
  }
}

Boundary BoundaryWriter::finish() {
  std::vector<BoundaryFace>& faces = boundary_.faces;
  if (std::none_of(faces.begin(), faces.end(),
                   [](const BoundaryFace& face) { return face.point.has_value(); }))
    return {};
  std::vector<Bounds> boxes;
  boxes.reserve(faces.size());
  for (const BoundaryFace& face : faces) boxes.push_back(face.bounds);
  boundary_.bvh = BinaryBvh(boxes);
  if (!operands_.is_sheet)
    mark_thin_places(boundary_, canonical_surfaces_, seam(), operands_.effort);
  return std::move(boundary_);
}

}  // namespace aktis
