// The shapes of a photomultiplier, from its profile.
#pragma once

#include <optional>

#include "geometry/shapes/csg/csg.hpp"

namespace aktis {

/// The photomultiplier faces +z.
struct Pmt {
  Contour profile;                ///< of the outside of the glass, closed as by solid_profile
  double thickness = 0;           ///< of the glass
  double cathode_z = 0;           ///< the inner face is cathode from here up, and mirror below
  std::optional<Contour> cone{};  ///< the profile of the light cone
};

struct PmtShapes {
  CsgSolid glass;  ///< the whole envelope, with the two sheets inside it
  /// Sheets that share their rim and together enclose the vacuum. Normals point from the vacuum
  /// (inside) to the glass (outside).
  CsgSolid cathode, mirror;
  std::optional<CsgSolid> cone{};  ///< a sheet
};

/// Bad input throws InputError with no `where`.
PmtShapes build_pmt(const Pmt& pmt);

}  // namespace aktis
