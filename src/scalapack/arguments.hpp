// A call of ScaLAPACK as the program made it.
#pragma once

#include "scalapack/grid.hpp"
#include "scalapack/symbols.hpp"

namespace liftblas::scalapack {

// As its documentation names them, but FOUND for an eigenproblem's M. A matrix has its row, its column and its
// descriptor after it, and a workspace its length.
// clang-format off
enum Name : std::uint8_t {
  IBTYPE, JOBZ, RANGE, SIDE, UPLO, TRANSA, TRANSB, DIAG, M, N, K, NRHS, ALPHA, BETA, VL, VU, IL, IU, ABSTOL, ORFAC,
  A, B, C, Z, WORK, RWORK, IWORK, IPIV, FOUND, NZ, W, IFAIL, ICLUSTR, GAP, INFO,
};
// clang-format on

inline constexpr std::size_t most_arguments = 36;

class Arguments {
 public:
  Arguments(Symbol symbol, FunctionRef<void*(std::size_t place)> address_at);

  [[nodiscard]] bool has(Name name) const { return places_[name] != 0; }
  template <class T = void>
  [[nodiscard]] T* address(Name name, std::size_t later = 0) const {
    return static_cast<T*>(addresses_[places_[name] - 1 + later]);
  }
  void set_address(Name name, std::size_t later, const void* address) {
    addresses_[places_[name] - 1 + later] = const_cast<void*>(address);
  }
  [[nodiscard]] std::span<void* const> addresses() const { return std::span(addresses_).first(count_); }

  // In upper case.
  [[nodiscard]] char letter(Name name) const;
  [[nodiscard]] Index integer(Name name) const { return *address<int>(name); }
  [[nodiscard]] Scalar scalar(Name name) const;
  // Its kind is not 1 unless it is dealt out in equal blocks.
  [[nodiscard]] Submatrix matrix(Name name) const;
  // `matrix` must outlive the call.
  void set_matrix(Name name, const Submatrix& matrix);
  [[nodiscard]] int context() const { return address<int>(A, 3)[1]; }

  // These two are the same on all ranks.
  [[nodiscard]] Index least_size() const;
  [[nodiscard]] bool is_query() const;
  [[nodiscard]] Arguments as_query() const;

  Symbol symbol;

 private:
  std::array<void*, most_arguments> addresses_{};
  // From 1.
  std::array<std::uint8_t, INFO + 1> places_{};
  std::size_t count_ = 0;
};

}  // namespace liftblas::scalapack
