#include "router/machine.hpp"

#include <algorithm>

namespace liftblas {
namespace {

// Shares of the nominal rates that were reached in measurements.
constexpr double blas_efficiency = 0.75;
constexpr double avx512_efficiency = 0.52;
constexpr double card_efficiency = 0.8;
constexpr double link_efficiency = 0.78;

constexpr double core_byte_rate = 6.5e9;
constexpr double thread_copy_rate = 5.5e9;
constexpr int most_copy_threads = 15;

int lanes_a_multiprocessor(int compute_capability) {
  return compute_capability == 60 || (compute_capability >= 70 && compute_capability <= 80) ? 64 : 128;
}

// The data-centre cards whose tensor cores double their FP64 rate.
bool has_fp64_tensor_cores(const liftblas_card& card) { return card.compute_capability >= 80 && card.fp64_ratio <= 2; }

}  // namespace

Host describe_host(const Processor& processor, const CpuBlas& blas, int thread_limit) {
  const bool is_tuned = blas.kind != CpuBlasKind::netlib;
  const int width =
      blas.vector_width > 0 ? std::min(blas.vector_width, processor.vector_width) : processor.vector_width;
  // Two fused multiply-adds a cycle; before AVX2, one product and one sum.
  const double flops_a_cycle =
      !is_tuned ? 1.5 : width * (width > 2 ? 4 : 2) * (width > 4 ? avx512_efficiency : blas_efficiency);
  // A BLAS that we cannot ask may be threaded, and overrating the CPU is the safer mistake.
  const int blas_threads = blas.threads != nullptr           ? blas.threads()
                           : blas.kind == CpuBlasKind::other ? thread_limit
                                                             : 1;
  return {.core_flops = processor.gigahertz * 1e9 * flops_a_cycle,
          .core_byte_rate = core_byte_rate,
          .vector_width = width,
          .blas_threads = std::clamp(blas_threads, 1, processor.threads),
          .copy_threads = std::clamp(thread_limit, 1, std::min(processor.threads, most_copy_threads)),
          .threads = processor.threads,
          .threads_a_core = processor.threads_a_core,
          .is_tuned_blas = is_tuned,
          .thread_copy_rate = thread_copy_rate};
}

Card describe_card(const liftblas_card& card, Link link, liftblas_math math) {
  const double single =
      2e3 * card.clock_khz * card.multiprocessors * lanes_a_multiprocessor(card.compute_capability) * card_efficiency;
  const double native_double = single / std::max(card.fp64_ratio, 1) * (has_fp64_tensor_cores(card) ? 2 : 1);
  if (link.generation == 0) link.generation = card.compute_capability >= 90 ? 5 : card.compute_capability >= 80 ? 4 : 3;
  const double lane_rate = 0.25e9 * (1 << (std::clamp(link.generation, 1, 6) - 1));
  return {.single_flops = math == LIFTBLAS_MATH_TF32 ? 2 * single : single,
          .double_flops = math == LIFTBLAS_MATH_EMULATED ? std::max(native_double, single / 16) : native_double,
          .link_rate = lane_rate * link.lanes * link_efficiency,
          .memory_bytes = static_cast<Index>(card.memory_bytes / 4 * 3)};
}

Card presumed_card() { return {100e12, 100e12, 50e9, Index{64} << 30}; }

double copy_rate(const Host& host) { return host.copy_threads * host.thread_copy_rate; }

DeviceSpeed speed_of(const Card& card, const Host& host, Type type, int sharers) {
  return {is_single(type) ? card.single_flops : card.double_flops, std::min(card.link_rate, copy_rate(host) / sharers)};
}

}  // namespace liftblas
