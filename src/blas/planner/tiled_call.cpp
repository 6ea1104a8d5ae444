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

bool take_memory(const Share& share, const Layout& layout, Device& device, Index& budget, TiledCall::Memory& memory,
                 Moment begun) {
  // A little extra spares a program whose matrices grow an allocation on every call.
  const auto allocate = [&](Index bytes, Index& most) {
    return device.allocate(bytes, most, std::min<Index>(bytes / 2, 256 << 20));
  };
  const Index held_bytes = layout.bytes[Layout::held];
  if (share.held) memory.held = device.store().take(in_host(share.call, *share.held), begun);
  Index beside_held = budget;
  DeviceBuffer rings = memory.held ? allocate(layout.total() - held_bytes, beside_held) : DeviceBuffer();
  memory.is_held_filled = static_cast<bool>(rings);
  if (!rings) {
    memory.held.reset();
    rings = allocate(layout.total(), budget);
    if (!rings) return false;
    if (share.held) {
      DeviceBuffer rest = rings.split(held_bytes);
      memory.held = {in_host(share.call, *share.held), next_moment(), std::exchange(rings, std::move(rest))};
    }
  }
  memory.rings.push_back(std::move(rings));
  return true;
}

}  // namespace

std::optional<TiledCall::Part> TiledCall::fit_part(const Call& call, const Rect& region, Engine& engine,
                                                   std::size_t device, DeviceBudget& budget, Memory& memory,
                                                   std::optional<Moment> begun) {
  for (TilingLimits limits = budget.limits;;) {
    const std::optional<Tiling> tiling = choose_tiling(call, region, limits, budget.speed);
    if (!tiling) return {};
    Share share{call, region, *tiling};
    if (begun) share.held = factor_to_hold(call, budget.limits.memory_bytes);
    if (share.held && !lay_out(share, budget.limits.memory_bytes)) share.held.reset();
    const std::optional<Layout> layout = lay_out(share, budget.limits.memory_bytes);
    if (layout && take_memory(share, *layout, engine.device(device), budget.limits.memory_bytes, memory,
                              begun.value_or(Moment{})))
      return Part{device, share, *layout};
    // A tiling only estimates its memory; where the layout finds it short, a more modest one is tried.
    limits.memory_bytes = layout ? budget.limits.memory_bytes : limits.memory_bytes / 2;
  }
}

std::optional<TiledCall> TiledCall::fit(const Call& call, Engine& engine, std::span<DeviceBudget> budgets,
                                        Memory& memory, std::optional<Moment> begun) {
  double total_speed = 0;
  for (const DeviceBudget& budget : budgets) total_speed += budget.speed.flops_per_second;
  TiledCall tiled;
  double from = 0;
  for (std::size_t device = 0; device < budgets.size(); ++device) {
    DeviceBudget& budget = budgets[device];
    const double to = device + 1 == budgets.size() ? 1 : from + budget.speed.flops_per_second / total_speed;
    const Rect region = region_between(call, std::exchange(from, to), to, budget.limits.granule);
    if (region.empty()) continue;
    const std::optional<Part> part =
        fit_part(call, region, engine, device, budget, memory, budgets.size() == 1 ? begun : std::nullopt);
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

void TiledCall::run(Run& run, Memory& memory, std::span<Committed> committed) const {
  const Share& first = parts_.front().share;
  const bool reuses = memory.is_held_filled;
  std::deque<Placer> placers;
  for (const auto& [device, share, layout] : parts_) {
    Traffic traffic = traffic_of(share.call, share.region, share.tiling);
    if (reuses) traffic.up_bytes -= bytes_of(first.call, first.held->operand);
    const auto bytes = [](double count) { return static_cast<Index>(std::min(count, 1e18)); };
    Pipeline& pipeline = run.open(device, {bytes(traffic.up_bytes), bytes(traffic.down_bytes)}, &committed[device]);
    placers.emplace_back(share, layout, memory.held ? memory.held->buffer.address() : 0,
                         memory.rings[placers.size()].address(), pipeline, run.options());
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
  if (memory.held) run.engine().device(parts_.front().device).store().put(std::move(*memory.held));
}

void TiledCall::finish_on_cpu(const CpuBlas& blas, std::span<const Committed> committed) const {
  for (const Part& part : parts_) compute_remainder(blas, part.share, committed[part.device]);
}

}  // namespace liftblas
