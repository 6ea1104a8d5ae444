#include "kernel_terms.cuh"

template <class Real>
__device__ Complex<Real> small_quotient(Complex<Real> a, Complex<Real> gap) {
  return 16 * rough_magnitude(a) < rough_magnitude(gap) ? quotient(a, gap) : Complex<Real>(0);
}

// A real block has a part that commutes with a quarter turn and a part that anticommutes. Each acts as a complex
// number.
template <class T>
__global__ void gaps(Matrix<T> a, const T* values, Matrix<T> z) {
  Tile::of(z).each(z, [&](Index row, Index col) {
    if constexpr (is_real<T>) {
      const T* const imaginary = values + a.rows;
      const auto partner = [&](Index i) { return imaginary[i] == 0 ? -1 : imaginary[i] > 0 ? i + 1 : i - 1; };
      const auto at = [&](Index i, Index j) { return i < 0 || j < 0 || i >= a.rows || j >= a.rows ? 0 : a(i, j); };
      const T own = a(row, col), across = at(partner(row), partner(col));
      const T beside = at(row, partner(col)), below = at(partner(row), col), gap = values[col] - values[row];
      z(row, col) = (small_quotient<T>({own + across, beside - below}, {gap, imaginary[col] - imaginary[row]}).re +
                     small_quotient<T>({own - across, beside + below}, {gap, imaginary[col] + imaginary[row]}).re) /
                    2;
    } else {
      z(row, col) = small_quotient(a(row, col), values[col] - values[row]);
    }
  });
}
