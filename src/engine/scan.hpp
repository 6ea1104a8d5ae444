// The largest and smallest magnitudes among a matrix's real and imaginary parts, found while they are being copied.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "matrix/types.hpp"

namespace liftblas {

class Scan {
 public:
  // What one thread has seen, as the leading 32 bits of each number. The smallest is less by one, which puts zeros
  // last.
  struct Part {
    std::uint32_t largest = 0;
    std::uint32_t smallest = UINT32_MAX;
  };

  explicit Scan(Type type) : is_single_(is_single(type)) {}

  void look_at(const std::byte* data, Index bytes, Part& seen) const;
  void add(const Part& seen);

  [[nodiscard]] Part all() const { return {largest_, smallest_}; }

  // To about six digits. NaN or infinite if any number is.
  [[nodiscard]] double largest() const { return value_of(largest_); }
  // But for zeros; 0 if all are.
  [[nodiscard]] double smallest() const { return value_of(smallest_ + 1); }

 private:
  [[nodiscard]] double value_of(std::uint32_t bits) const;

  bool is_single_;
  std::atomic<std::uint32_t> largest_{0};
  std::atomic<std::uint32_t> smallest_{UINT32_MAX};
};

}  // namespace liftblas
