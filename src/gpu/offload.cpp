#include "gpu/offload.hpp"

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

Decision decide_among_callers(Gpu& gpu, const Operation& operation, const Host& host, Situation situation) {
  const Decision alone = decide(operation, {host, gpu.cards()}, situation);
  // Only a call that would gain by itself counts as one of a crowd.
  if (alone.reason != Reason::faster || gpu.obstacle() ||
      !(situation.has_started || situation.mode == LIFTBLAS_GPU_AUTO))
    return alone;
  situation.busy_seconds = gpu.busy_seconds();
  const int callers = gpu.join_crowd();
  return callers > 1 || situation.busy_seconds > 0
             ? decide(operation, {shared_among(callers, host), gpu.cards()}, situation)
             : alone;
}

Decision choose_route(Gpu& gpu, const Operation& operation, const Host& host, Situation& situation) {
  const QuietArithmetic arithmetic;
  situation.has_started = gpu.has_started();
  Decision decision = is_steady(operation, situation) ? decide_on_both_cards(gpu, operation, host, situation)
                                                      : decide_among_callers(gpu, operation, host, situation);
  if (decision.gpu_seconds > 0) decision.reason = gpu.obstacle().value_or(decision.reason);
  if (decision.reason == Reason::start_up && gpu.seems_absent()) decision.reason = Reason::no_gpu;
  // Interval arithmetic relies on the BLAS rounding as it is told.
  if (means_gpu(decision.reason) && !arithmetic.caller_rounds_to_nearest()) decision.reason = Reason::rounding_mode;
  if (means_gpu(decision.reason)) decision.reason = operation.objection().value_or(decision.reason);
  return decision;
}

std::optional<Reason> wait_for_start(Gpu& gpu) try {
  Shield shield;
  return gpu.start(forever, shield);
} catch (const std::bad_alloc&) {
  return Reason::no_memory;
}

double patience_of(const Decision& decision, const Situation& situation) {
  const bool waits_for_start = situation.mode == LIFTBLAS_GPU_EAGER && !situation.has_started;
  return situation.mode == LIFTBLAS_GPU_ALWAYS || decision.belongs_to_gpu || waits_for_start
             ? forever
             : decision.cpu_seconds - decision.gpu_seconds;
}

// Leaves in `decision` why it did not succeed. `plan` stays null if it did not get so far.
void run_on_gpu(Gpu& gpu, const Operation& operation, const Host& host, const Situation& situation, Decision& decision,
                std::shared_ptr<Plan>& plan) {
  Shield shield;
  try {
    std::optional<Reason> failure = gpu.start(patience_of(decision, situation), shield);
    // The first estimate was for a presumed card.
    if (!failure && !situation.has_started)
      decision = decide(operation, {host, gpu.cards()}, {.mode = situation.mode, .has_started = true});
    const std::span<const Card> cards = gpu.cards();
    if (!failure && means_gpu(decision.reason)) {
      const std::size_t count = std::min<std::size_t>(decision.cards, cards.size());
      plan = operation.plan({host, cards.first(count), situation.mode, gpu.settings().verify});
      failure =
          gpu.run(plan, operation.self_test(), host, decision.gpu_seconds, patience_of(decision, situation), shield);
    }
    decision.reason = failure.value_or(decision.reason);
  } catch (const std::bad_alloc&) {
    decision.reason = Reason::no_memory;
  }
}

void conclude(Gpu& gpu, Plan& plan, Decision& decision) {
  Line complaint;
  complaint << "the GPU got a wrong result in ";
  if (plan.conclude(complaint)) {
    decision.redone = plan.redone();
    return;
  }
  decision.reason = Reason::wrong_result;
  gpu.drop(GpuFault::wrong_result, (complaint << ", and the CPU's has replaced it").text());
}

}  // namespace

bool offload(Gpu& gpu, const Operation& operation, const Host& host, Situation situation, Decision& decision) {
  decision = choose_route(gpu, operation, host, situation);
  // Only the start tells whether there is a card for it to belong to.
  if (decision.belongs_to_gpu && !situation.has_started) {
    const std::optional<Reason> failure = wait_for_start(gpu);
    decision = choose_route(gpu, operation, host, situation);
    if (means_gpu(decision.reason)) decision.reason = failure.value_or(decision.reason);
  }
  std::shared_ptr<Plan> plan;
  if (means_gpu(decision.reason)) run_on_gpu(gpu, operation, host, situation, decision, plan);
  if (!plan) return false;
  if (means_gpu(decision.reason)) conclude(gpu, *plan, decision);
  const bool is_complete = means_gpu(decision.reason) || plan->recover();
  // A handler that jumps out of free() would leave the heap locked.
  const Shield shield;
  plan.reset();
  return is_complete;
}

}  // namespace liftblas
