// A GPU of the test's own, reached as the core reaches it.
#pragma once

#include <gtest/gtest.h>

#include <new>

#include "blas/level3.hpp"
#include "blas/self_test.hpp"
#include "gpu/offload.hpp"
#include "system/for_each.hpp"
#include "tests/support/places.hpp"
#include "tests/support/problem.hpp"

namespace liftblas::testing {

inline void in_turn(std::size_t pieces, FunctionRef<void(std::size_t)> piece) {
  ASSERT_LE(pieces, most_pieces_at_once);
  for (std::size_t i = 0; i < pieces; ++i) piece(i);
}

struct RigOptions {
  Settings settings;
  GpuOptions gpu;
  TilingLimits tiling;
};

class Rig : private RigOptions, public Gpu {
 public:
  explicit Rig(const RigOptions& options) : RigOptions(options), Gpu(RigOptions::settings, gpu) {}
  using Gpu::settings;

  void start_now() { Gpu::start_now(std::array{product_self_test(Type::d), product_self_test(Type::s)}); }
  [[nodiscard]] const TilingLimits& limits() const { return tiling; }
};

// With blocks so small that a small matrix takes the paths of a large one. Resets the simulated device.
inline RigOptions small_blocks(Index memory_bytes = 0) {
  const std::int64_t misuses = simulated().misuses;
  new (&simulated()) sim::Controls;
  simulated().misuses = misuses;
  return {.settings = {.device_memory = memory_bytes, .device_module = on_real_gpu() ? "" : simulated_module()},
          .gpu = {.module_folder = build_file("lib"), .emulation_test = emulation_self_test(), .ring_bytes = 16 * 2048},
          .tiling = {.granule = 4, .smallest_block_bytes = 256}};
}

// A second client, so that a sweep's many rigs do not each start a server.
class ServerKeeper {
  Heartbeat heartbeat_;
  Connection connection_{ServerAddress(build_file("lib"), on_real_gpu() ? "" : simulated_module()), heartbeat_, 4096};
};

// Described as slower than its bus, as a real card is on large matrices, so that plans begin with a lead in panels.
inline RigOptions with_slow_card(RigOptions options) {
  Rig probe(options);
  probe.start_now();
  const std::string_view text = probe.state_text();
  options.gpu.profile = {.card = std::string(text.substr(0, text.find(" (device"))),
                         .link_rate = 1e9,
                         .single_flops = 2e9,
                         .double_flops = 1e9};
  return options;
}

inline RigOptions real_blocks(Index memory_bytes = 0) {
  const RigOptions small = small_blocks(memory_bytes);
  return {.settings = small.settings,
          .gpu = {.module_folder = small.gpu.module_folder, .emulation_test = small.gpu.emulation_test}};
}

// Completes the call by whichever route, and says which it was.
inline Reason run(Rig& gpu, const Call& call, int threads = 2, liftblas_gpu_mode mode = LIFTBLAS_GPU_ALWAYS) {
  const Host host = describe_host({.threads = threads}, netlib(), threads);
  Decision decision;
  if (!offload(gpu, Level3(call, netlib(), gpu.limits()), host, {.mode = mode}, decision)) run_on_cpu(netlib(), call);
  return decision.reason;
}

}  // namespace liftblas::testing
