// The Fortran level-3 entry points of one bound BLAS.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "blas/call.hpp"
#include "blas/names.hpp"
#include "router/machine.hpp"

namespace liftblas {

struct CpuBlas : CpuTraits {
  bool is_ilp64 = false;
  // By index_of(). gemmtr may be missing, and any in a BLAS that is built into a program.
  std::array<void*, routine_indices> entries{};
  // gemmtr over this BLAS's gemm.
  void (*supplied_gemmtr)(const CpuBlas&, const Call&) = nullptr;

  // Whether it has what is needed to take over a call from the GPU.
  [[nodiscard]] bool can_finish(Routine routine) const {
    const auto has = [&](Family family) { return entries[index_of(family, routine.type)] != nullptr; };
    return has(Family::gemm) && (routine.family == Family::gemmtr || has(routine.family));
  }

  bool operator==(const CpuBlas&) const = default;
};

namespace detail {

template <class... Arguments>
[[gnu::always_inline]] inline void call_fortran(void* entry, Arguments... arguments) {
  reinterpret_cast<void (*)(Arguments...)>(entry)(arguments...);
}

}  // namespace detail

template <class T, class Int>
void run_on_cpu_as(const CpuBlas& blas, const Call& call) {
  using detail::call_fortran;
  void* const entry = blas.entries[index_of(call.family, type_of<T>)];
  const auto m = static_cast<Int>(call.m), n = static_cast<Int>(call.n), k = static_cast<Int>(call.k);
  const auto lda = static_cast<Int>(call.lda), ldb = static_cast<Int>(call.ldb), ldc = static_cast<Int>(call.ldc);
  const Side side = call.side;
  const Uplo uplo = call.uplo;
  const Op trans_a = call.trans_a, trans_b = call.trans_b;
  const Diag diag = call.diag;
  // herk and her2k take real scalars, which are the first half of a complex one.
  const T alpha = from_scalar<T>(call.alpha), beta = from_scalar<T>(call.beta);
  constexpr std::size_t length = 1;  // Fortran's hidden length of each character argument

  if constexpr (is_complex_v<T>) {
    // The imaginary parts of the diagonal need not be set, but BLIS reads them.
    const bool scales = call.beta != zero && (call.beta != one || has_work(call));
    if (writes_triangle(call.family) && is_hermitian(call.family) && blas.kind == CpuBlasKind::blis && scales) {
      for (Index i = 0; i < call.n; ++i) static_cast<T*>(call.c)[i + i * call.ldc].imag(0);
    }
  }

  if (call.family == Family::gemm) {
    call_fortran(entry, &trans_a, &trans_b, &m, &n, &k, &alpha, call.a, &lda, call.b, &ldb, &beta, call.c, &ldc, length,
                 length);
  } else if (call.family == Family::gemmtr) {
    if (entry == nullptr) return blas.supplied_gemmtr(blas, call);
    call_fortran(entry, &uplo, &trans_a, &trans_b, &n, &k, &alpha, call.a, &lda, call.b, &ldb, &beta, call.c, &ldc,
                 length, length, length);
  } else if (is_symmetric_product(call.family)) {
    call_fortran(entry, &side, &uplo, &m, &n, &alpha, call.a, &lda, call.b, &ldb, &beta, call.c, &ldc, length, length);
  } else if (is_rank_k(call.family)) {
    call_fortran(entry, &uplo, &trans_a, &n, &k, &alpha, call.a, &lda, &beta, call.c, &ldc, length, length);
  } else if (is_rank_2k(call.family)) {
    call_fortran(entry, &uplo, &trans_a, &n, &k, &alpha, call.a, &lda, call.b, &ldb, &beta, call.c, &ldc, length,
                 length);
  } else {
    call_fortran(entry, &side, &uplo, &trans_a, &diag, &m, &n, &alpha, call.a, &lda, call.c, &ldc, length, length,
                 length, length);
  }
}

inline void run_on_cpu(const CpuBlas& blas, const Call& call) {
  with_type(call.type, [&]<class T>(T) {
    if (blas.is_ilp64) {
      run_on_cpu_as<T, std::int64_t>(blas, call);
    } else {
      run_on_cpu_as<T, std::int32_t>(blas, call);
    }
  });
}

}  // namespace liftblas
