// CPU or GPU, and why. A pure function.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "liftblas.h"
#include "router/keeping.hpp"
#include "router/machine.hpp"

namespace liftblas {

enum class Reason : std::uint8_t {
  // for the GPU
  faster,
  always,
  // for the CPU, from the router
  no_work,
  off,
  small,
  cpu_faster,
  start_up,
  busy,
  no_memory,
  // for the CPU, from the circumstances
  no_gpu,
  forked,
  rounding_mode,
  other_rank,
  no_solver,
  unfit_input,
  singular,
  graded,
  inaccurate,
  device_error,
  wrong_result,
};

inline constexpr int reason_count = static_cast<int>(Reason::wrong_result) + 1;

constexpr bool means_gpu(Reason reason) { return reason <= Reason::always; }

// Whether the call's numbers kept it from the GPU, as they would on any card.
constexpr bool lies_in_data(Reason reason) { return reason >= Reason::unfit_input && reason <= Reason::inaccurate; }

// One word for the log, and a phrase for people.
const char* name_of(Reason reason);
const char* explanation_of(Reason reason);

// Being slower than the CPU library is worse than missing a small gain, and its own times vary that much from run to
// run.
inline constexpr double safety_factor = 1.4;
// For a way that fails on some sound input, and then costs its time besides the CPU's.
inline constexpr double least_gain_of_shortcut = 2;
// No GPU call is faster than this, if the copy threads must be woken first.
inline constexpr double least_gpu_seconds = 110e-6;
// The driver, a context, the libraries and their first kernels.
inline constexpr double start_up_seconds = 0.6;
// With a server that was started ahead, and with one that a forked worker's parent has started.
inline constexpr double start_ahead_seconds = 5e-3;
inline constexpr double joining_seconds = 0.1;
// In `auto`, a call with a steady route is for the GPU only from this time on the CPU, since it may have to start it.
inline constexpr double least_steady_seconds = 20e-3;

// All that the router knows of a call.
class Costs {
 public:
  [[nodiscard]] virtual bool has_work() const = 0;
  // Too small to be worth an estimate, on any machine.
  [[nodiscard]] virtual bool is_tiny() const = 0;
  [[nodiscard]] virtual double cpu_seconds(const Host& host) const = 0;
  // On the first `cards` cards. Fails if the call cannot be made to fit, or be shared among so many.
  [[nodiscard]] virtual std::optional<double> gpu_seconds(const Machine& machine, int cards) const = 0;

  // The factor by which the GPU must be faster.
  [[nodiscard]] virtual double least_gain() const { return safety_factor; }

  // False where signs, order or basis are the solver's choice.
  [[nodiscard]] virtual bool has_unique_answer() const { return true; }
  // Such calls on one matrix must agree, whichever vectors they ask for. These two stand for them all.
  [[nodiscard]] virtual const Costs& without_vectors() const { return *this; }
  [[nodiscard]] virtual const Costs& with_vectors() const { return *this; }

 protected:
  ~Costs() = default;
};

struct Situation {
  liftblas_gpu_mode mode = LIFTBLAS_GPU_AUTO;
  bool has_started = false;
  double start_seconds = start_up_seconds;
  // What the GPU would have saved on earlier calls, had it been started.
  double savings_passed_up = 0;
  // Until another caller is done with the GPU.
  double busy_seconds = 0;
  // MPI ranks repeat each other's work. And the last bits of a call from within a CPU LAPACK can decide the order or
  // the basis of that routine's answer.
  bool needs_equal_bits = false;
};

// A steady route depends on the call's sizes and type, the settings and the machine alone, so that the same call gets
// the same answer.
inline bool is_steady(const Costs& call, const Situation& situation) {
  return situation.needs_equal_bits || !call.has_unique_answer();
}

struct Decision {
  Reason reason = Reason::no_work;
  double cpu_seconds = 0;
  double gpu_seconds = 0;  // 0 where it was not worked out
  int cards = 1;
  // Of a steady route. Such a call gets the GPU's signs and order, also if the CPU ends up serving it.
  bool belongs_to_gpu = false;
  // The GPU has begun on it, whatever the reason says of the end.
  bool was_attempted = false;
  // Why the GPU took a second way to its result, if it did.
  std::optional<Reason> redone;
  // Unless it is none, the GPU's estimate is for a card that holds the largest input.
  Proof counts_on = Proof::none;
  KeepingReport keeping;
};

Decision decide(const Costs& call, const Machine& machine, const Situation& situation);

}  // namespace liftblas
