#include "lapack/eigenpairs.hpp"

#include "lapack/small_values.hpp"

namespace liftblas::lapack {

void add_jitter(Solver& solver, const DeviceMatrix& line) {
  std::vector<Number> elements = solver.fetch_numbers(line);
  for (Index i = 0; i < line.cols; ++i) elements[i] += 4 * solver.epsilon() * random_element(i, line.cols % 2);
  solver.put_numbers(elements, line);
}

Eigenpairs find_eigenpairs(Solver& solver, const Term& matrix, const Sketch& sketch) {
  Eigenpairs pairs{.vectors = solver.scratch(matrix.rows(), matrix.rows())};
  const Script::Temporaries temporaries(solver);
  const DeviceMatrix values = solver.scratch(matrix.rows(), 1, real_type(solver.type()));
  const double unit = power_of_two_below(largest_row_size(solver, sketch.image));
  for (const bool jitters : {false, true}) {
    solver.copy(matrix.matrix, pairs.vectors, Op::none, 1 / unit);
    if (jitters) {
      solver.note_redone(Reason::inaccurate);
      const Range first{0, matrix.rows() - 1}, last{1, matrix.rows()};
      add_jitter(solver, pairs.vectors.diagonal());
      add_jitter(solver,
                 pairs.vectors.block(matrix.uplo == Uplo::lower ? Rect{last, first} : Rect{first, last}).diagonal());
    }
    if (solver.step(steps::Syevd{matrix.uplo, pairs.vectors, values.data()}).info != 0) continue;
    pairs.values = fetch_sorted(solver, values, unit);
    if (const std::optional<double> error = error_of(solver, pairs.decomposition(), sketch)) {
      pairs.error = *error;
      return pairs;
    }
  }
  throw Declined{Reason::inaccurate};
}

Eigenpairs find_accurate_eigenpairs(Solver& solver, const Term& matrix, const EigenvalueNeeds& needs) {
  const Sketch sketch = sketch_of(solver, matrix);
  Eigenpairs pairs = find_eigenpairs(solver, matrix, sketch);
  Grading grading = Grading::of_hermitian(row_sizes(solver, sketch.image),
                                          solver.fetch_numbers(matrix.matrix.diagonal()), needs.is_tridiagonal);
  if (needs.tolerance > 0) grading.least_scale = std::min(grading.least_scale, needs.tolerance / solver.epsilon());

  SmallValues small(solver, grading, pairs.values, pairs.error, needs.wanted);
  while (!small.next().empty()) {
    const Script::Temporaries temporaries(solver);
    const DeviceMatrix basis = pairs.vectors.block({{0, matrix.rows()}, small.next()});
    const Term projected = hermitian(project(solver, basis, matrix, basis), Uplo::lower);
    const Eigenpairs inner = find_eigenpairs(solver, projected, sketch_of(solver, projected));
    solver.copy(solver.product({basis}, inner.vectors), basis);
    small.replace(inner.values, inner.error);
  }
  if (small.are_lost()) throw Declined{Reason::graded};
  return pairs;
}

}  // namespace liftblas::lapack
