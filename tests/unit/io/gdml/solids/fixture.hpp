// Converts solids and compares the results with Geant4's own answers.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <G4VSolid.hh>
#include <random>

#include "geometry/mesh/topology.hpp"
#include "geometry/shapes/shape.hpp"
#include "io/gdml/solids/solid_converter.hpp"

namespace aktis {

inline constexpr double degree = pi / 180;

/// The converted shape as a mesh, in the solid's frame.
inline Mesh mesh_of(const ConvertedSolid& solid) {
  Mesh mesh = tessellate(*solid.shape, 96);
  for (Vec3d& vertex : mesh.vertices) vertex = solid.placement.to_outer(vertex);
  return mesh;
}

/// Whether the mesh holds a point, by counting the triangles above it.
inline bool mesh_holds(const Mesh& mesh, const Vec3d& point) {
  int exits = 0;
  for (const auto& [i, j, k] : mesh.triangles) {
    const Vec3d a = mesh.vertices[i] - point, b = mesh.vertices[j] - point;
    const Vec3d c = mesh.vertices[k] - point;
    const double u = b.x * c.y - b.y * c.x, v = c.x * a.y - c.y * a.x, w = a.x * b.y - a.y * b.x;
    if (u > 0 && v > 0 && w > 0 && u * a.z + v * b.z + w * c.z > 0) ++exits;
    if (u < 0 && v < 0 && w < 0 && u * a.z + v * b.z + w * c.z < 0) --exits;
  }
  return exits > 0;
}

/// Matches a warning by its code, and by words of its place and message.
inline auto warning_of(const std::string& code, const std::string& words) {
  return testing::AllOf(testing::Field(&Diagnostic::code, code),
                        testing::Property(&Diagnostic::text, testing::HasSubstr(words)));
}

class Solids : public testing::Test {
 protected:
  /// Makes a solid, which Geant4's store owns.
  template <class Solid, class... Arguments>
  static Solid* make(const Arguments&... arguments) {
    return new Solid("piece", arguments...);
  }

  /// Expects a closed shape and no warning. Only points near the surface may differ from Geant4.
  Mesh expect_agreement(const G4VSolid* solid, bool mirrored = false) {
    SCOPED_TRACE(solid->GetEntityType());
    const ConvertedSolid converted = converter.convert(*solid, mirrored);
    EXPECT_THAT(warnings, testing::IsEmpty());
    warnings.clear();
    if (!converted.shape) {
      ADD_FAILURE() << "it came out empty";
      return {};
    }
    EXPECT_LT(orthonormality_error(converted.placement.rotation), 1e-14);
    Mesh mesh = mesh_of(converted);
    EXPECT_TRUE(topology(mesh).closed);
    EXPECT_EQ(count_differences(*solid, mesh, mirrored ? -1 : 1), 0);
    return mesh;
  }

  /// The facets' error bounds how much the volume may differ.
  Mesh expect_volume(const G4VSolid* solid, double volume) {
    Mesh mesh = expect_agreement(solid);
    EXPECT_NEAR(signed_volume(mesh), volume,
                area(mesh) * (mesh.facet_error + mesh.rounding) + 1e-12 * volume)
        << solid->GetEntityType();
    EXPECT_NEAR(signed_volume(mesh), volume, 0.01 * volume) << solid->GetEntityType();
    return mesh;
  }

  template <class Kind>
  Kind expect_primitive(const G4VSolid* solid) {
    expect_agreement(solid, true);
    expect_agreement(solid);
    const auto* primitive = std::get_if<Kind>(converter.convert(*solid).shape.get());
    EXPECT_NE(primitive, nullptr) << solid->GetEntityType();
    return primitive != nullptr ? *primitive : Kind{};
  }

  std::string refusal(const G4VSolid* solid) {
    try {
      converter.convert(*solid);
    } catch (const InputError& error) {
      return error.what();
    }
    return "accepted";
  }

  Warnings warnings;
  SolidConverter converter{warnings};

 private:
  static int count_differences(const G4VSolid& solid, const Mesh& mesh, double z_sign) {
    G4ThreeVector low, high;
    solid.BoundingLimits(low, high);
    std::mt19937 random(1);
    const auto between = [&](double a, double b) {
      return a + (b - a) * (1.1 * static_cast<double>(random()) / 0x1p32 - 0.05);
    };
    int differences = 0;
    for (int i = 0; i < 500; ++i) {
      const G4ThreeVector p{between(low.x(), high.x()), between(low.y(), high.y()),
                            between(low.z(), high.z())};
      const bool inside = solid.Inside(p) == kInside;
      if (inside == mesh_holds(mesh, {p.x(), p.y(), z_sign * p.z()})) continue;
      if ((inside ? solid.DistanceToOut(p) : solid.DistanceToIn(p)) > mesh.facet_error)
        ++differences;
    }
    return differences;
  }
};

}  // namespace aktis
