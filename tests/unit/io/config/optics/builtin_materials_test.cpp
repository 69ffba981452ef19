#include "io/config/optics/builtin_materials.hpp"

#include <gtest/gtest.h>

#include <algorithm>

namespace aktis::test {
namespace {

double index_of(const char* material, double wavelength) {
  return builtin_material(material)->refractive_index.at(wavelength);
}

TEST(BuiltinMaterial, GivesKnownIndices) {
  EXPECT_NEAR(index_of("water", 589.3), 1.33299 * 1.000272,
              2e-5);  // the handbook's is relative to air
  EXPECT_NEAR(index_of("fused_silica", 587.56), 1.45846, 1e-5);
  EXPECT_NEAR(index_of("borosilicate", 587.56), 1.51680, 1e-5);
  EXPECT_NEAR(index_of("acrylic", 589.3), 1.491, 1e-3);
  EXPECT_NEAR(index_of("liquid_argon", 128), 1.35747, 2e-5);  // LArSoft's table
  // Sinnock and Smith, Phys. Rev. 181, 1297 (1969).
  EXPECT_NEAR(index_of("liquid_argon", 435.8), 1.2297, 1e-3);
  EXPECT_NEAR(index_of("liquid_xenon", 435.8), 1.4001, 3e-3);
  EXPECT_NEAR(index_of("liquid_xenon", 643.9), 1.3876, 1e-3);
  EXPECT_FALSE(builtin_material("steel"));
}

TEST(BuiltinMaterial, NobleLiquidsScatterTheirOwnLightAsPublished) {
  EXPECT_NEAR(builtin_material("liquid_argon")->rayleigh_length->at(128), 1000, 50);
  EXPECT_NEAR(builtin_material("liquid_xenon")->rayleigh_length->at(178), 411, 5);
}

TEST(BuiltinMaterial, EachHasNormalDispersionAndDoesNotAbsorb) {
  ASSERT_EQ(builtin_material_names().size(), 6U);
  for (const std::string_view name : builtin_material_names()) {
    const Material material = *builtin_material(name);
    const Curve& index = material.refractive_index;
    EXPECT_TRUE(std::is_sorted(index.x.begin(), index.x.end())) << name;
    EXPECT_TRUE(std::is_sorted(index.y.rbegin(), index.y.rend())) << name;
    EXPECT_GT(index.y.back(), 1.2) << name;
    EXPECT_FALSE(material.absorption_length) << name;
  }
}

}  // namespace
}  // namespace aktis::test
