// From an exported name to the signature that reads its arguments, all at compile time.
#pragma once

#include <optional>
#include <string_view>

#include "blas/names.hpp"
#include "front/cblas.hpp"
#include "front/fortran.hpp"

namespace liftblas::front {

struct Level3Symbol {
  Routine routine;
  bool is_cblas;
};

// `name` is undecorated: dgemm_ or cblas_dgemm.
constexpr std::optional<Level3Symbol> level3_symbol(std::string_view name) {
  const bool is_cblas = name.starts_with("cblas_");
  name = is_cblas ? name.substr(std::string_view("cblas_").size()) : name.substr(0, name.size() - 1);
  const std::size_t type = std::string_view("sdcz").find(name.front());
  std::string_view stem = name.substr(1);
  // OpenBLAS's names. Its 3m variant trades accuracy for speed, which nobody is owed.
  if (stem == "gemmt") stem = "gemmtr";
  if (stem == "gemm3m") stem = "gemm";
  for (std::size_t family = 0; family < family_stems.size() && type != std::string_view::npos; ++family) {
    if (stem == family_stems[family])
      return Level3Symbol{{static_cast<Family>(family), static_cast<Type>(type)}, is_cblas};
  }
  return {};
}

template <Type type>
using NumberOf = std::conditional_t<is_complex(type), std::complex<std::conditional_t<is_single(type), float, double>>,
                                    std::conditional_t<is_single(type), float, double>>;

// The function that turns the arguments of `symbol` into a Request.
template <Level3Symbol symbol, class Int>
constexpr auto reader_of() {
  constexpr Family family = symbol.routine.family;
  using T = NumberOf<symbol.routine.type>;
  using Abi = std::conditional_t<symbol.is_cblas, Cblas<family, T, Int>, Fortran<family, T, Int>>;
  if constexpr (family == Family::gemm) return Abi::gemm;
  if constexpr (family == Family::gemmtr) return Abi::gemmtr;
  if constexpr (is_symmetric_product(family)) return Abi::symmetric_product;
  if constexpr (is_rank_k(family)) return Abi::rank_k;
  if constexpr (is_rank_2k(family)) return Abi::rank_2k;
  if constexpr (is_in_place(family)) return Abi::in_place;
}

}  // namespace liftblas::front
