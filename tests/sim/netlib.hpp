// What the files in steps/ work with: typed matrices, and Netlib's LAPACK, which is linked in hidden.
#pragma once

#include <cmath>
#include <limits>
#include <span>
#include <vector>

#include "device/steps.hpp"

// Fortran takes every argument by address, so one prototype serves all.
using FortranRoutine = void(...);

namespace liftblas::sim {

// Each step's file specialises it, with cuSOLVER's quirks.
template <class Step>
liftblas_step_outcome simulate(Type type, const Step& step);

template <class T>
struct Matrix {
  T* data;
  int rows, cols, ld;

  explicit Matrix(const steps::Matrix& matrix)
      : data(static_cast<T*>(matrix.data)), rows(matrix.rows), cols(matrix.cols), ld(std::max<Index>(matrix.ld, 1)) {}
  T& operator()(Index row, Index col) const { return data[row + col * ld]; }

  // Calls function(row, col, element).
  template <class Function>
  void each(const Function& function) const {
    for (int col = 0; col < cols; ++col) {
      for (int row = 0; row < rows; ++row) function(row, col, (*this)(row, col));
    }
  }

  [[nodiscard]] std::vector<T> packed() const {
    std::vector<T> elements;
    each([&](int, int, T value) { elements.push_back(value); });
    return elements;
  }
};

template <class T>
inline constexpr RealOf<T> epsilon = std::numeric_limits<RealOf<T>>::epsilon();
template <class T>
inline constexpr RealOf<T> not_a_number = std::numeric_limits<RealOf<T>>::quiet_NaN();

template <class T>
T flipped(Op op, T value) {
  return op == Op::adjoint ? conjugate(value) : value;
}
template <class T>
T on_diagonal(Op op, T value) {
  return op == Op::adjoint ? T(std::real(value)) : value;
}
template <class T>
RealOf<T> rough_magnitude(T value) {
  return std::abs(std::real(value)) + std::abs(std::imag(value));
}

// A workspace for any blocked routine on vectors of that length, or more.
template <class Element>
struct Work : std::vector<Element> {
  explicit Work(int order, int more = 0) : std::vector<Element>(64 * (order + 65) + more) {}
  int length = static_cast<int>(this->size());
};

// Calls the one of T's type, and returns its INFO.
template <class T, class... Values>
int netlib(const std::array<FortranRoutine*, type_count>& routines, Values... values) {
  const auto address = []<class Value>(Value& value) -> void* {
    if constexpr (std::is_pointer_v<Value>) {
      return value;
    } else {
      return &value;
    }
  };
  int info = 0;
  constexpr std::size_t letter = 1;  // the hidden length of each of up to two options
  routines[static_cast<int>(type_of<T>)](address(values)..., &info, letter, letter);
  return info;
}

// The card rounds otherwise than the CPU, and so gets past pivots that stop LAPACK.
template <class T, class Factor, class Nudge>
int factor_with_luck(const Matrix<T>& a, const Factor& factor, const Nudge& nudge) {
  const std::vector<T> input = a.packed();
  if (factor() == 0) return 0;
  a.each([&](int row, int col, T& value) {
    value = input[row + col * Index{a.rows}] * (1 + epsilon<T> * static_cast<RealOf<T>>(nudge(row, col)));
  });
  return factor();
}

template <class T>
void negate_even_columns(const Matrix<T>& vectors) {
  vectors.each([](int, int col, T& value) { value = col % 2 == 0 ? -value : value; });
}

template <class T>
void skew(const Matrix<T>& vectors) {
  for (int row = 0; row < vectors.rows; ++row) vectors(row, 0) += vectors(row, 1) / RealOf<T>{8};
}

// The fast solvers' errors go with the largest value, and can put values that are equal to rounding out of order.
template <class Real>
void blur(std::span<Real> values) {
  if (values.size() < 16) return;
  const Real largest = std::max(std::abs(values.front()), std::abs(values.back()));
  for (std::size_t i = 0; i < values.size(); ++i)
    values[i] += static_cast<Real>(i * 7 % 5) * epsilon<Real> * largest / 2;
}

}  // namespace liftblas::sim
