#include "router/router.hpp"

namespace liftblas {
namespace {

constexpr double least_gain_of_a_card = 1.1;

struct ReasonText {
  const char* name;
  const char* explanation;
};

constexpr std::array<ReasonText, reason_count> reason_texts{{
    {"faster", "the GPU is faster"},
    {"always", "LIFTBLAS_GPU is always"},
    {"no-work", "there is nothing to multiply"},
    {"off", "LIFTBLAS_GPU is off"},
    {"small", "the CPU is done before the GPU could begin"},
    {"cpu-faster", "the CPU is about as fast or faster, once the copies are counted"},
    {"start-up", "the gain so far would not pay for starting the GPU"},
    {"busy", "another thread had the GPU, or the loader that its start needs"},
    {"no-memory", "there was too little memory for the GPU route"},
    {"no-gpu", "no GPU is usable"},
    {"forked", "the process was forked in mid-call, or without the C library's fork"},
    {"rounding-mode", "the program has chosen a rounding mode that the GPU would ignore"},
    {"other-rank", "not all ranks of the grid could take a way through the GPU"},
    {"no-solver", "the GPU's solver library is missing, or cannot take this call"},
    {"unfit-input", "the data are not finite, or their sizes do not suit the GPU's solver or its emulation"},
    {"singular", "the matrix is singular or not definite, at least to rounding"},
    {"graded", "the matrix is so unevenly scaled that the GPU would lose its small values"},
    {"inaccurate", "the GPU's result for this matrix failed its check"},
    {"device-error", "the GPU failed, and the CPU finished the call"},
    {"wrong-result", "the GPU's result was wrong, and the CPU's replaced it"},
}};

// More cards can be slower, since they share the copy threads.
void estimate_gpu(const Costs& call, const Machine& machine, bool takes_all, Decision& decision) {
  const auto available = static_cast<int>(machine.cards.size());
  for (int cards = 1; cards <= available; ++cards) {
    const std::optional<double> seconds = call.gpu_seconds(machine, cards);
    if (!seconds) continue;
    if (!takes_all && decision.gpu_seconds > 0 && *seconds * least_gain_of_a_card >= decision.gpu_seconds) continue;
    decision.gpu_seconds = *seconds;
    decision.cards = cards;
  }
}

Reason compare(const Decision& decision, double least_gain, const Situation& situation) {
  if (decision.gpu_seconds == 0) return Reason::no_memory;
  if (situation.mode == LIFTBLAS_GPU_ALWAYS) return Reason::always;
  if (decision.gpu_seconds * least_gain >= decision.cpu_seconds) return Reason::cpu_faster;
  const double savings = situation.savings_passed_up + decision.cpu_seconds - decision.gpu_seconds;
  if (situation.mode == LIFTBLAS_GPU_AUTO && !situation.has_started && savings < situation.start_seconds)
    return Reason::start_up;
  const bool is_worth_waiting = (decision.gpu_seconds + situation.busy_seconds) * safety_factor < decision.cpu_seconds;
  return is_worth_waiting ? Reason::faster : Reason::busy;
}

Decision estimate(const Costs& call, const Machine& machine, const Situation& situation) {
  const bool always = situation.mode == LIFTBLAS_GPU_ALWAYS;
  Decision decision{Reason::small, call.cpu_seconds(machine.host)};
  if (!always && decision.cpu_seconds < least_gpu_seconds) return decision;
  estimate_gpu(call, machine, always, decision);
  decision.reason = compare(decision, call.least_gain(), situation);
  return decision;
}

Decision decide_steadily(const Costs& call, const Machine& machine, liftblas_gpu_mode mode) {
  if (mode == LIFTBLAS_GPU_AUTO && call.without_vectors().cpu_seconds(machine.host) < least_steady_seconds)
    return {Reason::small, call.cpu_seconds(machine.host)};
  const Situation ready{.mode = mode, .has_started = true};
  Decision decision = estimate(call, machine, ready);
  const Reason of_all =
      call.has_unique_answer() ? decision.reason : estimate(call.with_vectors(), machine, ready).reason;
  decision.belongs_to_gpu = means_gpu(of_all);
  if (!decision.belongs_to_gpu) decision.reason = of_all;
  return decision;
}

}  // namespace

const char* name_of(Reason reason) { return reason_texts[static_cast<std::size_t>(reason)].name; }

const char* explanation_of(Reason reason) { return reason_texts[static_cast<std::size_t>(reason)].explanation; }

Decision decide(const Costs& call, const Machine& machine, const Situation& situation) {
  if (!call.has_work()) return {Reason::no_work};
  if (situation.mode == LIFTBLAS_GPU_OFF) return {Reason::off};
  // Fronts apply the same limit without asking, and the log must not change a route.
  if (situation.mode != LIFTBLAS_GPU_ALWAYS && call.is_tiny()) return {Reason::small};
  return is_steady(call, situation)
             ? decide_steadily(call, {without_thread_limit(machine.host), machine.cards}, situation.mode)
             : estimate(call, machine, situation);
}

}  // namespace liftblas
