// CBLAS's conventions for options and scalars.
#pragma once

#include "blas/call.hpp"

namespace liftblas::cblas {

// Plain ints, because a caller may pass any value.
inline constexpr int row_major = 101, col_major = 102;
inline constexpr int no_trans = 111, trans = 112, conj_trans = 113, conj_no_trans = 114;
inline constexpr int upper = 121, lower = 122;
inline constexpr int non_unit = 131, unit = 132;
inline constexpr int left = 141, right = 142;

// Real scalars are passed by value and complex ones by address.
template <class T>
using ScalarArgument = std::conditional_t<is_complex_v<T>, const T*, T>;

template <class Argument>
constexpr auto value_of(Argument scalar) {
  if constexpr (std::is_pointer_v<Argument>) {
    return *scalar;
  } else {
    return scalar;
  }
}

}  // namespace liftblas::cblas
