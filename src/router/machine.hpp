// A machine as the router sees it: rates worked out from facts about the hardware, never from a clock.
#pragma once

#include <span>

#include "matrix/types.hpp"

namespace liftblas {

struct Processor {
  double gigahertz = 2.5;
  int vector_width = 4;  // doubles
  int threads = 1;       // that this process may keep busy
  int threads_a_core = 1;
};

enum class CpuBlasKind : std::uint8_t { openblas, blis, mkl, netlib, other };

const char* name_of(CpuBlasKind kind);

// What a CPU library's speed depends on.
struct CpuTraits {
  CpuBlasKind kind = CpuBlasKind::other;
  // Doubles in the vector registers that its kernels use; 0 if it does not say.
  int vector_width = 0;
  // Its current thread count. Null for a library without thread controls.
  int (*threads)() = nullptr;
  // Its idle threads spin without giving way to others.
  bool hogs_cores = false;

  bool operator==(const CpuTraits&) const = default;
};

// The CPU side at the moment of a call.
struct Host {
  double core_flops = 0;      // in double precision, on large matrices
  double core_byte_rate = 0;  // at which one core packs a matrix
  int vector_width = 4;       // of the CPU BLAS's kernels, in doubles
  int blas_threads = 1;
  bool is_serial_blas = false;
  int copy_threads = 1;
  int threads = 1;
  int threads_a_core = 1;
  // The reference BLAS runs far below the memory's speed, so nothing but arithmetic counts.
  bool is_tuned_blas = true;
  bool is_openblas = false;
  bool blas_hogs_cores = false;
  double thread_copy_rate = 0;  // bytes a second, from the caller's memory
  double lapack_speed = 1;      // as a factor on what the other rates suggest
};

struct Card {
  double single_flops = 0;
  double double_flops = 0;
  double link_rate = 0;     // bytes a second, one way
  Index memory_bytes = 0;   // that we may take
  double lapack_speed = 1;  // as a factor on what the other rates suggest
  // LAPACK is judged without these two.
  double single_boost = 1;    // what TF32 has multiplied its rate by
  double emulated_flops = 0;  // in large products; 0 where it does not emulate double precision
  double memory_rate = 8e12;  // nominal bytes a second
};

struct Machine {
  Host host;
  std::span<const Card> cards;
};

struct Link {
  int generation = 0;  // of PCIe; 0 if unknown
  int lanes = 16;
};

// `thread_limit` is the most that the program allows one call.
Host describe_host(const Processor& processor, const CpuTraits& blas, int thread_limit);

Host without_thread_limit(Host host);

// As each of `callers` threads has it, who call at once. They divide the cores on the CPU, and while they wait for the
// GPU, theirs are free to copy.
Host shared_among(int callers, Host host);

// The bytes a second that go one way.
double rate_of(Link link);

// A card as good as any, for one of which nothing is known.
Card presumed_card();

// The bytes a second that the copy threads can upload, if they do nothing else.
double copy_rate(const Host& host);

}  // namespace liftblas
