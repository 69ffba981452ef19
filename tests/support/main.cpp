// The main of every test program that runs kernels.
#include <gtest/gtest.h>

#include <optional>

#include "backends/device/runtime/runtime.hpp"

namespace {

/// GoogleTest sets this up only if it runs a test, so a listing needs no device.
class Backends : public testing::Environment {
 public:
  void SetUp() override { runtime_.emplace(); }
  void TearDown() override { runtime_.reset(); }

 private:
  std::optional<aktis::Runtime> runtime_;
};

}  // namespace

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  testing::AddGlobalTestEnvironment(new Backends);  // GoogleTest deletes it
  return RUN_ALL_TESTS();
}
