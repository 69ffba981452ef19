// A face of a CSG solid as kernels read it.
#pragma once

#include "geometry/shapes/faces/exact_surface.hpp"
#include "geometry/shapes/first_hit.hpp"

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

}  // namespace aktis
