#include "blas/planner/tiled_call.hpp"

#include <deque>

#include "blas/planner/remainder.hpp"

namespace liftblas {
namespace {

Index bytes_to_hold(const Call& call, const OperandSet& operands) {
  Index bytes = 0;
  for (const Operand operand : all_operands) bytes += operands[operand] ? held_bytes(call, operand) : 0;
  return bytes;
}

bool take_memory(const Call& call, const Layout& layout, Device& device, Index& budget, TiledCall::Memory& memory) {
  OperandSet fresh{};
  for (const Operand operand : all_operands) fresh[operand] = memory.held[operand] && !memory.is_filled[operand];
  const Index bytes = std::max(layout.total(), device_alignment) + bytes_to_hold(call, fresh);
  // A little extra spares a program whose matrices grow an allocation on every call.
  DeviceBuffer rest = device.allocate(bytes, budget, std::min<Index>(bytes / 2, 256 << 20));
  if (!rest) return false;
  for (const Operand operand : all_operands) {
    if (!fresh[operand]) continue;
    DeviceBuffer later = rest.split(held_bytes(call, operand));
    memory.entries[operand] = {block_of(call, operand), {}, std::exchange(rest, std::move(later))};
  }
  memory.rings.push_back(std::move(rest));
  return true;
}

bool prove_same(Run& run, std::span<Candidate> doubted, Placer& placer, Pipeline& pipeline) {
  pipeline.hold_downloads(true);
  for (Candidate& candidate : doubted) {
    Candidate::Verdict verdict{};
    do {
      do placer.feed();
      while (pipeline.advance());
      verdict = candidate.compare_more(run);
    } while (verdict == Candidate::Verdict::pending);
    if (verdict == Candidate::Verdict::different) return false;
  }
  pipeline.hold_downloads(false);
  return true;
}

}  // namespace

Index held_bytes(const Call& call, Operand operand) {
  return Window::bytes_for(whole(extent_of(call, operand)), element_size(call.type));
}

std::optional<TiledCall::Part> TiledCall::fit_part(const Call& call, const Rect& region, Engine& engine,
                                                   std::size_t device, DeviceBudget& budget, Memory& memory) {
  for (TilingLimits limits = budget.limits;;) {
    const std::optional<Tiling> tiling =
        memory.is_one_block ? in_one_block(call) : choose_tiling(call, region, limits, budget.speed);
    if (!tiling) return {};
    const Share share{call, region, *tiling, memory.held};
    const Index held = bytes_to_hold(call, memory.held);
    const std::optional<Layout> layout = lay_out(share, budget.limits.memory_bytes - held);
    Index room = budget.limits.memory_bytes;
    if (layout &&
        take_memory(call, *layout, engine.device(device), held > 0 ? room : budget.limits.memory_bytes, memory))
      return Part{device, share, *layout};
    if (held > 0) {
      memory = {};
      continue;
    }
    // A tiling only estimates its memory; where the layout finds it short, a more modest one is tried.
    limits.memory_bytes = layout ? budget.limits.memory_bytes : limits.memory_bytes / 2;
  }
}

std::optional<TiledCall> TiledCall::fit(const Call& call, Engine& engine, std::span<DeviceBudget> budgets,
                                        Memory& memory) {
  double total_speed = 0;
  for (const DeviceBudget& budget : budgets) total_speed += budget.speed.flops_per_second;
  TiledCall tiled;
  double from = 0;
  for (std::size_t device = 0; device < budgets.size(); ++device) {
    DeviceBudget& budget = budgets[device];
    const double to = device + 1 == budgets.size() ? 1 : from + budget.speed.flops_per_second / total_speed;
    const Rect region = region_between(call, std::exchange(from, to), to, budget.limits.granule);
    if (region.empty()) continue;
    const std::optional<Part> part = fit_part(call, region, engine, device, budget, memory);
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

bool TiledCall::run(Run& run, Memory& memory, std::span<Committed> committed, std::span<Candidate> doubted) const {
  const Share& first = parts_.front().share;
  std::deque<Placer> placers;
  Pipeline* pipeline = nullptr;
  for (const auto& [device, share, layout] : parts_) {
    Traffic traffic = traffic_of(share.call, share.region, share.tiling);
    for (const Operand operand : all_operands)
      traffic.up_bytes -= memory.is_filled[operand] ? bytes_of(share.call, operand) : 0;
    const auto bytes = [](double count) { return static_cast<Index>(std::min(count, 1e18)); };
    pipeline = &run.open(device, {bytes(traffic.up_bytes), bytes(traffic.down_bytes)}, &committed[device]);
    Placer& placer =
        placers.emplace_back(share, layout, memory.rings[placers.size()].address(), *pipeline, run.options());
    for (const Operand operand : all_operands) {
      if (const auto& entry = memory.entries[operand])
        placer.hold(operand, entry->buffer.address(), memory.is_filled[operand]);
    }
    placer.feed();
  }
  if (!doubted.empty() && !prove_same(run, doubted, placers.back(), *pipeline)) {
    run.abandon_pipelines();
    return false;
  }
  if (!reads_result(first.call))
    run.prefault(matrix_of(first.call, Operand::c), extent_of(first.call, Operand::c), first.goes_backward());
  run.finish([&] {
    bool has_more = false;
    for (Placer& placer : placers) has_more |= placer.feed();
    return has_more;
  });
  return true;
}

void TiledCall::finish_on_cpu(const CpuBlas& blas, std::span<const Committed> committed) const {
  for (const Part& part : parts_) compute_remainder(blas, part.share, committed[part.device]);
}

}  // namespace liftblas
