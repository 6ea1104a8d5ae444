#include "blas/cost.hpp"

#include <algorithm>
#include <cmath>

#include "blas/emulation.hpp"

namespace liftblas {
namespace {

// As a multiple of its rate one way.
constexpr double link_rate_both_ways = 1.5;

constexpr double seconds_of_launches = 300e-6;
// Of the card's memory rate.
constexpr double share_of_thin_product = 0.4;

// Memory speed grows with about the 0.7th power of the cores. Square roots spare the core a need for libm.
double memory_speed_up(double cores) {
  const double fourth_root = std::sqrt(std::sqrt(cores));
  return cores / fourth_root / std::sqrt(std::sqrt(fourth_root));
}

// OpenBLAS divides the result's rows first. The threads that share columns wait for and read each other's panels.
double partners_of_a_thread(const Call& call, double cores, const Level3Model& model) {
  return std::clamp(to_double(call.m) / model.rows_a_thread, 1.0, cores) - 1;
}

// What each thread moves in full, since more cores do not shorten that.
double bytes_of_each_thread(const Call& call, const Host& host, double cores, const Level3Model& model) {
  if (is_in_place(call.family)) return model.packing_triangle_on_each_thread * bytes_of(call, Operand::a);
  if (!host.is_openblas) return 0;
  const double sharing = is_rank_k(call.family)    ? model.sharing_in_rank_k
                         : is_rank_2k(call.family) ? model.sharing_in_rank_2k
                                                   : model.sharing;
  const double right_factor = to_double(call.k) * to_double(call.n) * to_double(element_size(call.type));
  return sharing * right_factor * partners_of_a_thread(call, cores, model) / cores;
}

double cpu_memory_seconds(const Call& call, const Host& host, double cores, const Level3Model& model) {
  const double b = bytes_of(call, Operand::b) * (call.family == Family::gemm ? model.packing_b_of_gemm : 1);
  const double packed =
      (bytes_of(call, Operand::a) + b) * (is_complex(call.type) ? model.packing_complex : model.packing_real);
  const double c = bytes_of(call, Operand::c);
  const double uncached = std::max(c - cores * model.cache_bytes_a_core, 0.0);
  const double result = model.updating_result * c + (reads_result(call) ? 0 : model.clearing_result * uncached);
  return ((packed + result) / memory_speed_up(cores) + bytes_of_each_thread(call, host, cores, model)) /
         host.core_byte_rate;
}

double cpu_meeting_seconds(const Call& call, double cores, const Level3Model& model) {
  // OpenBLAS gives such a product to one thread.
  constexpr double serial_volume = 64 * 64 * 64;
  // gemmtr is many products, the largest a quarter of its square.
  const double largest_product =
      to_double(call.m) * to_double(call.n) * to_double(call.k) / (call.family == Family::gemmtr ? 4 : 1);
  if (largest_product <= serial_volume) return 0;
  const double a_term = is_in_place(call.family) ? 0
                        : is_rank_k(call.family) ? model.meeting_seconds_a_term_of_rank_k
                                                 : model.meeting_seconds_a_term;
  const double a_column = call.family == Family::gemmtr ? model.meeting_seconds_a_column_of_gemmtr : 0;
  return (model.meeting_seconds + to_double(call.n) * a_column) * std::sqrt(cores - 1) +
         to_double(call.k) * a_term * std::sqrt(partners_of_a_thread(call, cores, model));
}

// What trsm's work near the diagonal adds to its arithmetic.
double solving_surcharge(const Call& call, const Host& host, const Level3Model& model) {
  const double slow_order = (host.vector_width > 4 ? model.slow_order_of_trsm_with_avx512 : model.slow_order_of_trsm) *
                            (is_single(call.type) ? model.slow_order_factor_in_single : 1) *
                            (is_complex(call.type) ? model.slow_order_factor_in_complex : 1);
  return slow_order / std::max(to_double(call.k), model.slow_order_of_trsm);
}

double transfer_seconds(const Traffic& traffic, const Card& card, double copy_rate, const Level3Model& model) {
  const double rest = traffic.up_bytes - traffic.head_bytes;
  const double on_the_bus =
      std::max({rest, traffic.down_bytes, (rest + traffic.down_bytes) / link_rate_both_ways}) / card.link_rate;
  const double in_the_threads = (rest + model.copying_down * traffic.down_bytes) / copy_rate;
  return traffic.head_bytes / std::min(card.link_rate, copy_rate) + std::max(on_the_bus, in_the_threads);
}

// The bus stands still while the first slices are copied in and the last ones out.
double filling_seconds(const Traffic& traffic, const Level3Model& model) {
  const double bytes = traffic.up_bytes + traffic.down_bytes;
  return model.filling_seconds_a_root_of_bytes * std::sqrt(bytes) +
         model.long_transfer_seconds * std::clamp(bytes / model.long_transfer_bytes - 1, 0.0, 1.0);
}

}  // namespace

double one_way_after_the_other_seconds(double up_bytes, double down_bytes, const Card& card, double copy_rate) {
  static constexpr Level3Model model;
  const Traffic traffic{.up_bytes = up_bytes, .down_bytes = down_bytes, .head_bytes = up_bytes};
  return transfer_seconds(traffic, card, copy_rate, model) + filling_seconds(traffic, model);
}

double cpu_seconds(const Call& call, const Host& host, const Level3Model& model) {
  const double one_core = flops(call) / (host.core_flops * (is_single(call.type) ? 2 : 1));
  if (!host.is_tuned_blas) return one_core;
  const double cores = std::clamp<double>(to_double(host.threads) / host.threads_a_core, 1, host.blas_threads);
  double arithmetic = one_core / cores;
  if (call.family == Family::trsm) arithmetic *= 1 + solving_surcharge(call, host, model);
  if (call.family == Family::gemmtr)
    arithmetic += one_core * std::min(model.serial_order_of_gemmtr / to_double(call.n), 0.5);
  return arithmetic + cpu_memory_seconds(call, host, cores, model) + cpu_meeting_seconds(call, cores, model);
}

DeviceBudget budget_on(const Card& card, const Call& call, const Host& host, int sharers, TilingLimits limits) {
  limits.memory_bytes = card.memory_bytes;
  // The usual blocks may be too thin to emulate.
  static_assert(2 * TilingLimits{}.granule == EmulatedSizes{}.least);
  if (card.emulated_flops > 0 && has_emulated_part(call)) limits.granule *= 2;
  return {limits, {flops_a_second(call, card), std::min(card.link_rate, copy_rate(host) / sharers)}};
}

std::optional<double> gpu_seconds(const Call& call, const Machine& machine, int cards, TilingLimits any_limits,
                                  const Level3Model& model, double kept_bytes) {
  const Card& card = machine.cards[static_cast<std::size_t>(cards - 1)];
  const auto [limits, speed] = budget_on(card, call, machine.host, cards, any_limits);
  const Rect region = region_between(call, 0, 1.0 / cards, limits.granule);
  const std::optional<Tiling> tiling = choose_tiling(call, region, limits, speed);
  if (!tiling) return {};
  Traffic traffic = traffic_of(call, region, *tiling);
  traffic.up_bytes = std::max(traffic.up_bytes - kept_bytes, 0.0);
  traffic.head_bytes = std::min(traffic.head_bytes, traffic.up_bytes);
  const double transfers = transfer_seconds(traffic, card, copy_rate(machine.host) / cards, model);
  const double a_row = call.family == Family::trsm   ? model.seconds_a_row_of_trsm
                       : call.family == Family::trmm ? model.seconds_a_row_of_trmm
                                                     : 0;
  // No upload hides the reading of what is kept, nor the many launches.
  const double reading =
      kept_bytes == 0 ? 0 : seconds_of_launches + kept_bytes / (share_of_thin_product * card.memory_rate);
  const double compute = std::max(flops(call) / cards / speed.flops_per_second, reading) + a_row * to_double(call.k);
  const double round_trip = is_symmetric_product(call.family) ? model.round_trip_seconds_of_symm
                            : is_rank_2k(call.family)         ? model.round_trip_seconds_of_rank_2k
                                                              : model.round_trip_seconds;
  return round_trip * cards + filling_seconds(traffic, model) + std::max(compute, transfers) +
         std::min(compute, transfers) / std::min(traffic.blocks, model.most_overlapped_blocks);
}

}  // namespace liftblas
