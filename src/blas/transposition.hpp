// NumPy transposes a matrix for LAPACK by one ?copy for each column, which takes longer than the GPU's factorisation.
// This tells such a series from other copies, and speeds it up.
#pragma once

#include <atomic>

#include "engine/strided_copy.hpp"
#include "system/function_ref.hpp"

namespace liftblas {

// A shorter vector stays in the cache for the next copy.
inline constexpr Index least_count_to_share = 1024;

class Transposition {
 public:
  // False if the copy is to go straight to the CPU BLAS. This costs a few nanoseconds.
  bool may_gain(const StridedCopy& copy);
  // `alone` has the CPU BLAS make the copy, and `threads` is how many the program allows. Signals stay open.
  void run(const StridedCopy& copy, FunctionRef<void()> alone, FunctionRef<int()> threads);
  void after_fork_in_child();

 private:
  void look_at_pace();
  void begin_series();

  // Where the next copy's scattered side starts, if the series goes on.
  std::atomic<const std::byte*> next_{nullptr};
  // Until copies come slowly, the clock is read only once in a while. Threads may race here, at no risk.
  std::atomic<unsigned> untimed_copies_{0};
  std::atomic<double> latest_look_{0};
  std::atomic<bool> is_slow_{false};
  // A place on the stack of the caller who owns the rest.
  std::atomic<const void*> owner_{nullptr};
  double latest_end_ = 0;
  double seconds_alone_ = 0;
  double elements_alone_ = 0;
  // What the helpers may still cost, beyond the time that the caller would have taken alone.
  double credit_ = 0;
  StridedCopyPool pool_;
};

}  // namespace liftblas
