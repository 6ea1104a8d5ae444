// A GPU of the test's own, reached as the core reaches it.
#pragma once

#include <new>

#include "gpu/offload.hpp"
#include "tests/support/places.hpp"
#include "tests/support/problem.hpp"

namespace liftblas::testing {

// With blocks so small that a small matrix takes the paths of a large one. Resets the simulated device.
inline GpuOptions small_blocks(Index memory_bytes = 0) {
  new (&simulated()) sim::Controls;
  return {.settings = {.device_memory = memory_bytes, .device_module = on_real_gpu() ? "" : simulated_module()},
          .module_folder = build_file("lib"),
          .tiling = {.granule = 4, .smallest_block_bytes = 256},
          .slot_bytes = 2048};
}

// Described as slower than its bus, as a real card is on large matrices, so that plans begin with a lead in panels.
inline GpuOptions with_slow_card(GpuOptions options) {
  Gpu probe(options);
  probe.start_now(1);
  const std::string_view text = probe.state_text();
  options.profile = {.card = std::string(text.substr(0, text.find(" (device"))),
                     .link_rate = 1e9,
                     .single_flops = 2e9,
                     .double_flops = 1e9};
  return options;
}

inline GpuOptions real_blocks(Index memory_bytes = 0) {
  const GpuOptions small = small_blocks(memory_bytes);
  return {.settings = small.settings, .module_folder = small.module_folder};
}

// Completes the call by whichever route, and says which it was.
inline Reason run(Gpu& gpu, const Call& call, int threads = 2, liftblas_gpu_mode mode = LIFTBLAS_GPU_ALWAYS) {
  const Host host = describe_host({.threads = threads}, netlib(), threads);
  Decision decision;
  if (!offload(gpu, call, netlib(), host, {.mode = mode}, decision)) run_on_cpu(netlib(), call);
  return decision.reason;
}

}  // namespace liftblas::testing
