#include "kernel_terms.cuh"

__device__ inline float in_other_precision(double a) { return static_cast<float>(a); }
__device__ inline double in_other_precision(float a) { return a; }

template <class Real>
__device__ Complex<decltype(in_other_precision(Real{}))> in_other_precision(Complex<Real> a) {
  return {in_other_precision(a.re), in_other_precision(a.im)};
}

template <class T>
__global__ void convert(Matrix<decltype(in_other_precision(T{}))> a, Matrix<T> b) {
  Tile::of(b).each(b, [&](Index row, Index col) { b(row, col) = in_other_precision(a(row, col)); });
}
