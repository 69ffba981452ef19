// Counts the work of evaluating a boundary. It grows with the square or the cube of the number of
// operands that overlap in one place, which no limit on a tree's form can bound.
#pragma once

#include <cstdint>

#include "geometry/shapes/require.hpp"

namespace aktis {

class Effort {
 public:
  /// A step is about as long as making one node of a decision diagram.
  static constexpr std::int64_t curved_test = 16, stored_face = 64;

  void allow_for_face(bool is_flat) { left_ += is_flat ? 4'000 : 40'000; }

  /// Throws InputError with no `where` once the steps are used up.
  void spend(std::int64_t steps) {
    left_ -= steps;
    if (left_ < 0) refuse();
  }

  [[noreturn]] static void refuse() {
    refuse_shape(
        "too many of its faces overlap in one place to evaluate its boundary; make it of several "
        "solids");
  }

 private:
  std::int64_t left_ = 100'000'000;
};

}  // namespace aktis
