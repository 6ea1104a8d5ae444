#include "router/cost.hpp"

#include <algorithm>

#include "planner/planner.hpp"

namespace liftblas {
namespace {

double real(Index value) { return static_cast<double>(value); }

double operand_bytes(const Call& call) {
  const auto bytes = [&](Operand operand) {
    const auto [rows, cols] = extent_of(call, operand);
    return real(rows) * real(cols) * real(element_size(call.type)) / (mask_of(call, operand).part == Uplo::full ? 1 : 2);
  };
  const bool has_b = !is_rank_k(call.family) && !is_in_place(call.family);
  return bytes(Operand::a) + (has_b ? bytes(Operand::b) : 0) + bytes(Operand::c);
}

}  // namespace

double cpu_seconds(const Call& call, const Host& host) {
  const double one_core = flops(call) / (host.core_flops * (is_single(call.type) ? 2 : 1));
  if (!host.is_tuned_blas) return one_core;
  const double cores = std::min<double>(host.blas_threads, real(host.threads) / host.threads_a_core);
  return one_core / cores + operand_bytes(call) / (host.blas_threads * 10e9);
}

std::optional<double> gpu_seconds(const Call& call, const Machine& machine, int cards) {
  const Card& card = machine.cards[static_cast<std::size_t>(cards - 1)];
  const DeviceSpeed speed = speed_of(card, machine.host, call.type, cards);
  TilingLimits limits = machine.tiling;
  limits.memory_bytes = card.memory_bytes;
  const Rect region = region_between(call, 0, 1.0 / cards, limits.granule);
  const std::optional<Tiling> tiling = choose_tiling(call, region, limits, speed);
  if (!tiling) return {};
  const Traffic traffic = traffic_of(call, region, *tiling);
  const double compute = flops(call) / cards / speed.flops_per_second;
  const double rest = traffic.up_bytes - traffic.head_bytes;
  const double both_ways = std::min(1.6 * card.link_rate, copy_rate(machine.host) / cards);
  const double transfers = traffic.head_bytes / speed.bytes_per_second +
                           std::max(std::max(rest, traffic.down_bytes) / speed.bytes_per_second, (rest + traffic.down_bytes) / both_ways);
  return 2 * least_gpu_seconds * cards + std::max(compute, transfers) + std::min(compute, transfers) / std::min(traffic.blocks, 16.0);
}

}  // namespace liftblas
