// What the kernels in steps/ are written in. NVRTC compiles them when liftblas is built, without any standard header.
// NAME.cu defines the template NAME, which is built for the four types. launch() in kernels.hpp passes its arguments.
#pragma once

using Index = long long;

template <class Real>
struct alignas(2 * sizeof(Real)) Complex {
  Real re, im;

  Complex() = default;
  __device__ Complex(Real re, Real im = 0) : re(re), im(im) {}

  __device__ friend Complex operator+(Complex a, Complex b) { return {a.re + b.re, a.im + b.im}; }
  __device__ friend Complex operator-(Complex a, Complex b) { return {a.re - b.re, a.im - b.im}; }
  __device__ friend Complex operator*(Complex a, Real b) { return {a.re * b, a.im * b}; }
  __device__ friend Complex operator/(Complex a, Real b) { return {a.re / b, a.im / b}; }
  __device__ friend Complex operator*(Complex a, Complex b) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
  }
  __device__ friend Complex conjugate(Complex a) { return {a.re, -a.im}; }
  __device__ friend Real real(Complex a) { return a.re; }
  __device__ friend Real imag(Complex a) { return a.im; }
};

__device__ inline float conjugate(float a) { return a; }
__device__ inline double conjugate(double a) { return a; }
__device__ inline float real(float a) { return a; }
__device__ inline double real(double a) { return a; }
__device__ inline float imag(float /*a*/) { return 0; }
__device__ inline double imag(double /*a*/) { return 0; }

template <class T>
using RealOf = decltype(real(T{}));

template <class T>
__device__ RealOf<T> square(T a) {
  return real(a) * real(a) + imag(a) * imag(a);
}

template <class T>
constexpr bool is_real = sizeof(T) == sizeof(RealOf<T>);

template <class T>
__device__ RealOf<T> rough_magnitude(T a) {
  return fabs(real(a)) + fabs(imag(a));
}

// Without overflow or underflow on the way.
template <class T>
__device__ T quotient(T a, T b) {
  if constexpr (is_real<T>) {
    return a / b;
  } else {
    const RealOf<T> size = rough_magnitude(b);
    return a / size * conjugate(b / size) / square(b / size);
  }
}

// An element of op(matrix); and one of the diagonal of a matrix that equals that.
template <class T>
__device__ T flipped(char op, T a) {
  return op == 'C' ? conjugate(a) : a;
}
template <class T>
__device__ T on_diagonal(char op, T a) {
  return op == 'C' ? T(real(a)) : a;
}

// As steps::Matrix.
template <class T>
struct Matrix {
  T* data;
  Index rows, cols, ld;

  __device__ T& operator()(Index row, Index col) const { return data[row + col * ld]; }
};

// A block of threads is 32 rows high, so that a warp reads one run of a column.
constexpr int tile_order = 32, block_width = 8, block_threads = tile_order * block_width;

__device__ inline int thread_number() { return static_cast<int>(threadIdx.x + threadIdx.y * tile_order); }

struct Tile {
  Index first_row, first_col;

  // The block's own, among tiles_of() the matrix.
  template <class T>
  __device__ static Tile of(const Matrix<T>& a) {
    const auto down = static_cast<unsigned>((a.rows + tile_order - 1) / tile_order);
    return {Index{blockIdx.x % down} * tile_order, Index{blockIdx.x / down} * tile_order};
  }

  __device__ Tile transposed() const { return {first_col, first_row}; }

  // Calls visit(row, col) for this thread's share of the elements.
  template <class T, class Visit>
  __device__ void each(const Matrix<T>& a, const Visit& visit) const {
    const Index row = first_row + threadIdx.x;
    for (int step = 0; step < tile_order; step += block_width) {
      const Index col = first_col + threadIdx.y + step;
      if (row < a.rows && col < a.cols) visit(row, col);
    }
  }
};

// A tile in shared memory, whose rows are as quick to read as its columns.
template <class T>
struct SharedTile {
  T elements[tile_order][tile_order + 1];

  __device__ T& operator()(Index row, Index col) { return elements[col % tile_order][row % tile_order]; }
  __device__ void load(const Matrix<T>& a, Tile tile) {
    tile.each(a, [&](Index row, Index col) { (*this)(row, col) = a(row, col); });
  }
};

// Gives all threads of the block the same result, always in the same order of terms.
template <class Value, class Combine>
__device__ Value across_block(Value own, const Combine& combine) {
  __shared__ Value values[block_threads];
  const int thread = thread_number();
  __syncthreads();
  values[thread] = own;
  for (int half = block_threads / 2; half > 0; half /= 2) {
    __syncthreads();
    if (thread < half) values[thread] = combine(values[thread], values[thread + half]);
  }
  __syncthreads();
  return values[0];
}
