// Netlib's LAPACK, linked in hidden, by element type. Each routine returns its INFO.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "device/table.hpp"
#include "matrix/types.hpp"

// Fortran takes every argument by address, so one prototype serves all.
using FortranRoutine = void(...);
extern "C" FortranRoutine sgetrf_, dgetrf_, cgetrf_, zgetrf_, sgetrs_, dgetrs_, cgetrs_, zgetrs_, spotrf_, dpotrf_,
    cpotrf_, zpotrf_, sgeqrf_, dgeqrf_, cgeqrf_, zgeqrf_, sorgqr_, dorgqr_, cungqr_, zungqr_, sormqr_, dormqr_, cunmqr_,
    zunmqr_, ssyevd_, dsyevd_, cheevd_, zheevd_, sgesvd_, dgesvd_, cgesvd_, zgesvd_, sgeev_, dgeev_, cgeev_, zgeev_,
    ssytd2_, dsytd2_, chetd2_, zhetd2_;

namespace liftblas::sim {

template <class T>
struct Matrix {
  T* data;
  int rows, cols, ld;

  explicit Matrix(const liftblas_matrix& matrix)
      : data(static_cast<T*>(matrix.data)), rows(matrix.rows), cols(matrix.cols), ld(std::max<Index>(matrix.ld, 1)) {}
  T& operator()(Index row, Index col) const { return data[row + col * ld]; }

  // Calls function(row, col, element).
  template <class Function>
  void each(const Function& function) const {
    for (int col = 0; col < cols; ++col) {
      for (int row = 0; row < rows; ++row) function(row, col, (*this)(row, col));
    }
  }
};

template <class T>
class Netlib {
  using M = const Matrix<T>&;
  using Real = RealOf<T>;

 public:
  static int getrf(M a, int* pivots) {
    return call({sgetrf_, dgetrf_, cgetrf_, zgetrf_}, a.rows, a.cols, a.data, a.ld, pivots);
  }
  static int getrs(char trans, M a, int* pivots, M b) {
    return call({sgetrs_, dgetrs_, cgetrs_, zgetrs_}, trans, a.rows, b.cols, a.data, a.ld, pivots, b.data, b.ld);
  }
  static int potrf(char uplo, M a) { return call({spotrf_, dpotrf_, cpotrf_, zpotrf_}, uplo, a.rows, a.data, a.ld); }

  static int geqrf(M a, T* tau) {
    Work<T> work(blocked(a.cols));
    return call({sgeqrf_, dgeqrf_, cgeqrf_, zgeqrf_}, a.rows, a.cols, a.data, a.ld, tau, work.data(), work.size);
  }

  static int orgqr(M a, int reflectors, T* tau) {
    Work<T> work(blocked(a.cols));
    return call({sorgqr_, dorgqr_, cungqr_, zungqr_}, a.rows, a.cols, reflectors, a.data, a.ld, tau, work.data(),
                work.size);
  }

  static int ormqr(char side, char trans, M a, T* tau, M b) {
    Work<T> work(blocked(side == 'L' ? b.cols : b.rows));
    if (trans == 'C' && !is_complex_v<T>) trans = 'T';
    return call({sormqr_, dormqr_, cunmqr_, zunmqr_}, side, trans, b.rows, b.cols, a.cols, a.data, a.ld, tau, b.data,
                b.ld, work.data(), work.size);
  }

  // The subdiagonal of the tridiagonal form.
  static std::vector<Real> sytd2(char uplo, M a) {
    std::vector<Real> diagonal(a.rows), beside(a.rows);
    call({ssytd2_, dsytd2_, chetd2_, zhetd2_}, uplo, a.rows, a.data, a.ld, diagonal.data(), beside.data(),
         Work<T>(a.rows).data());
    return beside;
  }

  static int syevd(char uplo, M a, Real* values) {
    const int size = blocked(a.rows) + 2 * a.rows * a.rows;
    Work<T> work(size);
    Work<int> integers(5 * a.rows + 3);
    const auto run = [&](auto... real_work) {
      return call({ssyevd_, dsyevd_, cheevd_, zheevd_}, 'V', uplo, a.rows, a.data, a.ld, values, work.data(), size,
                  real_work..., integers.data(), integers.size);
    };
    return is_complex_v<T> ? run(Work<Real>(size).data(), size) : run();
  }

  static int gesvd(M a, Real* values, M u, M vt) {
    Work<T> work(blocked(a.rows + a.cols));
    const auto run = [&](auto... real_work) {
      return call({sgesvd_, dgesvd_, cgesvd_, zgesvd_}, 'S', 'S', a.rows, a.cols, a.data, a.ld, values, u.data, u.ld,
                  vt.data, vt.ld, work.data(), work.size, real_work...);
    };
    return is_complex_v<T> ? run(Work<Real>(5 * a.cols).data()) : run();
  }

  static int geev(M a, T* values, M vectors) {
    Work<T> work(blocked(a.rows));
    const Routines routines{sgeev_, dgeev_, cgeev_, zgeev_};
    if (is_complex_v<T>) {
      return call(routines, 'N', 'V', a.rows, a.data, a.ld, values, vectors.data, 1, vectors.data, vectors.ld,
                  work.data(), work.size, Work<Real>(2 * a.rows).data());
    }
    return call(routines, 'N', 'V', a.rows, a.data, a.ld, values, values + a.rows, vectors.data, 1, vectors.data,
                vectors.ld, work.data(), work.size);
  }

 private:
  using Routines = std::array<FortranRoutine*, type_count>;

  template <class Element>
  struct Work : std::vector<Element> {
    explicit Work(int length) : std::vector<Element>(length), size(length) {}
    int size;
  };

  static int blocked(int order) { return 64 * (order + 65); }

  template <class... Values>
  static int call(const Routines& routines, Values... values) {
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
};

}  // namespace liftblas::sim
