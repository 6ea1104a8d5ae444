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
  const auto& device = simulated();
  const int status = RUN_ALL_TESTS();
  // A fault sweep would take that for one of its own faults.
  if (device.misuses > 0) std::puts("FAILED: the simulated device was misused");
  return device.misuses > 0 ? 1 : status;
}
