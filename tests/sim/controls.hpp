// The simulated device's knobs and gauges. Each knob starts from a variable, LIFTBLAS_SIM_ and its name in capitals.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>

namespace liftblas::sim {

using Number = std::atomic<std::int64_t>;

inline constexpr int most_devices = 8;

struct Controls {
  Number devices{1};
  Number memory{std::int64_t{8} << 30};  // of each device
  // The longest pause before a queued operation, in microseconds. With -1 there are no queues: all runs at once.
  Number delay{30};
  Number compute_delay{0};  // a fixed pause before each computation, in microseconds
  Number seed{1};
  Number fp64_ratio{2};
  Number math_modes{3};
  // Operations from this one on, counted from 1, fail with the liftblas_device_status `failure`.
  Number fail_at{0};
  Number fail_count{1};
  Number failure{3};
  // Computations get one element wrong, from this one on.
  Number corrupt_at{0};
  Number corrupt_count{1};

  // A poll counts only when it finds its event, so that the count does not depend on timing.
  Number operations{0};
  Number computations{0};
  std::array<Number, most_devices> computations_on{};
  Number open_devices{0};
  Number allocated_bytes{0};
  Number pinned_bytes{0};
  Number uploaded_bytes{0};
  Number downloaded_bytes{0};
};

}  // namespace liftblas::sim

extern "C" [[gnu::visibility("default")]] liftblas::sim::Controls* liftblas_sim_controls();
