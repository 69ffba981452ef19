// A face of a CSG solid as kernels read it, and its exact ray test.
#pragma once

#include "geometry/shapes/faces/ray_roots.hpp"

namespace aktis {

/// A face's trim says which of its points lie on the solid's boundary. It is a decision diagram:
/// each node asks on which side of a surface the point lies.
struct TrimNode {
  /// The two results, which take the first two places of every table of nodes.
  static constexpr std::uint32_t hidden = 0, visible = 1;

  std::uint32_t surface, below, above;
};

/// Holds the points at which r * along_r + z * along_z is at least `least`.
struct HalfPlane {
  double along_r = 0, along_z = 0, least = -1e30;

  AKTIS_FUNCTION double margin(double r, double z) const {
    return std::fma(r, along_r, std::fma(z, along_z, -least));
  }
};

/// A range of angles about the z axis.
struct Sector {
  SinCos start{0, 1}, end{0, 1};
  double sweep = 360;

  /// How far a point lies within the range.
  AKTIS_FUNCTION double margin(const Vec3d& p) const {
    if (sweep >= 360) return 1e30;
    const double past_start = std::fma(p.y, start.cos, -p.x * start.sin);
    const double before_end = std::fma(p.x, end.sin, -p.y * end.cos);
    return sweep <= 180 ? min(past_start, before_end) : max(past_start, before_end);
  }
};

/// An arc of a surface's conic, swept through a sector and trimmed. A flat face is a pair of
/// triangles, and has a patch only for its trim.
struct alignas(16) SurfacePatch {
  Vec3d centre;       ///< of a sphere that holds a curved face
  HalfPlane ends[2];  ///< in the surface's own frame, like the sector
  Sector sector;
  /// Of the conic's points between the ends, those count whose gradient points this way, if any.
  float facing_r = 0, facing_z = 0;
  /// Of that sphere. For a flat face in a scene's tables, the error of a float ray in its BVH.
  float radius = 0;
  /// How far the solid's faces may fail to meet, where flush faces of its operands were joined.
  /// Faces extend that far beyond their edges, and a ray that is so near an edge is in doubt.
  float seam = 0;
  std::uint32_t surface = 0;
  std::uint32_t trim = TrimNode::visible;
  bool inverted = false;  ///< the solid lies above the surface

  /// How far a point of the surface, in that one's own frame, lies within the arc and the sector.
  AKTIS_FUNCTION double margin(const Conic& conic, const Vec3d& p, double r) const {
    if (facing_r * conic.slope_r(r, p.z) + facing_z * conic.slope_z(r, p.z) < 0) return -1e30;
    return min(min(ends[0].margin(r, p.z), ends[1].margin(r, p.z)), sector.margin(p));
  }

  /// As FirstHit::offer decides, and with the seam. Sets the clearance of a hit that counts.
  AKTIS_FUNCTION bool admits(float margin, float cosine, float rounding, float& clearance) const {
    const float projected = margin * cosine, slack = rounding + seam;
    clearance = projected < 0 ? projected : max(projected - seam, 0.F);
    return projected >= -slack && margin >= -0x1p16F * slack;
  }
};

struct PatchTables {
  const SurfacePatch* patches = nullptr;
  const ExactSurface* surfaces = nullptr;
  const TrimNode* trims = nullptr;
};

/// Positive if the point is visible. Its magnitude is at most the distance to the trim's edges.
AKTIS_COLD_FUNCTION float trim_margin(PatchTables tables, std::uint32_t trim, Vec3d point) {
  float least = 1e30F;
  AKTIS_NO_UNROLL
  while (trim > TrimNode::visible) {
    const TrimNode node = tables.trims[trim];
    const float height = tables.surfaces[node.surface].height(point);
    least = min(least, std::abs(height));
    trim = height < 0 ? node.below : node.above;
  }
  return trim == TrimNode::visible ? least : -least;
}

/// Which crossings of a face a search wants.
enum class Sense : std::uint32_t { entries, exits, both };

struct PatchHit {
  static constexpr double none = 1e300;

  double t = none;
  Vec3f normal;  ///< against the ray
  float cosine = 1;
  float clearance = 0;  ///< from the ray to the face's nearest edge or silhouette
  bool entering = false;
};

/// The first hit within (after, before] on a curved face, for a ray in the solid's frame.
AKTIS_COLD_FUNCTION PatchHit hit_patch(PatchTables tables, std::uint32_t index, Vec3d origin,
                                       Vec3d direction, double after, double before, Sense sense,
                                       float rounding) {
  const SurfacePatch& patch = tables.patches[index];
  const ExactSurface& surface = tables.surfaces[patch.surface];
  const Conic& conic = surface.conic;
  const double start = dot(patch.centre - origin, direction);
  const Vec3d near = fma(start, direction, origin);
  const Vec3d o = surface.to_own(near), d = surface.to_own.matrix * direction;
  const RayRoots roots(surface, o, d, patch.radius);
  const auto wanted = [&](bool rising) {
    return sense == Sense::both || (rising == patch.inverted) == (sense == Sense::entries);
  };
  AKTIS_NO_UNROLL
  for (int slot = 0; slot < roots.slots(); ++slot) {
    double s = 0;
    bool rising = false;
    if (!roots.find(slot, after - start, before - start, rounding, wanted, s, rising)) continue;
    const double t = start + s;
    if (t <= after || t > before || std::abs(s) > patch.radius) continue;

    const Vec3d p = fma(s, d, o);
    const double r = distance_from_z_axis(p);
    const bool other_nappe = surface.kind == ExactSurface::Kind::cone &&
                             conic.r * std::fma(conic.r, conic.r0, -conic.z * p.z) < 0;
    float margin =
        static_cast<float>(other_nappe ? -r : patch.margin(conic, p, r)) / surface.stretch;
    if (margin < -0x1p16F * (rounding + patch.seam)) continue;

    const double per_r = r > 0 ? 1 / r : 0, slope_r = conic.slope_r(r, p.z);
    const Vec3d gradient =
        unrotate(surface.to_own.matrix,
                 {slope_r * per_r * p.x, slope_r * per_r * p.y, conic.slope_z(r, p.z)});
    const Vec3f upwards = cast<float>(gradient);
    const float per_length = 1 / max(norm(upwards), 1e-30F);
    const float cosine = std::abs(static_cast<float>(dot(gradient, direction))) * per_length;
    if (patch.trim != TrimNode::visible) {
      margin = min(margin, trim_margin(tables, patch.trim, fma(s, direction, near)));
    }
    float clearance = 0;
    if (!patch.admits(margin, cosine, rounding, clearance)) continue;

    // The depth of a graze follows from the surface's curvature along the ray.
    const double outwards = std::fma(p.x, d.x, p.y * d.y) * per_r;
    const double sideways = std::fma(p.x, d.y, -p.y * d.x) * per_r;
    const float curvature =
        per_length * static_cast<float>(std::fma(slope_r * per_r * sideways, sideways,
                                                 2 * conic.quadratic_terms(outwards, d.z)));
    const float to_silhouette = cosine * cosine / max(2 * std::abs(curvature), 1e-30F);
    return {t, (rising ? -per_length : per_length) * upwards, min(cosine, 1.F),
            min(clearance, to_silhouette), rising == patch.inverted};
  }
  return {};
}

}  // namespace aktis
