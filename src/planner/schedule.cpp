#include "planner/schedule.hpp"

#include <algorithm>

namespace liftblas {
namespace {

// Cuts `range` into consecutive pieces, from either end. `width` is given the size of what is left.
template <class Width>
std::vector<Range> cut_by(Range range, bool backward, Width width) {
  std::vector<Range> pieces;
  while (!range.empty()) {
    const Index size = width(range.size());
    const Index edge = backward ? range.end - size : range.begin + size;
    pieces.push_back(backward ? range.from(edge) : range.before(edge));
    range = backward ? range.before(edge) : range.from(edge);
  }
  return pieces;
}

std::vector<Range> cut(Range range, Index width, bool backward = false) {
  return cut_by(range, backward, [&](Index) { return width; });
}

class Scheduler {
 public:
  Scheduler(const Call& call, const Rect& region, const Tiling& tiling)
      : call_(call), region_(region), tiling_(tiling), result_mask_(mask_of(call, Operand::c)) {}

  Schedule make() && {
    const auto [across, along] = oriented(region_);
    if (tiling_.keeps_triangle) keep(Operand::a);
    for (const Range band : cut(across, tiling_.band)) {
      if (is_in_place(call_.family)) {
        in_place_band(band, along);
      } else {
        product_band(band, along, band.end == across.end);
      }
    }
    return std::move(schedule_);
  }

 private:
  // Converts between (rows, columns) and (band, block).
  [[nodiscard]] Rect oriented(const Rect& rect) const { return tiling_.by_rows ? rect.transposed() : rect; }

  // Nothing hides the first panel's upload or the last block's download, so these are made smaller.
  [[nodiscard]] Index shrunk(Index size, Index divisor) const {
    return std::min(size, round_up(ceil_div(size, divisor), 2 * tiling_.granule));
  }

  void keep(Operand operand) { schedule_.emplace_back(Keep{{operand, whole(extent_of(call_, operand))}}); }

  void keep_factors(const Rect& band) {
    schedule_.emplace_back(Forget{});
    if (is_symmetric_product(call_.family) || (shares_factor(call_) && !writes_triangle(call_.family))) {
      return keep(Operand::a);
    }
    // In a band of a triangle the rows include the columns, and with them all that the second factor reads.
    const Rect reach = writes_triangle(call_.family) ? Rect{band.rows, band.rows} : band;
    const BlockCall part = *product_calls(call_, reach, {0, call_.k}).begin();
    if (!tiling_.by_rows) schedule_.emplace_back(Keep{part.a});
    if (tiling_.by_rows || (writes_triangle(call_.family) && !shares_factor(call_))) {
      schedule_.emplace_back(Keep{part.b});
    }
  }

  [[nodiscard]] std::vector<Range> panels() const {
    const Index first = shrunk(tiling_.panel, 4);
    return cut_by({0, call_.k}, false, [&](Index left) { return std::clamp(call_.k - left, first, tiling_.panel); });
  }

  // The card computes whole rectangles, so a triangle is covered with strips to waste little.
  [[nodiscard]] std::vector<Rect> strips_of(const Rect& out) const {
    if (!writes_triangle(call_.family)) return {out};
    const Index width = std::max(round_up(ceil_div(out.rows.size(), 8), tiling_.granule), 4 * tiling_.granule);
    std::vector<Rect> strips;
    // The tallest strip goes first: it reads all that the others do.
    for (const Range cols : cut(out.cols, width, call_.uplo == Uplo::upper)) {
      strips.push_back(result_mask_.trim({out.rows, cols}));
    }
    return strips;
  }

  void add_terms(const Rect& out, Range depth) {
    for (const Rect& strip : strips_of(out)) {
      for (const BlockCall& part : product_calls(call_, strip, depth)) schedule_.emplace_back(part);
    }
  }

  void product_block(const Rect& out, bool by_panels) {
    if (out.empty()) return;
    schedule_.emplace_back(Open{out});
    std::vector<Range> depths = by_panels ? panels() : std::vector<Range>{{0, call_.k}};
    const Range last = depths.back();
    depths.pop_back();
    for (const Range depth : depths) add_terms(out, depth);
    // A wide block gets its last terms piece by piece, so that its download starts sooner.
    const auto [across, along] = oriented(out);
    for (const Range piece : cut(along, writes_triangle(call_.family) ? along.size() : 2 * tiling_.block)) {
      add_terms(oriented({across, piece}), last);
      schedule_.emplace_back(Commit{oriented({across, piece})});
    }
  }

  void product_band(Range band, Range along, bool is_last) {
    if (tiling_.keeps_band) keep_factors(oriented({band, along}));
    // A triangle starts at its narrow end, where a block needs the least of the factors.
    const bool backward = result_mask_.part == Uplo::lower;
    const Index smallest = shrunk(tiling_.block, 4);
    const bool tapers = is_last && tiling_.keeps_band;
    const auto width = [&](Index left) {
      if (left == along.size() && tiling_.lead > 0) return tiling_.lead;
      return tapers && left <= tiling_.block ? std::max(smallest, shrunk(left, 2)) : tiling_.block;
    };
    for (const Range block : cut_by(along, backward, width)) {
      const bool is_lead = tiling_.lead > 0 && (backward ? block.end == along.end : block.begin == along.begin);
      product_block(result_mask_.trim(oriented({band, block})), is_lead || !tiling_.keeps_band);
    }
  }

  void in_place_band(Range band, Range along) {
    if (tiling_.keeps_band) schedule_.emplace_back(Open{oriented({band, along})});
    for (const Range block : cut(along, tiling_.block, finishes_backward(call_))) {
      const Rect out = oriented({band, block});
      if (!tiling_.keeps_band) schedule_.emplace_back(Open{out});
      if (call_.family == Family::trmm) schedule_.emplace_back(diagonal_call(call_, out));
      for (const Range depth : cut(off_diagonal_depth(call_, out), tiling_.panel)) {
        schedule_.emplace_back(off_diagonal_call(call_, out, depth));
      }
      if (call_.family == Family::trsm) schedule_.emplace_back(diagonal_call(call_, out));
      schedule_.emplace_back(Commit{out});
    }
  }

  const Call& call_;
  Rect region_;
  const Tiling& tiling_;
  Mask result_mask_;
  Schedule schedule_;
};

}  // namespace

Schedule make_schedule(const Call& call, const Rect& region, const Tiling& tiling) {
  return Scheduler(call, region, tiling).make();
}

}  // namespace liftblas
