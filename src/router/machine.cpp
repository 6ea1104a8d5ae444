#include "router/machine.hpp"

#include <algorithm>
#include <array>

namespace liftblas {
namespace {

// Shares of the nominal rates that were reached in measurements.
constexpr double blas_efficiency = 0.75;
constexpr double avx512_efficiency = 0.52;
constexpr double link_efficiency = 0.78;

constexpr double core_byte_rate = 6.5e9;
constexpr double thread_copy_rate = 5.5e9;
constexpr int most_copy_threads = 15;

}  // namespace

const char* name_of(CpuBlasKind kind) {
  constexpr std::array names{"OpenBLAS", "BLIS", "MKL", "Netlib", "another BLAS"};
  return names[static_cast<std::size_t>(kind)];
}

Host describe_host(const Processor& processor, const CpuTraits& blas, int thread_limit) {
  const bool is_tuned = blas.kind != CpuBlasKind::netlib;
  const int width =
      blas.vector_width > 0 ? std::min(blas.vector_width, processor.vector_width) : processor.vector_width;
  // Two fused multiply-adds a cycle; before AVX2, one product and one sum.
  const double flops_a_cycle =
      !is_tuned ? 1.5 : width * (width > 2 ? 4 : 2) * (width > 4 ? avx512_efficiency : blas_efficiency);
  // A BLAS that we cannot ask may be threaded, and overrating the CPU is the safer mistake.
  const bool is_serial = blas.threads == nullptr && blas.kind != CpuBlasKind::other;
  const int blas_threads = is_serial ? 1 : blas.threads != nullptr ? blas.threads() : thread_limit;
  return {.core_flops = processor.gigahertz * 1e9 * flops_a_cycle,
          .core_byte_rate = core_byte_rate,
          .vector_width = width,
          .blas_threads = std::clamp(blas_threads, 1, processor.threads),
          .is_serial_blas = is_serial,
          .copy_threads = std::clamp(thread_limit, 1, std::min(processor.threads, most_copy_threads)),
          .threads = processor.threads,
          .threads_a_core = processor.threads_a_core,
          .is_tuned_blas = is_tuned,
          .is_openblas = blas.kind == CpuBlasKind::openblas,
          .blas_hogs_cores = blas.hogs_cores,
          .thread_copy_rate = thread_copy_rate};
}

Host without_thread_limit(Host host) {
  host.blas_threads = host.is_serial_blas ? 1 : host.threads;
  host.copy_threads = std::min(host.threads, most_copy_threads);
  return host;
}

Host shared_among(int callers, Host host) {
  host.blas_threads = std::clamp(host.threads / callers, 1, host.blas_threads);
  host.copy_threads =
      std::max(host.copy_threads, std::min({host.copy_threads * callers, host.threads, most_copy_threads}));
  return host;
}

double rate_of(Link link) {
  return 0.25e9 * (1 << (std::clamp(link.generation, 1, 6) - 1)) * link.lanes * link_efficiency;
}

Card presumed_card() { return {100e12, 100e12, 50e9, Index{64} << 30}; }

double copy_rate(const Host& host) { return host.copy_threads * host.thread_copy_rate; }

}  // namespace liftblas
