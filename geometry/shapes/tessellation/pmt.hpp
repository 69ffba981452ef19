// The meshes of a photomultiplier, from its profile.
#pragma once

#include <optional>

#include "geometry/shapes/tessellation/revolve.hpp"

namespace aktis {

/// The photomultiplier faces +z.
struct Pmt {
  Profile profile;       ///< of the outside of the glass, closed as by `revolve`
  double thickness = 0;  ///< of the glass
  double cathode_z = 0;  ///< the inner face is cathode from here up, and mirror below
  Profile cone;          ///< of the light cone; empty for none
};

struct PmtMeshes {
  Mesh glass;  ///< a closed solid: the whole envelope, with the two sheets inside it
  /// Sheets that share their rim and together enclose the vacuum. Normals point from the vacuum
  /// (inside) to the glass (outside).
  Mesh cathode, mirror;
  std::optional<Mesh> cone;  ///< a sheet, as from `revolve_sheet`
};

/// All meshes share one angular grid. Bad input throws InputError with no `where`.
PmtMeshes build_pmt(const Pmt& pmt, Tolerance tolerance = {});

/// The inner face of the glass. `outer` runs from the axis to the axis with the solid on its left,
/// and so does the result: the edge of the region that is at least `thickness` from it. Around a
/// concave corner that edge is an arc, made of tangents, `segments` to a circle, so the wall is
/// nowhere thinner than asked. Throws InputError unless the region is a single piece around
/// one interval of the axis.
Profile inward_offset(const Profile& outer, double thickness, int segments);

double distance_to_polyline(Point2 point, const Outline& polyline);

}  // namespace aktis
