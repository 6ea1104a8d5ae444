#include "lapack/sketch.hpp"

#include <limits>

namespace liftblas::lapack {
namespace {

// Times the error that independent roundings give.
constexpr double sketch_tolerance = 32;

// Sums of magnitudes, since squares could underflow.
template <class T, class Other>
std::vector<double> sizes_of_rows(std::span<const T> elements, Index rows, const Other& other) {
  std::vector<double> sizes(static_cast<std::size_t>(rows));
  const Index cols = std::ssize(elements) / std::max<Index>(rows, 1);
  const double weight = 1 / static_cast<double>(cols);
  for (Index col = 0; col < cols; ++col) {
    for (Index row = 0; row < rows; ++row)
      sizes[row] += weight * rough_magnitude(Number(elements[col * rows + row]) - other(row, col));
  }
  std::ranges::replace_if(
      sizes, [](double size) { return std::isnan(size); }, std::numeric_limits<double>::infinity());
  return sizes;
}

// V^H V x, which is x again if the vectors are orthonormal.
DeviceMatrix there_and_back(Solver& solver, const Term& vectors) {
  return solver.product(vectors.adjoint(), solver.product(vectors, random_columns(solver, vectors.cols())));
}

bool has_come_back(const Solver& solver, const Term& vectors, std::span<const Number> back) {
  return std::ranges::max(sizes_of_rows(back, vectors.cols(), random_element)) <=
         rounding_limit(solver, vectors.rows());
}

}  // namespace

// Away from zero, so that every column of a matrix counts, and of many sizes, so that no row's terms cancel.
Number random_element(Index row, Index col) {
  const double draw = noise(static_cast<std::uint64_t>(row + 1 + (col << 40)) * 0x2545'F491'4F6C'DD1D);
  return draw + (draw < 0 ? -0.5 : 0.5);
}

DeviceMatrix random_columns(Solver& solver, Index rows, Index cols) {
  DeviceMatrix& columns = solver.random_columns();
  if (rows <= columns.rows && cols <= columns.cols) return columns.top_left(rows, cols);
  columns = solver.scratch(rows, cols);
  solver.make_last_buffer_lasting();
  with_type(solver.type(), [&]<class T>(T) {
    std::vector<T> elements(static_cast<std::size_t>(rows * cols));
    for (Index col = 0; col < cols; ++col) {
      for (Index row = 0; row < rows; ++row)
        elements[col * rows + row] = from_scalar<T>({random_element(row, col).real()});
    }
    solver.put(elements.data(), columns);
  });
  return columns;
}

Sketch sketch_of(Solver& solver, const Term& matrix, Index width) {
  const DeviceMatrix x = random_columns(solver, matrix.cols(), width);
  return {x, solver.product(matrix, x)};
}

std::vector<double> row_sizes(Solver& solver, const DeviceMatrix& columns, Elements other) {
  return with_type(solver.type(), [&]<class T>(T) {
    std::vector<T> elements(static_cast<std::size_t>(columns.rows * columns.cols));
    solver.fetch(columns, elements.data());
    return sizes_of_rows<T>(elements, columns.rows, other);
  });
}

std::vector<double> row_sizes(Solver& solver, const DeviceMatrix& columns) {
  return row_sizes(solver, columns, [](Index /*row*/, Index /*col*/) { return Number(); });
}

double largest_row_size(Solver& solver, const DeviceMatrix& columns) {
  const double largest = std::ranges::max(row_sizes(solver, columns));
  require_accuracy(std::isfinite(largest));
  return largest;
}

double distance(Solver& solver, const DeviceMatrix& columns, const DeviceMatrix& other) {
  const std::vector<Number> elements = solver.fetch_any_numbers(other);
  return std::ranges::max(
      row_sizes(solver, columns, [&](Index row, Index col) { return elements[col * other.rows + row]; }));
}

double longest_column(Solver& solver, const DeviceMatrix& columns) {
  const double length = solver.longest_column(columns);
  require_accuracy(std::isfinite(length));
  return length;
}

double rounding_limit(const Solver& solver, Index length) {
  return sketch_tolerance * solver.epsilon() * std::sqrt(static_cast<double>(length + 16));
}

bool is_orthonormal(Solver& solver, const Term& vectors) {
  const Script::Temporaries temporaries(solver);
  return has_come_back(solver, vectors, solver.fetch_any_numbers(there_and_back(solver, vectors)));
}

std::vector<Number> fetch_sorted(Solver& solver, const DeviceMatrix& values, double unit) {
  std::vector<Number> sorted = solver.fetch_any_numbers(values);
  if (!std::ranges::all_of(sorted, is_finite)) return {};
  for (Number& value : sorted) value *= unit;
  std::ranges::sort(sorted, {}, [](Number value) { return value.real(); });
  return sorted;
}

std::optional<double> error_of(Solver& solver, const Decomposition& found, const Sketch& sketch, double norm) {
  const Term &left = found.left, &right = found.right;
  const std::span<const Number> values = found.values;
  if (values.empty()) return {};
  const bool has_two_sides = left.matrix.address != right.matrix.address;
  const Script::Temporaries temporaries(solver);
  const std::vector<std::vector<Number>> fetched = solver.fetch_together(
      {there_and_back(solver, left), has_two_sides ? there_and_back(solver, right) : DeviceMatrix{},
       solver.product(right.adjoint(), sketch.x), solver.product(left.adjoint(), sketch.image)});
  if (!has_come_back(solver, left, fetched[0]) || (has_two_sides && !has_come_back(solver, right, fetched[1])))
    return {};

  // Each row of left^H A - diag(values) right^H is the residual of one value.
  const std::vector<Number>&weights = fetched[2], &image = fetched[3];
  const double residual = std::ranges::max(sizes_of_rows<Number>(image, left.cols(), [&](Index row, Index col) {
    return row < std::ssize(values) ? values[row].real() * weights[col * right.cols() + row] : Number();
  }));
  const double largest = std::max(std::abs(values.front().real()), std::abs(values.back().real()));
  if (!(residual <= rounding_limit(solver, left.rows()) * std::max(norm, largest))) return {};
  return std::max(residual, 8 * solver.epsilon() * largest);
}

void require_accuracy(bool holds) {
  if (!holds) throw Declined{Reason::inaccurate};
}

Stage checking(double rows, double cols) { return {&CostModel::check, 16 * usual_sketch_width * rows * cols, rows}; }

}  // namespace liftblas::lapack
