// Converts solids and compares the results with Geant4's own answers.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <G4VSolid.hh>
#include <random>

#include "geometry/mesh/topology.hpp"
#include "geometry/shapes/faces/boundary.hpp"
#include "io/gdml/solids/solid_converter.hpp"

namespace aktis {

inline constexpr double degree = pi / 180;

/// The boundary of the converted shape, in the solid's frame and mirrored back if need be.
inline Boundary boundary_of(const ConvertedSolid& solid, bool mirrored = false) {
  CsgNode tree = as_operand(*solid.shape);
  tree.placement = scaling(1, 1, mirrored ? -1 : 1) * to_affine(solid.placement) * tree.placement;
  return CsgSolid(std::move(tree)).boundary();
}

inline double flat_area(const Boundary& boundary) {
  double sum = 0;
  for (const BoundaryFace& face : boundary.faces) sum += norm(area_normal(face.part.polygon())) / 2;
  return sum;
}

class Solids : public testing::Test {
 protected:
  /// Makes a solid, which Geant4's store owns.
  template <class Solid, class... Arguments>
  static Solid* make(const Arguments&... arguments) {
    return new Solid("piece", arguments...);
  }

  /// Expects no warning, and a shape that holds the same points as Geant4's solid.
  Boundary expect_agreement(const G4VSolid* solid, bool mirrored = false) {
    SCOPED_TRACE(solid->GetEntityType());
    const ConvertedSolid converted = converter.convert(*solid, mirrored);
    EXPECT_THAT(warnings, testing::IsEmpty());
    warnings.clear();
    if (!converted.shape) {
      ADD_FAILURE() << "it came out empty";
      return {};
    }
    EXPECT_LT(orthonormality_error(converted.placement.rotation), 1e-14);
    if (const auto* mesh = std::get_if<Mesh>(converted.shape.get())) {
      EXPECT_TRUE(topology(*mesh).closed);
    }
    Boundary boundary = boundary_of(converted, mirrored);
    EXPECT_EQ(count_differences(*solid, boundary), 0);
    return boundary;
  }

  /// For a solid whose faces are flat or twisted.
  Boundary expect_volume(const G4VSolid* solid, double volume) {
    Boundary boundary = expect_agreement(solid);
    const double error = boundary.facet_error > 0 ? 2e-3 : 1e-9;
    EXPECT_NEAR(boundary.volume() / volume, 1, error) << solid->GetEntityType();
    return boundary;
  }

  template <class Kind>
  Kind expect_primitive(const G4VSolid* solid) {
    expect_agreement(solid, true);
    expect_agreement(solid);
    const auto* primitive = std::get_if<Kind>(converter.convert(*solid).shape.get());
    EXPECT_NE(primitive, nullptr) << *solid;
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
  /// Tries points anywhere, and points 1 nm to either side of each face.
  static int count_differences(const G4VSolid& solid, const Boundary& boundary) {
    G4ThreeVector low, high;
    solid.BoundingLimits(low, high);
    std::mt19937 random(1);
    const auto between = [&](double a, double b) {
      return a + (b - a) * (1.1 * static_cast<double>(random()) / 0x1p32 - 0.05);
    };
    const auto place_of = [&](const Vec3d& p) { return solid.Inside({p.x, p.y, p.z}); };
    const double step = 1e-6 + 1.01 * boundary.facet_error;
    int differences = 0;
    for (int i = 0; i < 300; ++i) {
      const Vec3d p{between(low.x(), high.x()), between(low.y(), high.y()),
                    between(low.z(), high.z())};
      if ((place_of(p) == kInside) == (boundary.winding(p) > 0)) continue;
      differences += boundary.distance(p, step) < step && boundary.facet_error > 0 ? 0 : 1;
    }
    for (const BoundaryFace& face : boundary.faces) {
      if (!face.point || boundary.margin(face, *face.point) < 10 * step) continue;
      const Vec3d out = step * boundary.normal_at(face, *face.point);
      if (place_of(*face.point + out) == kInside || place_of(*face.point - out) == kOutside) {
        ++differences;
      }
    }
    return differences;
  }
};

}  // namespace aktis
