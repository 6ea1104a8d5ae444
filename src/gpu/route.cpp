#include "gpu/route.hpp"

#include "gpu/keeping/kept_costs.hpp"
#include "gpu/keeping/request.hpp"

namespace liftblas {
namespace {

// The card that is presumed before the start has its say after it too, or the start would change the route.
Decision decide_on_both_cards(const Gpu& gpu, const Operation& operation, const Host& host,
                              const Situation& situation) {
  Card presumed = gpu.options().first_look.card;
  presumed.memory_bytes = INT64_MAX / 2;
  Decision decision = decide(operation, {host, {&presumed, 1}}, situation);
  if (decision.belongs_to_gpu && gpu.has_started()) decision = decide(operation, {host, gpu.cards()}, situation);
  decision.belongs_to_gpu &= !gpu.is_absent();
  return decision;
}

Decision decide_among_callers(Gpu& gpu, const Costs& operation, const Host& host, Situation situation) {
  const Decision alone = decide(operation, {host, gpu.cards()}, situation);
  // Only a call that would gain by itself counts among those that want the GPU.
  if (alone.reason != Reason::faster || gpu.obstacle() ||
      !(situation.has_started || situation.mode == LIFTBLAS_GPU_AUTO))
    return alone;
  situation.busy_seconds = gpu.busy_seconds();
  const int callers = gpu.count_caller_in();
  return callers > 1 || situation.busy_seconds > 0
             ? decide(operation, {shared_among(callers, host), gpu.cards()}, situation)
             : alone;
}

double timeout_of(const Decision& decision, const Situation& situation) {
  const bool waits_for_start = situation.mode == LIFTBLAS_GPU_EAGER && !situation.has_started;
  return situation.mode == LIFTBLAS_GPU_ALWAYS || decision.belongs_to_gpu || waits_for_start
             ? forever
             : decision.cpu_seconds - decision.gpu_seconds;
}

Choice decide_now(Gpu& gpu, const Operation& operation, const Costs& costs, const Host& host,
                  const Situation& situation) {
  const QuietArithmetic arithmetic;
  Decision decision = is_steady(operation, situation) ? decide_on_both_cards(gpu, operation, host, situation)
                                                      : decide_among_callers(gpu, costs, host, situation);
  if (decision.gpu_seconds > 0) decision.reason = gpu.obstacle().value_or(decision.reason);
  if (decision.reason == Reason::start_up && gpu.seems_absent()) decision.reason = Reason::no_gpu;
  // Interval arithmetic relies on the BLAS rounding as it is told.
  if (means_gpu(decision.reason) && !arithmetic.caller_rounds_to_nearest()) decision.reason = Reason::rounding_mode;
  if (means_gpu(decision.reason)) decision.reason = operation.objection().value_or(decision.reason);
  return {decision, timeout_of(decision, situation)};
}

std::optional<Reason> wait_for_start(Gpu& gpu, double timeout) try {
  SignalBlock signal_block;
  return gpu.start(timeout, signal_block);
} catch (const std::bad_alloc&) {
  return Reason::no_memory;
}

Choice choose_by(const Costs& costs, Gpu& gpu, const Operation& operation, const Host& host, Situation situation) {
  situation.has_started = gpu.has_started();
  Choice choice = decide_now(gpu, operation, costs, host, situation);
  // Only the start tells whether there is a card for a call to belong to.
  if (situation.has_started || !(means_gpu(choice.reason) || choice.belongs_to_gpu)) return choice;
  const std::optional<Reason> failure = wait_for_start(gpu, choice.timeout);
  if (choice.belongs_to_gpu) {
    situation.has_started = gpu.has_started();
    choice = decide_now(gpu, operation, costs, host, situation);
  } else if (!failure) {
    // The first estimate was for a presumed card.
    const QuietArithmetic arithmetic;
    const Decision decision = decide(costs, {host, gpu.cards()}, {.mode = situation.mode, .has_started = true});
    choice = {decision, timeout_of(decision, situation)};
  }
  if (means_gpu(choice.reason)) choice.reason = failure.value_or(choice.reason);
  return choice;
}

}  // namespace

Choice choose_route(Gpu& gpu, const Operation& operation, const Host& host, Situation situation) {
  if (gpu.is_in_host_step()) return {{Reason::busy}};
  const char* why_untracked = nullptr;
  KeepingRequest request;
  {
    const QuietArithmetic arithmetic;
    request =
        request_keeping(gpu.history(), operation, {host, gpu.cards()}, situation, gpu.settings().keep, why_untracked);
  }
  Choice choice = request.proof == Proof::none
                      ? choose_by(operation, gpu, operation, host, situation)
                      : choose_by(KeptCosts(operation, request.proof), gpu, operation, host, situation);
  choice.request = request;
  choice.counts_on = request.proof;
  choice.keeping.why_untracked = why_untracked;
  return choice;
}

bool still_pays(const Costs& call, const Route& route, std::span<const Card> as_found) {
  return means_gpu(decide(call, {route.host, as_found}, {.mode = route.mode, .has_started = true}).reason);
}

}  // namespace liftblas
