// An element of any of the four types, on the host.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <complex>
#include <cstdint>

namespace liftblas::lapack {

using Number = std::complex<double>;

inline bool is_finite(Number number) { return std::isfinite(number.real()) && std::isfinite(number.imag()); }

inline double square(Number value) { return value.real() * value.real() + value.imag() * value.imag(); }

// Without the library's care for infinities, which is slow.
inline Number product(Number a, Number b) {
  return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
}

// Within a factor of 1.5 of the magnitude, and cheaper.
inline double rough_magnitude(Number number) { return std::abs(number.real()) + std::abs(number.imag()); }

// Without overflow or underflow on the way.
inline double magnitude(Number number) {
  const double re = std::abs(number.real()), im = std::abs(number.imag());
  if (re == 0 || im == 0) return re + im;
  const double ratio = std::min(re, im) / std::max(re, im);
  return std::max(re, im) * std::sqrt(1 + ratio * ratio);
}

// Of magnitude 1. As in LAPACK, that of a zero is 1.
inline Number direction_of(Number number) {
  const double size = magnitude(number);
  return size > 0 ? number / size : 1;
}

inline Number quotient(Number a, Number b) {
  const double size = rough_magnitude(b);
  return product(a / size, std::conj(b / size)) / square(b / size);
}

// Dividing by it is exact. 1 for a size that has none.
inline double power_of_two_below(double size) {
  return std::isnormal(size) ? std::bit_cast<double>(std::bit_cast<std::uint64_t>(size) >> 52 << 52) : 1;
}

// Irregular, between -1 and 1.
inline double noise(std::uint64_t key) {
  for (const int shift : {32, 29}) key = (key ^ key >> shift) * 0x9E37'79B9'7F4A'7C15;
  return static_cast<double>(static_cast<std::int64_t>(key)) * 0x1p-63;
}

}  // namespace liftblas::lapack
