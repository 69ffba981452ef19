// The inputs of the render kernels: the styled scene, the camera and the cut plane.
#pragma once

#include <cstdint>

#include "core/math/colour.hpp"
#include "geometry/navigation/geometry_view.hpp"

namespace aktis {

/// How a placed solid is drawn.
struct alignas(16) SolidStyle {
  PackedColour front = 0, back = 0;  ///< seen from outside and from within; their alpha is not read
  /// Opacities out of 255: of a face; of one that stands between the eye and the detector's centre;
  /// and of the solid's section in the cut plane.
  std::uint8_t opacity = 0, near_opacity = 0, section_opacity = 0;
  bool transparent = false;  ///< light may pass its faces
};

/// A volume's solid and its mother volume. A mother's index is always below its daughter's.
struct alignas(8) VolumeParent {
  std::uint32_t solid = none, mother = world_volume;
};

/// The geometry with the tables that say how to draw it.
struct RenderScene {
  GeometryView geometry;
  const SolidStyle* solid_styles = nullptr;
  const VolumeParent* parents = nullptr;
  const PackedColour* surfaces = nullptr;  ///< if not null, these replace the solids' colours
  const PackedColour* channels = nullptr;  ///< if not null, channels' colours; alpha 0 for none
  Vec3d lower, upper;                      ///< of the world
  Vec3d centre;                            ///< of the detector
  float radius = 1;
  bool two_sided = false;  ///< the two sides of a sheet differ
};

/// A pinhole camera. Pixels are counted from the top left.
struct PinholeCamera {
  Vec3d eye;
  Vec3f forward, right, up;  ///< unit vectors
  float pitch = 0;           ///< a pixel's size at a distance of 1
  std::uint32_t width = 0, height = 0;

  AKTIS_FUNCTION Vec3f direction(float x, float y) const {
    const float across = pitch * (x - 0.5F * static_cast<float>(width));
    const float along = pitch * (0.5F * static_cast<float>(height) - y);
    return normalized(fma(across, right, fma(along, up, forward)));
  }
};

/// Hides the points p with normal . p > offset.
struct CutPlane {
  Vec3d normal;  ///< a unit vector, or 0 for no cut
  double offset = 0;

  AKTIS_FUNCTION double height(const Vec3d& point) const { return dot(normal, point) - offset; }
};

/// One view, and the rows of it to be drawn.
struct RenderParams {
  PinholeCamera camera;
  CutPlane cut;
  std::uint32_t eye_volume = none;  ///< none outside the world
  std::uint32_t eye_medium = 0;
  std::uint32_t first_row = 0, rows = 0;
  std::uint32_t samples = 1;  ///< the most rays for a pixel
  PackedColour background_top = 0, background_bottom = 0;
};

}  // namespace aktis
