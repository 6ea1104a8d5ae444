// A product whose result can be checked exactly, and without any BLAS.
#pragma once

#include <cstdint>
#include <vector>

#ifndef BLAS_INTEGER
#define BLAS_INTEGER int
#endif

extern "C" void dgemm_(const char*, const char*, const BLAS_INTEGER*, const BLAS_INTEGER*, const BLAS_INTEGER*,
                       const double*, const double*, const BLAS_INTEGER*, const double*, const BLAS_INTEGER*,
                       const double*, double*, const BLAS_INTEGER*);

namespace liftblas::testing {

// C = A B + 2 C, in small integers
class Product {
 public:
  explicit Product(int order)
      : order_(order), a_(filled(7)), b_(filled(11)), c_(filled(5)), old_sums_(weighted_sums(c_)) {}

  void run(decltype(&dgemm_) dgemm) {
    const double alpha = 1;
    const double beta = 2;
    dgemm("N", "N", &order_, &order_, &order_, &alpha, a_.data(), &order_, b_.data(), &order_, &beta, c_.data(),
          &order_);
  }

  [[nodiscard]] bool is_right() const {
    const std::vector<double> sums_of_a = weighted_sums(a_);
    std::vector<double> differences = weighted_sums(c_);
    for (std::size_t i = 0; i < b_.size(); ++i) differences[i / order_] -= sums_of_a[i % order_] * b_[i];
    for (std::size_t col = 0; col < differences.size(); ++col) {
      if (differences[col] != 2 * old_sums_[col]) return false;
    }
    return true;
  }

  std::vector<double>& result() { return c_; }

 private:
  [[nodiscard]] std::vector<double> filled(std::size_t period) const {
    std::vector<double> matrix(static_cast<std::size_t>(order_) * order_);
    for (std::size_t i = 0; i < matrix.size(); ++i) matrix[i] = static_cast<double>((i + i / order_) % period) - 3;
    return matrix;
  }

  [[nodiscard]] std::vector<double> weighted_sums(const std::vector<double>& matrix) const {
    std::vector<double> sums(order_);
    for (std::size_t i = 0; i < matrix.size(); ++i) sums[i / order_] += matrix[i] * static_cast<double>(i % order_ + 1);
    return sums;
  }

  BLAS_INTEGER order_;
  std::vector<double> a_, b_, c_, old_sums_;
};

inline bool multiplies_rightly(int order, decltype(&dgemm_) dgemm = dgemm_) {
  Product product(order);
  product.run(dgemm);
  return product.is_right();
}

}  // namespace liftblas::testing
