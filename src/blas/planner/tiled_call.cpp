#include "blas/planner/tiled_call.hpp"

#include <deque>

#include "blas/planner/remainder.hpp"

namespace liftblas {
namespace {

std::optional<Block> factor_to_hold(const Call& call, Index memory_bytes) {
  if (call.family != Family::gemm) return {};
  const Operand larger = call.m >= call.n || shares_factor(call) ? Operand::a : Operand::b;
  const Extent extent = extent_of(call, larger);
  if (std::max(extent.rows, extent.cols) > largest_extent) return {};
  if (Window::bytes_for(whole(extent), element_size(call.type)) > memory_bytes / 2) return {};
  return Block{larger, whole(extent)};
}

HostBlock in_host(const Call& call, const Block& whole_input) {
  return {matrix_of(call, whole_input.operand), extent_of(call, whole_input.operand)};
}

}  // namespace

std::optional<TiledCall::Part> TiledCall::fit_part(const Call& call, const Rect& region, Engine& engine,
                                                   std::size_t device, DeviceBudget& budget, bool may_hold) {
  for (TilingLimits limits = budget.limits;;) {
    const std::optional<Tiling> tiling = choose_tiling(call, region, limits, budget.speed);
    if (!tiling) return {};
    Share share{call, region, *tiling};
    if (may_hold) share.held = factor_to_hold(call, budget.limits.memory_bytes);
    if (share.held && !lay_out(share, budget.limits.memory_bytes)) share.held.reset();
    const std::optional<Layout> layout = lay_out(share, budget.limits.memory_bytes);
    if (layout && engine.device(device).make_room(layout->total(), budget.limits.memory_bytes))
      return Part{device, share, *layout};
    // A tiling only estimates its memory; where the layout finds it short, a more modest one is tried.
    limits.memory_bytes = layout ? budget.limits.memory_bytes : limits.memory_bytes / 2;
  }
}

std::optional<TiledCall> TiledCall::fit(const Call& call, Engine& engine, std::span<DeviceBudget> budgets,
                                        std::optional<Moment> begun) {
  double total_speed = 0;
  for (const DeviceBudget& budget : budgets) total_speed += budget.speed.flops_per_second;
  TiledCall tiled;
  if (begun) tiled.begun_ = *begun;
  double from = 0;
  for (std::size_t device = 0; device < budgets.size(); ++device) {
    DeviceBudget& budget = budgets[device];
    const double to = device + 1 == budgets.size() ? 1 : from + budget.speed.flops_per_second / total_speed;
    const Rect region = region_between(call, std::exchange(from, to), to, budget.limits.granule);
    if (region.empty()) continue;
    const std::optional<Part> part = fit_part(call, region, engine, device, budget, begun && budgets.size() == 1);
    if (!part) return {};
    tiled.parts_.push_back(*part);
  }
  return tiled;
}

Index TiledCall::memory_bytes() const {
  Index bytes = 0;
  for (const Part& part : parts_) bytes = std::max(bytes, part.layout.total());
  return bytes;
}

void TiledCall::run(Run& run, std::span<Committed> committed, Index offset) const {
  const Share& first = parts_.front().share;
  Device& holder = run.engine().device(parts_.front().device);
  std::optional<HeldInput> held = holder.held_input();
  const bool reuses = first.held && held && held->serves(in_host(first.call, *first.held), begun_);
  if (first.held && !reuses) held = HeldInput{in_host(first.call, *first.held), next_moment()};

  std::deque<Placer> placers;
  for (const auto& [device, share, layout] : parts_) {
    Traffic traffic = traffic_of(share.call, share.region, share.tiling);
    if (reuses) traffic.up_bytes -= bytes_of(first.call, first.held->operand);
    const auto bytes = [](double count) { return static_cast<Index>(std::min(count, 1e18)); };
    Pipeline& pipeline = run.open(device, {bytes(traffic.up_bytes), bytes(traffic.down_bytes)}, &committed[device]);
    placers.emplace_back(share, layout, pipeline.device().memory_address() + offset, pipeline, run.options());
    if (reuses) placers.back().reuse_held_input();
    placers.back().feed();
  }
  if (!reads_result(first.call))
    run.prefault(matrix_of(first.call, Operand::c), extent_of(first.call, Operand::c), first.goes_backward());
  run.finish([&] {
    bool has_more = false;
    for (Placer& placer : placers) has_more |= placer.feed();
    return has_more;
  });
  if (first.held) holder.hold(held);
}

void TiledCall::finish_on_cpu(const CpuBlas& blas, std::span<const Committed> committed) const {
  for (const Part& part : parts_) compute_remainder(blas, part.share, committed[part.device]);
}

}  // namespace liftblas
