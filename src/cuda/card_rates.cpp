#include "cuda/card_rates.hpp"

#include <algorithm>

namespace liftblas {
namespace {

// The share of the nominal rate that was reached in measurements.
constexpr double card_efficiency = 0.8;
// Of the single-precision rate. Gaming cards multiply bytes 8 times as fast, and a product takes up to 80 of those.
constexpr double emulated_share = 0.1;

int lanes_a_multiprocessor(int compute_capability) {
  return compute_capability == 60 || (compute_capability >= 70 && compute_capability <= 80) ? 64 : 128;
}

// The data-centre cards whose tensor cores double their FP64 rate.
bool has_fp64_tensor_cores(const liftblas_card& card) { return card.compute_capability >= 80 && card.fp64_ratio <= 2; }

}  // namespace

Card rates_of(double single_peak, double double_peak, Index memory_bytes, double memory_rate, Link link,
              liftblas_math math) {
  const double single_boost = math == LIFTBLAS_MATH_TF32 ? 2 : 1;
  const double emulated_peak = math == LIFTBLAS_MATH_EMULATED ? std::max(single_peak * emulated_share, double_peak) : 0;
  return {.single_flops = single_peak * card_efficiency * single_boost,
          .double_flops = double_peak * card_efficiency,
          .link_rate = rate_of(link),
          .memory_bytes = memory_bytes / 4 * 3,
          .single_boost = single_boost,
          .emulated_flops = emulated_peak * card_efficiency,
          .memory_rate = memory_rate};
}

Card describe_card(const liftblas_card& card, Link link, liftblas_math math) {
  const double single = 2e3 * card.clock_khz * card.multiprocessors * lanes_a_multiprocessor(card.compute_capability);
  if (link.generation == 0) link.generation = card.compute_capability >= 90 ? 5 : card.compute_capability >= 80 ? 4 : 3;
  return rates_of(single, single / std::max(card.fp64_ratio, 1) * (has_fp64_tensor_cores(card) ? 2 : 1),
                  static_cast<Index>(card.memory_bytes), card.memory_rate, link, math);
}

}  // namespace liftblas
