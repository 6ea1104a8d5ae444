#include <gtest/gtest.h>

#include "tests/support/places.hpp"

int main(int argc, char** argv) {
  using namespace liftblas::testing;
  ::testing::InitGoogleTest(&argc, argv);
  // Not by asking liftblas: a fault that hid the GPU from it would then skip the tests that should find that fault.
  const bool has_driver = liftblas::file_exists("/dev/nvidiactl") || liftblas::file_exists("/dev/dxg");
  if (on_real_gpu() && !(has_driver && LIFTBLAS_HAS_CUDA_MODULE)) {
    std::puts("skipped: there is no NVIDIA driver, or no CUDA module was built");
    return 77;
  }
  return RUN_ALL_TESTS();
}
