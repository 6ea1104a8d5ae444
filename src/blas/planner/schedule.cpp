#include "blas/planner/schedule.hpp"

#include <algorithm>
#include <functional>
#include <vector>

namespace liftblas {
namespace {

class Scheduler {
 public:
  Scheduler(const Share& share, Detail detail)
      : call_(share.call),
        tiling_(share.tiling),
        share_(share),
        detail_(detail),
        result_mask_(mask_of(call_, Operand::c)) {}

  Schedule all() const {
    const Rect region = tiling_.oriented(share_.region);
    if (tiling_.keeps_triangle && !share_.held[Operand::a]) co_yield whole_of(Operand::a);
    for (const Range band : cut(region.rows, tiling_.band)) {
      Schedule steps = is_in_place(call_.family) ? in_place_band(band, region.cols)
                                                 : product_band(band, region.cols, band.end == region.rows.end);
      for (const Instruction& step : steps) co_yield step;
    }
  }

 private:
  // Cuts `range` into consecutive pieces, from either end. `width` is given the size of what is left, and is constant
  // but for the first and last few pieces.
  Generator<Range> cut_by(Range range, bool backward, std::function<Index(Index)> width) const {
    constexpr Index few = 5;
    for (Index count = 0; !range.empty(); ++count) {
      Index size = width(range.size());
      const bool skips = detail_ == Detail::abridged && count == few && range.size() > 3 * few * size;
      if (skips) size *= range.size() / size - few;
      const Index edge = backward ? range.end - size : range.begin + size;
      const Range piece = backward ? range.from(edge) : range.before(edge);
      range = backward ? range.before(edge) : range.from(edge);
      if (!skips) co_yield piece;
    }
  }

  Generator<Range> cut(Range range, Index width, bool backward = false) const {
    return cut_by(range, backward, [width](Index) { return width; });
  }

  // Nothing hides the first panel's upload or the last block's download, so these are made smaller.
  [[nodiscard]] Index shrunk(Index size, Index divisor) const {
    return std::min(size, round_up(ceil_div(size, divisor), 2 * tiling_.granule));
  }

  [[nodiscard]] Keep whole_of(Operand operand) const { return {{operand, whole(extent_of(call_, operand))}}; }

  [[nodiscard]] std::vector<Keep> factors_of(const Rect& band) const {
    if (is_symmetric_product(call_.family) || (shares_factor(call_) && !writes_triangle(call_.family)))
      return {whole_of(Operand::a)};
    // In a band of a triangle the rows include the columns, and with them all that the second factor reads.
    const Rect reach = writes_triangle(call_.family) ? Rect{band.rows, band.rows} : band;
    const BlockCall part = *product_calls(call_, reach, {0, call_.k}).begin();
    std::vector<Keep> factors;
    if (!tiling_.by_rows) factors.push_back({part.a});
    if (tiling_.by_rows || (writes_triangle(call_.family) && !shares_factor(call_))) factors.push_back({part.b});
    return factors;
  }

  Generator<Range> panels() const {
    return cut_by({0, call_.k}, false,
                  [this](Index left) { return std::clamp(call_.k - left, shrunk(tiling_.panel, 4), tiling_.panel); });
  }

  // The card computes whole rectangles, so a triangle is covered with strips to waste little.
  [[nodiscard]] std::vector<BlockCall> terms(const Rect& out, Range depth) const {
    const Index strip = std::max(round_up(ceil_div(out.rows.size(), 8), tiling_.granule), 4 * tiling_.granule);
    std::vector<BlockCall> parts;
    // The tallest strip goes first: it reads all that the others do.
    for (const Range cols :
         cut(out.cols, writes_triangle(call_.family) ? strip : out.cols.size(), result_mask_.part == Uplo::upper)) {
      for (const BlockCall& part : product_calls(call_, result_mask_.trim({out.rows, cols}), depth))
        parts.push_back(part);
    }
    return parts;
  }

  Schedule product_block(Rect out, bool by_panels) const {
    co_yield Open{out};
    const Rect block = tiling_.oriented(out);
    Generator<Range> depths = by_panels ? panels() : cut({0, call_.k}, call_.k);
    for (const Range depth : depths) {
      // A wide block gets its last terms piece by piece, so that its download starts sooner.
      const bool is_last = depth.end == call_.k;
      const Index width = is_last && !writes_triangle(call_.family) ? 2 * tiling_.block : block.cols.size();
      for (const Range along : cut(block.cols, width)) {
        const Rect piece = tiling_.oriented({block.rows, along});
        for (const BlockCall& part : terms(piece, depth)) co_yield part;
        if (is_last) co_yield Commit{piece};
      }
    }
  }

  Generator<Range> blocks(Range along, bool tapers) const {
    return cut_by(along, share_.goes_backward(), [this, along, tapers](Index left) {
      if (left == along.size() && tiling_.lead > 0) return tiling_.lead;
      return tapers && left <= tiling_.block ? std::max(shrunk(tiling_.block, 4), shrunk(left, 2)) : tiling_.block;
    });
  }

  Schedule product_band(Range band, Range along, bool is_last) const {
    if (tiling_.keeps_band) {
      co_yield Forget{};
      for (const Keep& keep : factors_of(tiling_.oriented({band, along}))) {
        if (!share_.held[keep.block.operand]) co_yield keep;
      }
    }
    bool is_lead = tiling_.lead > 0;
    for (const Range block : blocks(along, is_last && tiling_.keeps_band)) {
      const Rect out = result_mask_.trim(tiling_.oriented({band, block}));
      const bool by_panels = std::exchange(is_lead, false) || !tiling_.keeps_band;
      if (out.empty()) continue;
      for (const Instruction& step : product_block(out, by_panels)) co_yield step;
    }
  }

  Schedule in_place_band(Range band, Range along) const {
    if (tiling_.keeps_band) co_yield Open{tiling_.oriented({band, along})};
    for (const Range block : blocks(along, call_.family == Family::trsm && tiling_.block >= long_run(call_.type))) {
      const Rect out = tiling_.oriented({band, block});
      if (!tiling_.keeps_band) co_yield Open{out};
      if (call_.family == Family::trmm) co_yield diagonal_call(call_, out);
      for (const Range depth : cut(off_diagonal_depth(call_, out), tiling_.panel))
        co_yield off_diagonal_call(call_, out, depth);
      if (call_.family == Family::trsm) co_yield diagonal_call(call_, out);
      co_yield Commit{out};
    }
  }

  const Call& call_;
  const Tiling& tiling_;
  const Share& share_;
  Detail detail_;
  Mask result_mask_;
};

}  // namespace

// NOLINTNEXTLINE(performance-unnecessary-value-param): a coroutine must own its arguments
Schedule make_schedule(Share share, Detail detail) {
  const Scheduler scheduler(share, detail);
  for (const Instruction& step : scheduler.all()) co_yield step;
}

}  // namespace liftblas
