#include "lapack/schur_form.hpp"

#include "lapack/convention.hpp"
#include "lapack/reflectors.hpp"
#include "lapack/sketch.hpp"

namespace liftblas::lapack {
namespace {

// A real block of order 2, by rows.
struct Block {
  double a, b, c, d;

  static Block rotation(Number turn) { return {turn.real(), -turn.imag(), turn.imag(), turn.real()}; }
  static Block of_triangle(const Bands& bands, Index i) {
    return {bands.diagonal[i].real(), bands.above[i].real(), 0, bands.diagonal[i + 1].real()};
  }

  [[nodiscard]] double determinant() const { return a * d - b * c; }
  [[nodiscard]] Block transposed() const { return {a, c, b, d}; }
  [[nodiscard]] Block inverse() const {
    return {d / determinant(), -b / determinant(), -c / determinant(), a / determinant()};
  }
  Block operator*(const Block& x) const {
    return {a * x.a + b * x.c, a * x.b + b * x.d, c * x.a + d * x.c, c * x.b + d * x.d};
  }
  void put(Bands& bands, Index i) const {
    std::tie(bands.diagonal[i], bands.above[i], bands.below[i], bands.diagonal[i + 1]) = std::tuple(a, b, c, d);
  }
};

// On the plane as complex numbers, a block is x -> u x + w conj(x). Its singular values are |u| + |w| and |u| - |w|.
struct BlockSvd {
  explicit BlockSvd(const Block& x) {
    const Number u((x.a + x.d) / 2, (x.c - x.b) / 2), w((x.a - x.d) / 2, (x.c + x.b) / 2);
    const Number twice = product(direction_of(u), direction_of(w));
    const Number turn = twice.real() >= 0 ? direction_of(1.0 + twice) : product({0, 1}, direction_of(1.0 - twice));
    larger = magnitude(u) + magnitude(w);
    smaller = std::abs(x.determinant()) / larger;
    left = Block::rotation(turn) * Block{1, 0, 0, x.determinant() < 0 ? -1.0 : 1.0};
    right = Block::rotation(product(std::conj(direction_of(u)), turn));
  }

  Block left{}, right{};
  double larger, smaller;
};

// The diagonal blocks of the form, and the turns of Q's and Z's columns that make them standard.
class DiagonalBlocks {
 public:
  explicit DiagonalBlocks(Index order) : s(order), t(order), of_q(order), of_z(order), betas(order) {}

  // `ratio` is the element of T before the turn.
  void set_single(Index i, Number value, Number ratio) {
    betas[i] = t.diagonal[i] = magnitude(ratio);
    s.diagonal[i] = value * magnitude(ratio);
    of_q.diagonal[i] = direction_of(ratio);
    of_z.diagonal[i] = 1;
  }

  // `r` is the block of R, and `ratio` that of T before the turns, if there is a B.
  void set_pair(Index i, Number value, const Block& r, const std::optional<Block>& ratio) {
    const BlockSvd svd(ratio.value_or(r));
    const Block right = ratio ? svd.right : svd.left, k = right.transposed() * r;
    const Block diagonal = ratio ? Block{svd.larger, 0, 0, svd.smaller} : Block{1, 0, 0, 1};
    const double factor = value.imag() / k.determinant(), skew = ratio ? factor * (k.a * k.c + k.b * k.d) : 0;
    (diagonal * Block{value.real() - skew, factor * (k.a * k.a + k.b * k.b), -factor * (k.c * k.c + k.d * k.d),
                      value.real() + skew})
        .put(s, i);
    diagonal.put(t, i);
    svd.left.put(of_q, i);
    right.put(of_z, i);
    betas[i] = betas[i + 1] = std::sqrt(diagonal.a) * std::sqrt(diagonal.d);
  }

  Bands s, t, of_q, of_z;
  std::vector<Number> betas;
};

// Makes the columns orthonormal, and returns the bands of R.
Bands orthonormalise(Solver& solver, const DeviceMatrix& columns) {
  const Script::Temporaries temporaries(solver);
  require_accuracy(std::isfinite(solver.longest_column(columns)));
  const QrFactors qr = factor_any_qr(solver, columns);
  Bands r = solver.fetch_bands(columns);
  require_accuracy(std::ranges::all_of(r.diagonal, [](Number element) { return std::isnormal(magnitude(element)); }) &&
                   std::isfinite(solver.longest_column(columns)));
  form_q(solver, qr);
  return r;
}

void turn_columns(Solver& solver, const Bands& turns, const DeviceMatrix& columns) {
  const Script::Temporaries temporaries(solver);
  solver.multiply(Side::right, turns, solver.copy_of(columns), columns);
}

// Q^H matrix Z, with `blocks` on its diagonal and zeros below them.
DeviceMatrix checked_triangle(Solver& solver, const SchurForm& form, const Eigensystem& system,
                              const DeviceMatrix& matrix, Bands blocks, double limit) {
  const DeviceMatrix triangle = project(solver, form.q, {matrix}, form.z);
  const Script::Temporaries temporaries(solver);
  const Bands computed = solver.fetch_bands(triangle);
  for (Index i = 0; i < matrix.rows; ++i) blocks.above[i] = system.begins_pair(i) ? blocks.above[i] : computed.above[i];
  solver.step(steps::Set{Uplo::lower, 0, 0, triangle});
  solver.put_bands(blocks, triangle);
  const Sketch sketch = sketch_of(solver, {form.z});
  require_accuracy(distance(solver, solver.product({matrix}, sketch.image),
                            solver.product({form.q}, solver.product({triangle}, sketch.x))) <= limit);
  return triangle;
}

}  // namespace

SchurForm schur_form(Solver& solver, const GeneralProblem& problem, const Eigensystem& system) {
  const Index n = system.vectors.cols;
  SchurForm form{.z = solver.copy_of(system.vectors)};
  form.q = problem.b ? problem.images(system) : form.z;
  const Bands r = orthonormalise(solver, form.z), of_images = problem.b ? orthonormalise(solver, form.q) : r;

  DiagonalBlocks blocks(n);
  for (Index i = 0; i < n; i += system.begins_pair(i) ? 2 : 1) {
    const Number value = system.values[i], divisor = problem.is_large(value) ? value : 1;
    if (!system.begins_pair(i)) {
      blocks.set_single(i, value, problem.b ? quotient(quotient(of_images.diagonal[i], r.diagonal[i]), divisor) : 1);
      continue;
    }
    const Block own = Block::of_triangle(r, i),
                ratio =
                    Block::of_triangle(of_images, i) * Block::rotation(std::conj(quotient(1, divisor))) * own.inverse();
    blocks.set_pair(i, value, own, problem.b ? std::optional(ratio) : std::nullopt);
  }
  turn_columns(solver, blocks.of_z, form.z);
  const std::vector<Number> signs = orienting_factors(solver, form.z);
  solver.scale(Side::right, signs, form.z);
  if (problem.b) {
    turn_columns(solver, blocks.of_q, form.q);
    solver.scale(Side::right, signs, form.q);
  }
  for (Index i = 0; i < n; ++i) {
    form.alphas.push_back(system.values[i] * blocks.betas[i].real());
    if (!system.begins_pair(i)) continue;
    for (Number* const element : {&blocks.s.above[i], &blocks.s.below[i]})
      *element *= signs[i].real() * signs[i + 1].real();
  }
  form.betas = blocks.betas;

  require_accuracy(is_orthonormal(solver, {form.z}) && (!problem.b || is_orthonormal(solver, {form.q})));
  form.s = checked_triangle(solver, form, system, problem.a, blocks.s, problem.shortcut_limit() * problem.a_size);
  if (problem.b)
    form.t = checked_triangle(solver, form, system, *problem.b, blocks.t, problem.shortcut_limit() * problem.b_size);
  return form;
}

}  // namespace liftblas::lapack
