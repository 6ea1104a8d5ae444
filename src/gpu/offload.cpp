#include "gpu/offload.hpp"

#include "gpu/route.hpp"

namespace liftblas {
namespace {

// Says why it did not succeed. `plan` stays null if it did not get so far.
std::optional<Reason> run_on_gpu(Gpu& gpu, const Operation& operation, const Host& host, liftblas_gpu_mode mode,
                                 const Choice& choice, std::shared_ptr<Plan>& plan, KeepingReport& report) {
  SignalBlock signal_block;
  try {
    const std::span<const Card> cards = gpu.cards();
    plan = operation.plan({host, cards.first(std::min<std::size_t>(choice.cards, cards.size())), mode,
                           gpu.settings().verify, choice.counts_on != Proof::none});
    return gpu.run(plan, operation.self_test(), host, choice.gpu_seconds, choice.timeout, choice.request, report,
                   signal_block);
  } catch (const std::bad_alloc&) {
    return Reason::no_memory;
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

bool offload_in_parts(Gpu& gpu, const Operation& operation, const Host& host, Situation situation, Decision& decision) {
  std::optional<Reason> reason;
  decision.keeping = {};
  const bool is_complete = operation.run_in_parts(gpu.cards()[0], [&](const Operation& part) {
    Decision own;
    const bool is_done = offload(gpu, part, host, situation, own);
    if (!reason || means_gpu(own.reason)) reason = own.reason;
    decision.keeping.uploaded_bytes += own.keeping.uploaded_bytes;
    return is_done;
  });
  decision.reason = reason.value_or(Reason::no_memory);
  return is_complete;
}

}  // namespace

bool offload(Gpu& gpu, const Operation& operation, const Host& host, Situation situation, Decision& decision) {
  const Choice choice = choose_route(gpu, operation, host, situation);
  decision = static_cast<const Decision&>(choice);
  if (!means_gpu(decision.reason)) return false;
  decision.was_attempted = true;
  if (operation.needs_parts(gpu.cards()[0])) return offload_in_parts(gpu, operation, host, situation, decision);
  std::shared_ptr<Plan> plan;
  decision.reason =
      run_on_gpu(gpu, operation, host, situation.mode, choice, plan, decision.keeping).value_or(decision.reason);
  if (!plan) return false;
  if (choice.counts_on != Proof::none) gpu.history().note_outcome(choice.request.input, decision.keeping);
  if (means_gpu(decision.reason)) conclude(gpu, *plan, decision);
  const bool is_complete = means_gpu(decision.reason) || plan->recover();
  {
    // A handler that jumps out of free() would leave the heap locked.
    const SignalBlock signal_block;
    plan.reset();
  }
  return is_complete ||
         (decision.reason == Reason::no_memory && offload_in_parts(gpu, operation, host, situation, decision));
}

}  // namespace liftblas
