// Random CSG trees of all kinds of operand, and rays that are aimed at their hard places.
#pragma once

#include "tests/unit/geometry/csg/reference_solid.hpp"

namespace aktis::test {

/// How operands lie. In all but the first, sizes and positions are round numbers, so that faces and
/// edges coincide and curved surfaces touch.
enum class Alignment {
  random,
  exact,
  turned,     ///< as a whole
  perturbed,  ///< each operand is off by 1e-13 to 1e-6 mm or rad
  rounded,    ///< turned, with the meshes stored as floats
  huge,       ///< turned, with some operands a million times larger
};

/// All lies within 12 mm of the origin.
class RandomTree {
 public:
  RandomTree(Alignment alignment, int seed);

  ReferenceSolid tree(int operands);
  /// Each level adds an operand of half the usual size, or takes one away.
  ReferenceSolid chain(int depth);
  /// From 15 mm away: every other one at random, and the rest along the lines of the grid.
  Ray ray();
  bool coin() { return rng_.below(2) == 0; }

 private:
  double number(int least, int most);
  Rotation<double> grid_rotation();
  ReferenceSolid mesh();
  ReferenceProfile profile();
  ReferenceSolid huge_operand();
  ReferenceSolid operand(double size = 1);

  Alignment alignment_;
  Rng rng_;
  Affine pose_;
  double error_;
};

}  // namespace aktis::test
