#include "lapack/cost.hpp"

#include <algorithm>
#include <cmath>

#include "blas/cost.hpp"

namespace liftblas::lapack {
namespace {

// The model is OpenBLAS's, whose LAPACK is mostly Netlib's code. Another may be tuned throughout, as MKL's is, and
// being slower than it is worse than missing a gain.
constexpr double lead_of_other_libraries = 2.5;

double flops_of(const Stage& stage, Type type) { return stage.flops * (is_complex(type) ? 4 : 1); }

// A share is that of an H100. What a stage takes there beyond a product of its flops is spent on memory.
double seconds_a_flop(const Card& card, Type type, double share, double share_of_product) {
  constexpr double bytes_a_flop = 0.0626;
  const double peak = is_single(type) ? card.single_flops / card.single_boost : card.double_flops;
  return 1 / (share_of_product * peak) +
         std::max(0.0, 1 / share - 1 / share_of_product) * bytes_a_flop / card.memory_rate;
}

// The panels stay native. Their share of the work falls with the order, as does the cost of converting the factors.
Card with_emulation(Card card, const Stage& stage) {
  if (card.emulated_flops == 0 || stage.order < 1024 || stage.kernel == &CostModel::sweep) return card;
  const double native_share =
      std::min(1.0, std::max(1024 / stage.order, 256 * stage.order * stage.order / stage.flops));
  card.double_flops = 1 / (native_share / card.double_flops + (1 - native_share) / card.emulated_flops);
  return card;
}

}  // namespace

double flops_of(const Effort& effort, Type type) {
  double flops = 0;
  for (const Stage& stage : effort.on_cpu) flops += flops_of(stage, type);
  return flops;
}

double cpu_seconds(const Effort& effort, Type type, const Host& host, const CostModel& model) {
  if (!host.is_tuned_blas) return flops_of(effort, type) / (host.core_flops * host.lapack_speed);
  const double cores =
      std::clamp<double>(static_cast<double>(host.threads) / host.threads_a_core, 1, host.blas_threads);
  double seconds = 0;
  for (const Stage& stage : effort.on_cpu) {
    if (stage.flops <= 0) continue;
    const CpuRates& rate = (model.*stage.kernel).cpu;
    // A thin matrix has more work for the cores than its order says.
    const double order = std::max(stage.order, 1.0);
    const double width = std::max(order, std::sqrt(stage.flops / order));
    // OpenBLAS solves for a few columns on one core.
    const bool is_serial = rate.order_a_core == 0 || (stage.kernel == &CostModel::sweep && host.is_openblas);
    const double busy_cores = is_serial ? 1 : std::min(cores, 1 + width / rate.order_a_core);
    const double share = (rate.thin_share + rate.share * order / (order + rate.half_order)) *
                         (is_single(type) ? rate.single_gain : 1) * (is_complex(type) ? rate.complex_gain : 1);
    const double streaming = rate.streaming_order == 0 ? 1 : 1 + order / rate.streaming_order;
    seconds += flops_of(stage, type) * streaming / (host.core_flops * busy_cores * share);
    if (!is_serial) seconds += order * rate.meeting_seconds * std::sqrt(cores - 1);
  }
  return seconds / (host.lapack_speed * (host.is_openblas ? 1 : lead_of_other_libraries));
}

std::optional<double> gpu_seconds(const Effort& effort, Type type, const Host& host, const Card& card,
                                  const CostModel& model) {
  const auto bytes = static_cast<double>(element_size(type));
  const double cardfuls = effort.on_card * bytes / to_double(card.memory_bytes);
  const bool fits = effort.fits(type, card);
  if (!fits &&
      (!effort.is_of_products || 2 * least_panel_width * effort.longest_side * bytes > to_double(card.memory_bytes)))
    return {};
  // Parts cross the bus again and again.
  const double passes = fits ? 1 : 1.5 + cardfuls;
  double computing = 0;
  for (const Stage& stage : effort.on_gpu) {
    if (stage.flops <= 0) continue;
    const CardRates& rate = (model.*stage.kernel).card;
    const double order = std::max(stage.order, 1.0);
    const double share = rate.share * order / (order + rate.half_order);
    computing += flops_of(stage, type) * seconds_a_flop(effort.is_of_products ? with_emulation(card, stage) : card,
                                                        type, share, model.product.card.share) +
                 rate.seconds_a_stage +
                 stage.order * rate.seconds_a_step * (is_complex(type) ? model.complex_step_factor : 1);
  }
  computing /= card.lapack_speed;
  // The way back is a copy of what is overwritten, which the helpers make meanwhile.
  const double keeping = std::min(effort.up, effort.down) * bytes / copy_rate(host);
  return model.seconds_a_call +
         one_way_after_the_other_seconds(passes * effort.up * bytes, passes * effort.down * bytes, card,
                                         model.share_of_copy_rate * copy_rate(host)) +
         (host.copy_threads > 1 ? std::max(computing, keeping) : computing + keeping);
}

}  // namespace liftblas::lapack
