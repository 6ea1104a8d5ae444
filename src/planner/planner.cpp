#include "planner/planner.hpp"

#include <cmath>

#include "planner/placement.hpp"
#include "planner/schedule.hpp"

namespace liftblas {
namespace {

std::optional<DevicePlan> plan_share(const Call& call, const Rect& region, const DeviceBudget& budget) {
  // A tiling only estimates its memory; where placement finds it short, a more modest one is tried.
  for (TilingLimits limits = budget.limits;; limits.memory_bytes /= 2) {
    const std::optional<Tiling> tiling = choose_tiling(call, region, limits, budget.speed);
    if (!tiling) return {};
    std::optional<DevicePlan> plan = place(call, make_schedule(call, region, *tiling), budget.limits.memory_bytes);
    if (plan) return plan;
  }
}

}  // namespace

Rect region_between(const Call& call, double from, double to, Index granule) {
  const Mask mask = mask_of(call, Operand::c);
  // Shares lie side by side across A where there is a side, which makes them independent even in place.
  const bool by_rows = has_side(call.family) ? call.side == Side::right : call.m > call.n;
  const Index extent = by_rows ? call.m : call.n;
  const auto edge = [&](double work) {
    if (work >= 1) return extent;
    const double share = mask.part == Uplo::upper   ? std::sqrt(work)
                         : mask.part == Uplo::lower ? 1 - std::sqrt(1 - work)
                                                    : work;
    // Rounded up, so that the first share is never empty.
    const auto edge = static_cast<Index>(share * static_cast<double>(extent) - 0.5);
    return work > 0 ? std::min(extent, round_up(edge + 1, granule)) : 0;
  };
  const Range range{edge(from), edge(to)};
  return mask.trim(by_rows ? Rect{range, {0, call.n}} : Rect{{0, call.m}, range});
}

std::optional<Plan> make_plan(const Call& call, std::span<const DeviceBudget> devices) {
  Plan plan{.matrices = {matrix_of(call, Operand::a), matrix_of(call, Operand::b), matrix_of(call, Operand::c)},
            .commits_backward = finishes_backward(call),
            .overwrites_result = !reads_result(call)};
  double total_speed = 0;
  for (const DeviceBudget& device : devices) total_speed += device.speed.flops_per_second;
  double from = 0;
  for (std::size_t device = 0; device < devices.size(); ++device) {
    const DeviceBudget& budget = devices[device];
    const double to = device + 1 == devices.size() ? 1 : from + budget.speed.flops_per_second / total_speed;
    const Rect region = region_between(call, from, to, budget.limits.granule);
    from = to;
    if (region.empty()) continue;
    std::optional<DevicePlan> share = plan_share(call, region, budget);
    if (!share) return {};
    share->device = device;
    plan.shares.push_back(std::move(*share));
  }
  return plan;
}

}  // namespace liftblas
