// The optional components of this build. They are no constants, so that a test compiles to the same
// object in every build, and a compiler cache can serve it.
#pragma once

#include <gtest/gtest.h>

namespace aktis::test {

extern const bool has_assimp, has_geant4, has_kokkos_kernels, has_mpi, has_nlopt;

}  // namespace aktis::test

#define SKIP_UNLESS(condition) \
  if (!(condition)) GTEST_SKIP() << "This test needs a build with: " #condition
