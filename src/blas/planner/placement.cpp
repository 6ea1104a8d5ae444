#include "blas/planner/placement.hpp"

#include <algorithm>
#include <utility>

#include "blas/kernel.hpp"

namespace liftblas {
namespace {

struct Demand {
  Layout largest;
  Layout total;

  void add(Layout::Use use, Index bytes) {
    largest.bytes[use] = std::max(largest.bytes[use], bytes);
    total.bytes[use] += bytes;
  }
};

Demand demand_of(const Share& share) {
  const auto bytes_for = [&](const Rect& rect) { return Window::bytes_for(rect, element_size(share.call.type)); };
  Demand demand;
  std::vector<Block> resident;
  Index kept_bytes = 0;
  Rect open;
  const auto stream = [&](Layout::Use use, const Block& block) {
    const auto covers = [&](const Block& other) {
      return other.operand == block.operand && other.rect.contains(block.rect);
    };
    if (block.rect.empty() || covers({Operand::c, open}) || std::ranges::any_of(resident, covers)) return;
    if (share.held[block.operand]) return;
    // A step that was left out may read a block of this size the other way round, which is padded differently.
    demand.add(use, std::max(bytes_for(block.rect), bytes_for(block.rect.transposed())));
  };
  for (const Instruction& instruction : make_schedule(share, Detail::abridged)) {
    if (const auto* keep = std::get_if<Keep>(&instruction)) {
      resident.push_back(keep->block);
      kept_bytes += bytes_for(keep->block.rect);
      demand.add(Layout::kept, kept_bytes);
    } else if (std::holds_alternative<Forget>(instruction)) {
      resident.clear();
      kept_bytes = 0;
    } else if (const auto* opened = std::get_if<Open>(&instruction)) {
      open = opened->rect;
      if (!share.held[Operand::c]) demand.add(Layout::result, bytes_for(open));
    } else if (const auto* part = std::get_if<BlockCall>(&instruction)) {
      stream(Layout::first_input, part->a);
      stream(Layout::second_input, part->b);
    }
  }
  return demand;
}

}  // namespace

// A ring must hold its largest window. Spare memory makes room for more, which lets the queues overlap.
std::optional<Layout> lay_out(const Share& share, Index memory_bytes) {
  const Demand demand = demand_of(share);
  Layout layout = demand.largest;
  if (layout.total() > memory_bytes) return {};
  constexpr int most_windows = 4;
  for (int windows = 2; windows <= most_windows; ++windows) {
    for (const Layout::Use use : {Layout::first_input, Layout::second_input, Layout::result}) {
      const Index wanted = std::min(windows * demand.largest.bytes[use], demand.total.bytes[use]);
      layout.bytes[use] += std::min(wanted - layout.bytes[use], (memory_bytes - layout.total()) / 256 * 256);
    }
  }
  return layout;
}

Placer::Placer(const Share& share, const Layout& layout, Index address, Pipeline& pipeline, const RunOptions& options)
    : share_(share), schedule_(make_schedule(share, Detail::whole)), pipeline_(pipeline), options_(options) {
  rings_.reserve(layout.bytes.size());
  for (const Index bytes : layout.bytes) {
    const Index start = std::exchange(address, address + bytes);
    rings_.emplace_back(Range{start, start + bytes}, element_size(share.call.type));
  }
}

void Placer::hold(Operand operand, Index address, bool is_there_already) {
  const Rect all = whole(extent_of(share_.call, operand));
  Window& window = held_[operand].emplace(Block{operand, all}, element_size(share_.call.type), address);
  if (is_there_already) window.fill(all);
}

bool Placer::feed() {
  // A few at a time, so that the first upload need not wait for the planning of the rest.
  for (int count = 0; count < 8 && pipeline_.wants_more(); ++count) {
    const Instruction* const instruction = schedule_.next();
    if (instruction == nullptr) return false;
    std::visit(*this, *instruction);
  }
  return true;
}

void Placer::operator()(const Keep& keep) { rings_[Layout::kept].allocate(keep.block); }

void Placer::operator()(const Forget& /*forget*/) { rings_[Layout::kept].clear(); }

void Placer::operator()(const Open& open) {
  open_ = held_[Operand::c] ? &*held_[Operand::c] : &rings_[Layout::result].allocate({Operand::c, open.rect});
}

void Placer::operator()(const BlockCall& part) {
  const DeviceView c = open_->view_of(part.c);
  // Placing one input may evict the window in which the other was found, but never one made for it.
  window_for(part.a, Layout::first_input);
  if (!part.b.rect.empty()) window_for(part.b, Layout::second_input);
  Window& first = window_for(part.a, Layout::first_input);
  const DeviceView a = read(part.a, first);
  Window& second = part.b.rect.empty() ? *open_ : window_for(part.b, Layout::second_input);
  const DeviceView b = part.b.rect.empty() ? c : read(part.b, second);
  if (reads_result(part.call)) {
    read({Operand::c, part.c}, *open_);
  } else {
    open_->fill(part.c);
  }
  for (Compute& step : kernel_steps(part.call, a, b, c, options_)) {
    step.after = {.uploads = pipeline_.added().uploads, .downloads = open_->earlier_uses.downloads};
    pipeline_.compute(std::move(step));
  }
  for (Window* const window : {&first, &second, open_}) window->uses.computes = pipeline_.added().computes;
}

void Placer::operator()(const Commit& commit) {
  pipeline_.download({matrix_of(share_.call, Operand::c),
                      commit.rect,
                      open_->view_of(commit.rect),
                      {.computes = pipeline_.added().computes},
                      finishes_backward(share_.call)});
  open_->uses.downloads = pipeline_.added().downloads;
  if (share_.call.family != Family::trsm) return;
  const auto band_of = [&](const Rect& rect) { return share_.tiling.oriented(rect).rows; };
  if (!solved_.empty() && band_of(solved_.back()) != band_of(commit.rect)) solved_.clear();
  solved_.push_back(commit.rect);
}

Window& Placer::window_for(const Block& block, Layout::Use use) {
  if (std::optional<Window>& held = held_[block.operand]) return *held;
  for (const Layout::Use searched : {Layout::kept, Layout::result, Layout::first_input, Layout::second_input}) {
    if (Window* window = rings_[searched].find(block)) return *window;
  }
  return rings_[use].allocate(block);
}

// Uploads what `window` lacks of `block`, for the operation that comes next.
DeviceView Placer::read(const Block& block, Window& window) {
  const HostMatrix matrix = matrix_of(share_.call, block.operand);
  for (const Rect& missing : window.fill(block.rect)) {
    const Rect rect = matrix.mask.trim(missing);
    if (rect.empty()) continue;
    Prerequisites after = window.earlier_uses;
    if (block.operand == Operand::c && &window != open_) after.commits = commits_writing(rect);
    pipeline_.upload({matrix, rect, window.view_of(rect), after});
  }
  return window.view_of(block.rect);
}

// A solve too large for the card reads its finished blocks back from the caller's memory.
std::size_t Placer::commits_writing(const Rect& rect) const {
  const auto latest =
      std::find_if(solved_.rbegin(), solved_.rend(), [&](const Rect& done) { return done.overlaps(rect); });
  return latest == solved_.rend() ? 0 : pipeline_.added().downloads - (latest - solved_.rbegin());
}

}  // namespace liftblas
