// The number types, and the options of matrices. Fronts use this too, so it needs no C++ runtime.
#pragma once

#include <complex>
#include <cstdint>

namespace liftblas {

using Index = std::int64_t;

enum class Type : std::uint8_t { s, d, c, z };
enum class Op : char { none = 'N', transpose = 'T', adjoint = 'C' };
enum class Side : char { left = 'L', right = 'R' };
enum class Uplo : char { upper = 'U', lower = 'L', full = 'F' };
enum class Diag : char { non_unit = 'N', unit = 'U' };

inline constexpr int type_count = 4;

struct Scalar {
  double re = 0;
  double im = 0;

  constexpr bool operator==(const Scalar&) const = default;
};

inline constexpr Scalar zero{0, 0};
inline constexpr Scalar one{1, 0};

constexpr double to_double(Index value) { return static_cast<double>(value); }

constexpr bool is_complex(Type type) { return type == Type::c || type == Type::z; }
constexpr char letter_of(Type type) { return "sdcz"[static_cast<int>(type)]; }
constexpr Type real_type(Type type) { return type == Type::c ? Type::s : type == Type::z ? Type::d : type; }
constexpr bool is_single(Type type) { return type == Type::s || type == Type::c; }
constexpr Type other_precision(Type type) { return static_cast<Type>(static_cast<int>(type) ^ 1); }
constexpr Index element_size(Type type) { return Index{is_single(type) ? 4 : 8} * (is_complex(type) ? 2 : 1); }

template <class T>
inline constexpr bool is_complex_v = false;
template <class Real>
inline constexpr bool is_complex_v<std::complex<Real>> = true;

template <class T>
using RealOf = decltype(std::real(T{}));

template <class T>
inline constexpr Type type_of = sizeof(RealOf<T>) == 4 ? (is_complex_v<T> ? Type::c : Type::s)
                                                       : (is_complex_v<T> ? Type::z : Type::d);

template <class T>
constexpr Scalar to_scalar(const T& value) {
  return {std::real(value), std::imag(value)};
}

template <class T>
constexpr T from_scalar(Scalar value) {
  if constexpr (is_complex_v<T>) {
    return {static_cast<RealOf<T>>(value.re), static_cast<RealOf<T>>(value.im)};
  } else {
    return static_cast<T>(value.re);
  }
}

template <class T>
constexpr T conjugate(const T& value) {
  if constexpr (is_complex_v<T>) {
    return std::conj(value);
  } else {
    return value;
  }
}

// Calls `function` with a zero of the C++ type behind `type`.
template <class Function>
constexpr decltype(auto) with_type(Type type, Function&& function) {
  switch (type) {
    case Type::s: return function(float{});
    case Type::d: return function(double{});
    case Type::c: return function(std::complex<float>{});
    default: return function(std::complex<double>{});
  }
}

}  // namespace liftblas
