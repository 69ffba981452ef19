#include "geometry/shapes/csg/thin_places.hpp"

#include <algorithm>
#include <map>

namespace aktis {
namespace {

/// In mm. It is above the bump distance of a scene that reaches 10 km from its origin.
constexpr double thin_distance = 1e-5;
/// A wedge of a greater angle is thin only within the zone along its edge.
constexpr double thin_angle = 0x1p-10;

/// The outward unit normals of a part lie within `spread` of `middle`.
struct NormalRange {
  Vec3d middle;
  double spread = 0;
};

NormalRange normals_of(const Boundary& boundary, const BoundaryFace& face, const FacePart& part) {
  if (part.is_flat()) return {face.normal};
  NormalRange range{boundary.normal_at(face, part.inner_point())};
  if (part.angles().sweep > 180) return {range.middle, 2};
  for (const ConicBezier& piece : part.profile()) {
    // Short of the ends, where an apex has no normal.
    for (const Point2 point : {piece.at(0.001), piece.at(0.999)}) {
      for (const SinCos angle : {part.sector().start, part.sector().end}) {
        const Vec3d normal = boundary.normal_at(face, part.at(point, angle));
        range.spread = std::max(range.spread, 1.1 * norm(normal - range.middle));
      }
    }
  }
  return range;
}

bool may_oppose(const NormalRange& a, const NormalRange& b) {
  return norm(a.middle + b.middle) <= a.spread + b.spread + thin_angle;
}

/// The box of a curved part's profile, with r along x.
Bounds profile_bounds(const FacePart& part) {
  Bounds bounds;
  for (const ConicBezier& piece : part.profile()) {
    for (const Point2 point : {piece.start, piece.control, piece.end}) {
      bounds.add(Vec3d{point.x, point.y, 0});
    }
  }
  return bounds.padded(thin_distance / max_scale(part.frame()));
}

bool share_a_frame(const FacePart& a, const FacePart& b) {
  const Affine &one = a.frame(), &other = b.frame();
  return !a.is_flat() && !b.is_flat() && one.shift == other.shift &&
         one.matrix.x == other.matrix.x && one.matrix.y == other.matrix.y &&
         one.matrix.z == other.matrix.z;
}

struct FacingPart {
  const BoundaryFace& face;
  FacePart part;
  NormalRange normals;
};

/// It may err towards true, which only costs rays some time.
bool may_lie_against(const Boundary& boundary, const FacingPart& a, const FacingPart& b,
                     int halvings, Effort& effort) {
  if (!may_oppose(a.normals, b.normals)) return false;
  effort.spend(Effort::curved_test);
  if (a.part.is_flat() && b.part.is_flat()) {
    ConvexPolygon shared = a.part.polygon();
    for (const Vec3d& outwards : b.part.edge_normals()) {
      shared = clipped(shared, -outwards,
                       0x1p-44 * a.face.bounds.extent() - b.part.along(outwards).upper);
    }
    return !shared.empty() &&
           heights(FacePart(shared), boundary.surface_of(b.face)).holds(0, thin_distance);
  }
  if (!a.part.bounds().padded(thin_distance).overlaps(b.part.bounds()) ||
      !heights(a.part, boundary.surface_of(b.face)).holds(0, thin_distance) ||
      !heights(b.part, boundary.surface_of(a.face)).holds(0, thin_distance)) {
    return false;
  }
  if (halvings == 0 || a.normals.spread + b.normals.spread < 0.25) return true;
  const FacingPart& bent = a.normals.spread > b.normals.spread ? a : b;
  const std::array<FacePart, 2> halves = bent.part.halves();
  return std::any_of(halves.begin(), halves.end(), [&](const FacePart& half) {
    return may_lie_against(boundary, {bent.face, half, normals_of(boundary, bent.face, half)},
                           &bent == &a ? b : a, halvings - 1, effort);
  });
}

}  // namespace

void mark_thin_places(Boundary& boundary, const std::vector<std::uint32_t>& surface_of_face,
                      float seam, Effort& effort) {
  std::vector<BoundaryFace>& faces = boundary.faces;
  std::vector<NormalRange> normals;
  std::vector<Bounds> profiles;
  normals.reserve(faces.size());
  profiles.reserve(faces.size());
  for (const BoundaryFace& face : faces) {
    normals.push_back(normals_of(boundary, face, face.part));
    profiles.push_back(profile_bounds(face.part));
  }

  // By a face and a surface that it touches: a face on that surface.
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> touched;
  for (std::uint32_t i = 0; i < faces.size(); ++i) {
    boundary.bvh.for_overlapping(faces[i].bounds.padded(thin_distance), [&](std::uint32_t j) {
      if (j <= i) return;
      effort.spend(1);
      // The rings of a long profile lie in each other's boxes, but apart in its own plane.
      if (!may_oppose(normals[i], normals[j]) ||
          (!profiles[i].overlaps(profiles[j]) && share_a_frame(faces[i].part, faces[j].part))) {
        return;
      }
      const std::pair first(i, surface_of_face[j]), second(j, surface_of_face[i]);
      if (first.second != second.second && !faces[i].inner_wall &&
          touched.count(first) + touched.count(second) < 2 &&
          may_lie_against(boundary, {faces[i], faces[i].part, normals[i]},
                          {faces[j], faces[j].part, normals[j]}, 8, effort)) {
        touched.insert({{first, j}, {second, i}});
      }
    });
  }

  for (const auto& [key, other] : touched) {
    BoundaryFace& face = faces[key.first];
    if (face.part.is_flat()) {  // flat faces may share a patch
      SurfacePatch own;
      own.seam = seam;
      own.trim = boundary.trim_of(face);
      face.patch = static_cast<std::uint32_t>(boundary.patches.size());
      boundary.patches.push_back(own);
    }
    std::uint32_t& trim = boundary.patches[face.patch].trim;
    boundary.trims.push_back({static_cast<std::uint32_t>(boundary.surfaces.size()), trim, trim});
    boundary.surfaces.push_back(boundary.surface_of(faces[other]));
    trim = static_cast<std::uint32_t>(boundary.trims.size() - 1);
  }
}

}  // namespace aktis
