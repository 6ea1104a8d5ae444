#include "planner/placement.hpp"

#include <algorithm>
#include <array>

#include "planner/window.hpp"

namespace liftblas {
namespace {

// The two inputs of an operation stream through separate rings, so that one cannot evict the other.
enum Pool { kept, first_input, second_input, result, pool_count };

using PoolSizes = std::array<Index, pool_count>;

struct Demand {
  PoolSizes largest{};
  PoolSizes total{};

  void add(Pool pool, Index bytes) {
    largest[pool] = std::max(largest[pool], bytes);
    total[pool] += bytes;
  }
};

Demand demand_of(const Schedule& schedule, Index element_size) {
  Demand demand;
  std::vector<Block> resident;
  Index kept_bytes = 0;
  Rect open;
  const auto stream = [&](Pool pool, const Block& block) {
    const auto covers = [&](const Block& other) {
      return other.operand == block.operand && other.rect.contains(block.rect);
    };
    if (block.rect.empty() || covers({Operand::c, open})) return;
    if (std::none_of(resident.begin(), resident.end(), covers)) {
      demand.add(pool, Window::bytes_for(block.rect, element_size));
    }
  };
  for (const Instruction& instruction : schedule) {
    if (const auto* keep = std::get_if<Keep>(&instruction)) {
      resident.push_back(keep->block);
      kept_bytes += Window::bytes_for(keep->block.rect, element_size);
      demand.total[kept] = demand.largest[kept] = std::max(demand.largest[kept], kept_bytes);
    } else if (std::holds_alternative<Forget>(instruction)) {
      resident.clear();
      kept_bytes = 0;
    } else if (const auto* opened = std::get_if<Open>(&instruction)) {
      open = opened->rect;
      demand.add(result, Window::bytes_for(open, element_size));
    } else if (const auto* part = std::get_if<BlockCall>(&instruction)) {
      stream(first_input, part->a);
      stream(second_input, part->b);
    }
  }
  return demand;
}

// A ring must hold its largest window. Spare memory makes room for more, which lets the queues overlap.
std::optional<PoolSizes> pool_sizes(const Demand& demand, Index memory_bytes) {
  PoolSizes sizes = demand.largest;
  Index spare = memory_bytes;
  for (const Index size : sizes) spare -= size;
  if (spare < 0) return {};
  constexpr int most_windows = 4;
  for (int windows = 2; windows <= most_windows; ++windows) {
    for (const Pool pool : {first_input, second_input, result}) {
      const Index wanted = std::min(windows * demand.largest[pool], demand.total[pool]);
      const Index extra = std::min(wanted - sizes[pool], spare / 256 * 256);
      sizes[pool] += extra;
      spare -= extra;
    }
  }
  return sizes;
}

class Placer {
 public:
  Placer(const Call& call, const PoolSizes& sizes) : call_(call) {
    for (const Index size : sizes) {
      rings_.emplace_back(Range{plan_.memory_bytes, plan_.memory_bytes + size}, element_size(call.type));
      plan_.memory_bytes += size;
    }
  }

  void operator()(const Keep& keep) { rings_[kept].allocate(keep.block); }

  void operator()(const Forget& /*unused*/) { rings_[kept].clear(); }

  void operator()(const Open& open) { open_ = &rings_[result].allocate({Operand::c, open.rect}); }

  void operator()(const BlockCall& part) {
    Compute compute{.call = part.call, .c = open_->view_of(part.c)};
    // Placing one input may evict the window in which the other was found, but never one made for it.
    window_for(part.a, first_input);
    if (!part.b.rect.empty()) window_for(part.b, second_input);
    compute.a = read(part.a, window_for(part.a, first_input));
    if (!part.b.rect.empty()) compute.b = read(part.b, window_for(part.b, second_input));
    if (reads_result(part.call)) {
      read({Operand::c, part.c}, *open_);
    } else {
      open_->fill(part.c);
    }
    compute.after = {.uploads = plan_.uploads.size(), .downloads = open_->earlier_uses.downloads};
    plan_.computes.push_back(compute);
    open_->uses.computes = plan_.computes.size();
  }

  void operator()(const Commit& commit) {
    plan_.downloads.push_back(
        {Operand::c, commit.rect, open_->view_of(commit.rect), {.computes = plan_.computes.size()}});
    open_->uses.downloads = plan_.downloads.size();
  }

  DevicePlan finish() && { return std::move(plan_); }

 private:
  Window& window_for(const Block& block, Pool pool) {
    for (const Pool searched : {kept, result, first_input, second_input}) {
      if (Window* window = rings_[searched].find(block)) return *window;
    }
    return rings_[pool].allocate(block);
  }

  // Uploads what `window` lacks of `block`, for the operation that comes next.
  DeviceView read(const Block& block, Window& window) {
    for (const Rect& missing : window.fill(block.rect)) {
      const Rect rect = mask_of(call_, block.operand).trim(missing);
      if (rect.empty()) continue;
      Prerequisites after = window.earlier_uses;
      if (block.operand == Operand::c && &window != open_) after.commits = commits_writing(rect);
      plan_.uploads.push_back({block.operand, rect, window.view_of(rect), after});
    }
    window.uses.computes = plan_.computes.size() + 1;
    return window.view_of(block.rect);
  }

  // A solve too large for the card reads its finished blocks back from the caller's memory.
  [[nodiscard]] std::size_t commits_writing(const Rect& rect) const {
    std::size_t count = call_.family == Family::trsm ? plan_.downloads.size() : 0;
    while (count > 0 && !plan_.downloads[count - 1].rect.overlaps(rect)) --count;
    return count;
  }

  const Call& call_;
  std::vector<Ring> rings_;
  Window* open_ = nullptr;
  DevicePlan plan_;
};

}  // namespace

std::optional<DevicePlan> place(const Call& call, const Schedule& schedule, Index memory_bytes) {
  const std::optional<PoolSizes> sizes = pool_sizes(demand_of(schedule, element_size(call.type)), memory_bytes);
  if (!sizes) return {};
  Placer placer(call, *sizes);
  for (const Instruction& instruction : schedule) std::visit(placer, instruction);
  return std::move(placer).finish();
}

}  // namespace liftblas
