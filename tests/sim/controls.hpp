// The simulated device's knobs and gauges. Each knob starts from a variable, LIFTBLAS_SIM_ and its name in capitals.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>

namespace liftblas::sim {

using Number = std::atomic<std::int64_t>;

inline constexpr int most_devices = 8;

enum Corruption : std::uint8_t {
  one_element,     // the first is 1 too large
  zeros,           // the whole result
  missing_panel,   // the second quarter of each sum's terms
  stale_block,     // the first half of the columns keeps what was there
  swapped_blocks,  // the halves of the columns, or of the only column, change places
  huge_element     // the first is finite but its square is not, as when a bit of its exponent flips
};

inline constexpr std::array corruptions{one_element, zeros, missing_panel, stale_block, swapped_blocks, huge_element};

// What a spectral step can do wrong while it reports success.
enum SpectralFault : std::uint8_t {
  skewed_vector,   // the first leans towards the second
  repeated_pair,   // the first value and vectors take the second's place too
  shifted_value,   // the middle one is off by a thousandth of the largest
  reversed_values  // without their vectors
};

inline constexpr std::array spectral_faults{skewed_vector, repeated_pair, shifted_value, reversed_values};

template <class Real>
inline constexpr auto huge_value = static_cast<Real>(sizeof(Real) == sizeof(float) ? 0x1p100 : 0x1p600);

struct Controls {
  Number devices{1};
  Number memory{std::int64_t{8} << 30};  // of each device
  // The longest pause before a queued operation, in microseconds. With -1 there are no queues: all runs at once.
  Number delay{30};
  Number compute_delay{0};  // a pause before each computation, in microseconds; lowering it cuts one short
  Number seed{1};
  Number fp64_ratio{2};
  Number math_modes{3};
  Number emulated_bits{53};  // that emulated products keep of their factors
  // Operations from this one on, counted from 1, fail with the liftblas_device_status `failure`.
  Number fail_at{0};
  Number fail_count{1};
  Number failure{3};
  // Computations go wrong in the way of `corruption`, from this one on.
  Number corrupt_at{0};
  Number corrupt_count{1};
  Number corruption{one_element};
  // So many more eigenproblems and SVDs go wrong in the way of `spectral_fault`, if they are larger than the
  // self-test's.
  Number spectral_fault_count{0};
  Number spectral_fault{skewed_vector};
  // Operations from this one on block their calling thread for `block_for` microseconds, or while that is -1.
  Number block_at{0};
  Number block_count{1};
  Number block_for{-1};
  Number block_release{0};  // like `block_for`, for every release, unpin and close
  Number hung_devices{0};   // while bit 1 << ordinal is set, that device's queues start nothing
  Number taken_devices{0};  // likewise: another program has it
  Number unfit_devices{0};  // likewise: it has no math mode
  Number missing_steps{0};  // bit 1 << AnyStep::kind for each of the solver's steps that is unsupported
  Number exclusive{0};      // 1: the cards say that they are in an exclusive mode

  // A poll counts only when it finds its event, so that the count does not depend on timing.
  Number operations{0};
  Number misuses{0};  // which no client of ours may cause
  Number computations{0};
  std::array<Number, most_devices> computations_on{};
  Number open_devices{0};
  Number allocated_bytes{0};
  Number pinned_bytes{0};
  Number uploaded_bytes{0};
  Number downloaded_bytes{0};
  Number blocked_threads{0};  // by `block_at` or `block_release`, now
};

}  // namespace liftblas::sim

extern "C" [[gnu::visibility("default")]] liftblas::sim::Controls* liftblas_sim_controls();
