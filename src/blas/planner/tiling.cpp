// A tiling has three aims, in this order: to fit; to move each element over the bus once; and to keep both directions
// of the bus and the card busy together. The last needs many steps, since nothing hides the first upload and the last
// download, while the card wants few large ones. About 16 steps along the result serve both.
//
// So the smaller factor is kept on the card and the other streams past it. If it does not fit, the result is cut into
// bands with a part of it each. If that would send the other factor up too often, or the sums are too long, nothing is
// kept: square tiles of the result each stream all that they read. choose() takes whichever uploads less.
#include "blas/planner/tiling.hpp"

#include <algorithm>
#include <cmath>

#include "blas/decompose.hpp"

namespace liftblas {
namespace {

// Padding and alignment on the card take the rest.
constexpr double usable_share = 0.9;

// A region's sizes, in elements and as doubles because products of them can pass 2^63.
struct Sizes {
  double across;  // the dimension that is cut into bands
  double along;   // the dimension that is cut into blocks
  double depth;
};

double real(Index value) { return static_cast<double>(value); }

Sizes sizes_of(const Call& call, const Rect& region, bool by_rows) {
  const Rect rect = by_rows ? region.transposed() : region;
  return {real(rect.rows.size()), real(rect.cols.size()), real(call.k)};
}

// How many matrices a triangular result is computed from.
double factor_count(const Call& call) { return shares_factor(call) ? 1 : 2; }

class Chooser {
 public:
  Chooser(const Call& call, const Rect& region, const TilingLimits& limits, const DeviceSpeed& speed)
      : call_(call),
        region_(region),
        granule_(limits.granule),
        room_(usable_share * real(limits.memory_bytes) / real(element_size(call.type))),
        smallest_block_(real(limits.smallest_block_bytes) / real(element_size(call.type))),
        balance_(speed.flops_per_second * real(element_size(call.type)) /
                 (speed.bytes_per_second * (is_complex(call.type) ? 8 : 2))),
        by_rows_(advances_by_rows(call, region)),
        sizes_(sizes_of(call, region, by_rows_)) {}

  [[nodiscard]] std::optional<Tiling> choose() const {
    const std::optional<Tiling> kept = is_in_place(call_.family)       ? keep_in_place_band()
                                       : writes_triangle(call_.family) ? keep_triangle_factors()
                                                                       : keep_factor();
    // One band with blocks after its lead moves everything once and overlaps it, which nothing can beat.
    const bool is_whole = kept && real(kept->band) >= sizes_.across;
    if (is_whole && real(kept->lead) < sizes_.along) return kept;
    const std::optional<Tiling> streamed = stream_everything();
    if (!kept || !streamed) return kept ? kept : streamed;
    // On a tie, a factor that only one block reads is not worth its memory.
    const double saving = upload_of(*streamed) - upload_of(*kept);
    return saving > 0 || (saving == 0 && !is_whole) ? kept : streamed;
  }

 private:
  // The larger factor is the one to stream; a triangular or symmetric A decides for itself.
  static bool advances_by_rows(const Call& call, const Rect& region) {
    if (is_in_place(call.family)) return call.side == Side::left;
    if (is_symmetric_product(call.family)) return call.side == Side::right;
    // Blocks of rows are strided in memory, so they must save something.
    return !writes_triangle(call.family) && region.rows.size() > region.cols.size() * 3 / 2;
  }

  [[nodiscard]] double upload_of(const Tiling& tiling) const { return traffic_of(call_, region_, tiling).up_bytes; }

  // `wanted` as a whole number of granules, at most `extent`.
  [[nodiscard]] Index step(double wanted, double extent) const {
    const auto size = static_cast<Index>(std::min({std::max(wanted, 1.0), extent, real(largest_extent)}));
    return std::min(round_up(size, granule_), static_cast<Index>(extent));
  }

  // Cuts `extent` into enough steps to hide the first and last, each large enough to be worth a round trip.
  [[nodiscard]] Index pipeline_step(double extent, double elements_per_index, double steps = 16) const {
    return step(std::max(extent / steps, smallest_block_ / elements_per_index), extent);
  }

  [[nodiscard]] Index halved(Index size) const { return std::min(size, round_up(size / 2, granule_)); }

  [[nodiscard]] Tiling base() const { return {.by_rows = by_rows_, .granule = granule_}; }

  // A lead shorter than two blocks hides nothing, and a rest shorter than one is not worth having.
  [[nodiscard]] Index lead_width(double wanted, Index block) const {
    if (wanted < 2 * real(block)) return 0;
    if (wanted + real(block) > sizes_.along) return step(sizes_.along, sizes_.along);
    return round_up(static_cast<Index>(wanted), block);
  }

  // A thin result's download is too short to need hiding, so its large factor goes up the way it lies in memory.
  [[nodiscard]] bool is_better_in_panels() const {
    // Thin is a sixteenth of the sums' length. A result over four times as long as they are would not fit as a lead.
    const bool has_strided_blocks = by_rows_ ? call_.trans_a == Op::none : call_.trans_b != Op::none;
    return has_strided_blocks && 16 * sizes_.across <= sizes_.depth && sizes_.along <= 4 * sizes_.depth;
  }

  // The lead is as wide as keeps the card busy during the kept factor's upload, but leaves enough other work
  // to hide the downloads. `balance_` multiply-adds take as long as moving one element.
  [[nodiscard]] double balanced_lead(double band) const {
    if (is_better_in_panels()) return sizes_.along;
    // Under a narrow band the card keeps up with the bus anyway. Panels are then only for sums too long to keep.
    if (band <= balance_ && sizes_.depth <= 2 * sizes_.along) return 0;
    const double kept_share = is_symmetric_product(call_.family) ? 0.5 : 1.0;
    const double hides_upload = band > balance_ ? kept_share * band * balance_ / (band - balance_) : sizes_.along;
    return std::min(hides_upload, sizes_.along * (1 - balance_ / sizes_.depth));
  }

  [[nodiscard]] std::optional<Tiling> keep_factor() const {
    const double across = sizes_.across, along = sizes_.along, depth = sizes_.depth;
    if (call_.k > largest_extent) return {};
    Tiling tiling = base();
    // The factor gets at most two thirds of the room, in bands of equal size.
    const double bands = real(static_cast<Index>(across * depth / (room_ * 2 / 3)) + 1);
    if (bands > 1 && is_symmetric_product(call_.family)) return {};
    tiling.band = step(across / bands + (bands > 1 ? 1 : 0), across);
    const double band = real(tiling.band);
    const double room = room_ - (shares_factor(call_) ? across : band) * depth;
    tiling.block = pipeline_step(along, std::max(band, depth));
    // Three blocks are on the card at a time: one going up, one being computed and one coming down.
    const auto streamed = [&] { return 3 * real(tiling.block) * (band + depth); };
    while (streamed() > room / 2 && halved(tiling.block) < tiling.block) tiling.block = halved(tiling.block);
    if (streamed() > room) return {};
    // Each column of the lead takes its result, and an eighth of its sums for the panels in flight.
    const double lead_room = (room - streamed()) / (band + depth / 8) - real(tiling.block);
    tiling.lead = lead_width(std::min(balanced_lead(band), lead_room), tiling.block);
    // Each panel is one more pass over the lead, which tells where the card is the bottleneck.
    tiling.panel = pipeline_step(depth, band + real(tiling.lead), band > 4 * balance_ ? 8 : 16);
    return tiling;
  }

  // Each block of a triangle needs one more strip of the factors, so no lead is needed to get going, but one
  // keeps the card busy where it is slower than the bus.
  [[nodiscard]] std::optional<Tiling> keep_triangle_factors() const {
    const auto [across, along, depth] = sizes_;
    if (call_.k > largest_extent || across > real(largest_extent)) return {};
    Tiling tiling = base();
    tiling.band = step(across, across);
    tiling.block = pipeline_step(along, std::max(across, depth));
    const double terms = is_rank_2k(call_.family) ? 2 : 1;
    // A lead of width w takes w * w / 2 multiply-adds for each term, while w elements of each factor go up.
    const double hides_upload = 2 * balance_ * factor_count(call_) / terms;
    const double rest_hides_downloads = along * std::sqrt(std::max(0.0, 1 - 4 * balance_ / (terms * depth)));
    tiling.lead = lead_width(std::min(hides_upload, rest_hides_downloads), tiling.block);
    tiling.panel = pipeline_step(depth, across);
    const double needed = factor_count(call_) * across * depth + across * real(tiling.lead + 3 * tiling.block);
    return needed <= room_ ? std::optional(tiling) : std::nullopt;
  }

  [[nodiscard]] std::optional<Tiling> keep_in_place_band() const {
    const double across = sizes_.across, order = sizes_.along;
    if (call_.k > largest_extent) return {};
    Tiling tiling = base();
    // Narrow solves are slow on the card. trmm's first download needs a whole band, so it wants several.
    const double narrowest = call_.family == Family::trsm ? order : order / 4;
    const double wanted = std::max(narrowest, real(pipeline_step(across, order)));
    const double bands = real(std::max<Index>(1, static_cast<Index>(across / wanted)));
    tiling.band = step(across / bands + (bands > 1 ? 1 : 0), across);
    // Where bands fill the pipeline, fewer blocks will do.
    tiling.block = pipeline_step(order, std::max(order, real(tiling.band)), std::max(1.0, 16 / std::sqrt(bands)));
    if (by_rows_ && call_.family == Family::trsm && order >= real(8 * long_run(call_.type)))
      tiling.block = std::max(tiling.block, long_run(call_.type));
    tiling.panel = call_.k;
    const auto band_room = [&] { return (real(tiling.band) < across ? 2 : 1) * order * real(tiling.band); };
    tiling.keeps_triangle = real(tiling.band) < across && order * order + band_room() <= room_;
    if (tiling.keeps_triangle) return tiling;

    const auto strips = [&] { return 3 * real(tiling.block) * order; };
    while (strips() > room_ / 3 && halved(tiling.block) < tiling.block) tiling.block = halved(tiling.block);
    // A goes up again for each band, so bands are as wide as fits.
    tiling.band = step(across, across);
    while (strips() + band_room() > room_ && halved(tiling.band) < tiling.band) tiling.band = halved(tiling.band);
    return strips() + band_room() <= room_ ? std::optional(tiling) : std::nullopt;
  }

  // Tiles as near square as the region allows, which read the least for their work.
  [[nodiscard]] std::optional<Tiling> stream_everything() const {
    const auto [across, along, depth] = sizes_;
    Tiling tiling = base();
    tiling.keeps_band = false;
    // Two tiles of the result, and a third of the room for the panels.
    const double side = std::sqrt(room_ / 3);
    const auto even_step = [&](double extent, double most) {
      const auto steps = static_cast<Index>(std::min(extent, extent / std::max(most, 1.0))) + 1;
      return step(extent / real(steps) + 1, extent);
    };
    tiling.band = even_step(across, side * side / std::min(side, along));
    tiling.block = even_step(along, side * side / real(tiling.band));
    tiling.panel = pipeline_step(depth, real(tiling.band + tiling.block), 32);
    for (;;) {
      const double tiles = real(tiling.band) < across || real(tiling.block) < along ? 2 : 1;
      const double result = tiles * real(tiling.band) * real(tiling.block);
      const double diagonal = is_in_place(call_.family) ? real(tiling.block) * real(tiling.block) : 0;
      const double panels = 3 * real(tiling.panel) * real(tiling.band + tiling.block) + diagonal;
      if (result + panels <= room_) return tiling;
      Index& larger_side = tiling.band > tiling.block ? tiling.band : tiling.block;
      const bool panel_can_shrink = halved(tiling.panel) < tiling.panel;
      if (panel_can_shrink && (panels > room_ / 3 || larger_side <= granule_)) {
        tiling.panel = halved(tiling.panel);
      } else if (larger_side > granule_) {
        larger_side = std::max(granule_, larger_side * 7 / 8 / granule_ * granule_);
      } else {
        return {};
      }
    }
  }

  const Call& call_;
  Rect region_;
  Index granule_;
  double room_;            // elements
  double smallest_block_;  // elements
  double balance_;
  bool by_rows_;
  Sizes sizes_;
};

double steps_in(double extent, Index step) { return real(ceil_div(static_cast<Index>(extent), step)); }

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

std::optional<Tiling> choose_tiling(const Call& call, const Rect& region, const TilingLimits& limits,
                                    const DeviceSpeed& speed) {
  return Chooser(call, region, limits, speed).choose();
}

Traffic traffic_of(const Call& call, const Rect& region, const Tiling& tiling) {
  const auto [across, along, depth] = sizes_of(call, region, tiling.by_rows);
  const double bands = steps_in(across, tiling.band);
  const double blocks = steps_in(along, tiling.block);
  const double band = real(tiling.band);
  const double first = real(std::max(tiling.lead, tiling.block));
  const double result = writes_triangle(call.family) ? along * (across - (along - 1) / 2) : across * along;

  double factors = 0;
  double head = (band + first) * depth;
  if (is_in_place(call.family)) {
    factors = (tiling.keeps_triangle ? 1 : bands) * depth * depth / 2;
    if (!tiling.keeps_band) factors += result * (blocks - 1) / 2;
    head = call.family == Family::trmm ? head : first * first / 2;
  } else if (!tiling.keeps_band) {
    const double share = (is_rank_2k(call.family) ? 2 : 1) * result / (across * along);
    const bool is_one_shared_tile = shares_factor(call) && bands * blocks == 1;
    factors = depth * (is_one_shared_tile
                           ? across
                           : std::max(1.0 / std::min(bands, blocks), share) * (blocks * across + bands * along));
  } else if (writes_triangle(call.family)) {
    factors = factor_count(call) * across * depth;
    head = factor_count(call) * first * depth;
  } else {
    const double kept = across * depth * (is_symmetric_product(call.family) ? 0.5 : 1.0);
    factors = kept + (shares_factor(call) ? 0 : bands * along * depth);
    head = kept / bands + first * depth;
  }

  const double size = real(element_size(call.type));
  const double up = factors + (reads_result(call) ? result : 0);
  head += reads_result(call) ? std::min(result, band * first) : 0;
  return {up * size, result * size, std::min(head, up) * size, bands * blocks};
}

}  // namespace liftblas
