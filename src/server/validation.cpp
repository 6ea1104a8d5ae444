#include "server/validation.hpp"

#include <algorithm>
#include <span>
#include <string_view>

namespace liftblas::server {
namespace {

// No product of a size and an element's bytes overflows.
constexpr Index largest_size = Index{1} << 48;

bool is_among(char letter, std::string_view letters) { return letters.find(letter) != std::string_view::npos; }
bool is_size(Index size) { return size > 0 && size <= largest_size; }
bool is_math(liftblas_math math) { return math >= LIFTBLAS_MATH_STRICT && math <= LIFTBLAS_MATH_EMULATED; }
Type type_named(char letter) { return static_cast<Type>(std::string_view("sdcz").find(letter)); }

bool lies_in(Range block, Index address, Index run_bytes, Index runs, Index pitch) {
  if (address < block.begin || address >= block.end || run_bytes <= 0 || runs <= 0) return false;
  const Index room = block.end - address - run_bytes;
  return room >= 0 && (runs == 1 || (pitch >= run_bytes && runs - 1 <= room / pitch));
}

bool owns(const Holdings& own, const liftblas_matrix& matrix, Index element) {
  const auto address = reinterpret_cast<Index>(matrix.data);
  return is_size(matrix.rows) && is_size(matrix.ld) && matrix.ld >= matrix.rows && address % element == 0 &&
         std::ranges::any_of(own.blocks, [&](Range block) {
           return lies_in(block, address, matrix.rows * element, matrix.cols, matrix.ld * element);
         });
}

// Empty if the step has none.
liftblas_matrix vector_of(const liftblas_step& step, Index& element) {
  const Type type = type_named(step.type);
  const Index m = step.a.rows, n = step.a.cols;
  const auto of = [&](Index count, Index size) {
    element = size;
    return liftblas_matrix{step.vector, count, 1, count};
  };
  switch (step.kind) {
    case LIFTBLAS_STEP_SCALE: return of(step.side == 'L' ? m : n, element_size(type));
    case LIFTBLAS_STEP_GETRF:
    case LIFTBLAS_STEP_GETRS: return of(std::min(m, n), sizeof(std::int64_t));
    case LIFTBLAS_STEP_GEQRF:
    case LIFTBLAS_STEP_ORMQR: return of(std::min(m, n), element_size(type));
    case LIFTBLAS_STEP_ORGQR: return of(step.reflectors, element_size(type));
    case LIFTBLAS_STEP_SYEVD:
    case LIFTBLAS_STEP_GESVD:
    case LIFTBLAS_STEP_GESVDP: return of(n, element_size(real_type(type)));
    case LIFTBLAS_STEP_GEEV: return of(is_complex(type) ? n : 2 * n, element_size(type));
    default: return of(0, 1);
  }
}

// Of a matrix that is owned.
Range bytes_of(const liftblas_matrix& matrix, Index element) {
  const auto address = reinterpret_cast<Index>(matrix.data);
  return {address, address + (matrix.rows == 0 ? 0 : ((matrix.cols - 1) * matrix.ld + matrix.rows) * element)};
}

}  // namespace

Index Holdings::bytes() const {
  Index sum = 0;
  for (const Range block : blocks) sum += block.size();
  return sum;
}

bool is_well_formed(const liftblas_step& step) {
  const auto is = [](const liftblas_matrix& matrix, Index rows, Index cols) {
    return matrix.rows == rows && matrix.cols == cols && is_size(rows) && is_size(cols) && is_size(matrix.ld) &&
           matrix.ld >= rows && cols <= largest_size / matrix.ld;
  };
  const Index m = step.a.rows, n = step.a.cols;
  const liftblas_matrix& b = step.b;
  if (!is(step.a, m, n) || !is_among(step.type, "sdcz") || !is_math(step.math)) return false;
  switch (step.kind) {
    case LIFTBLAS_STEP_CLEAR:
    case LIFTBLAS_STEP_IDENTITY:
    case LIFTBLAS_STEP_GETRF:
    case LIFTBLAS_STEP_GEQRF: return true;
    case LIFTBLAS_STEP_COPY: return step.trans == 'N' ? is(b, m, n) : is_among(step.trans, "TC") && is(b, n, m);
    case LIFTBLAS_STEP_SCALE: return is_among(step.side, "LR");
    case LIFTBLAS_STEP_GETRS: return m == n && is(b, n, b.cols) && is_among(step.trans, "NTC");
    case LIFTBLAS_STEP_POTRF:
    case LIFTBLAS_STEP_SYEVD: return m == n && is_among(step.uplo, "LU");
    case LIFTBLAS_STEP_ORGQR: return m >= n && n >= step.reflectors && step.reflectors >= 0;
    case LIFTBLAS_STEP_ORMQR:
      return m >= n && is_among(step.side, "LR") && is_among(step.trans, is_among(step.type, "cz") ? "NC" : "NTC") &&
             (step.side == 'L' ? is(b, m, b.cols) : is(b, b.rows, m));
    case LIFTBLAS_STEP_GESVD:
    case LIFTBLAS_STEP_GESVDP: return is(b, m, n) && is(step.c, n, n);
    case LIFTBLAS_STEP_GEEV: return m == n && is(b, n, n);
  }
  return false;
}

bool is_valid(const liftblas_step& step, const Holdings& own) {
  if (!is_well_formed(step)) return false;
  const Index element = element_size(type_named(step.type));
  Index vector_element = 0;
  const liftblas_matrix vector = vector_of(step, vector_element);
  const auto workspace_bytes = static_cast<Index>(step.workspace_bytes);
  std::array<std::pair<liftblas_matrix, Index>, 5> operands{{{vector, vector_element},
                                                             {{step.workspace, workspace_bytes, 1, workspace_bytes}, 1},
                                                             {step.a, element},
                                                             {step.b, element},
                                                             {step.c, element}}};
  for (auto& [matrix, size] : std::span(operands).subspan(2)) {
    // It also writes between the columns.
    if (step.kind == LIFTBLAS_STEP_GESVDP && matrix.rows > 0) matrix.rows = std::max(matrix.rows, matrix.ld);
  }
  // A step that is well formed has those that it needs.
  for (const auto& [matrix, size] : operands) {
    if (matrix.rows != 0 && !owns(own, matrix, size)) return false;
  }
  // The vector and the workspace may hold indices, which no number may overwrite.
  for (std::size_t first = 0; first < 2; ++first) {
    for (const auto& [matrix, size] : std::span(operands).subspan(first + 1)) {
      if (!bytes_of(operands[first].first, operands[first].second).within(bytes_of(matrix, size)).empty()) return false;
    }
  }
  return reinterpret_cast<Index>(step.workspace) % element == 0;
}

bool is_valid(const liftblas_operation& operation, const Holdings& own) {
  const Index m = operation.m, n = operation.n, k = operation.k;
  if (!is_among(operation.type, "sdcz") || !is_math(operation.math) ||
      std::max({m, n, k, operation.lda, operation.ldb, operation.ldc}) > INT32_MAX)
    return false;
  const auto has = [&](const void* data, Index rows, Index cols, Index ld, char trans = 'N') {
    if (trans != 'N') std::swap(rows, cols);
    return is_among(trans, "NTC") &&
           owns(own, {const_cast<void*>(data), rows, cols, ld}, element_size(type_named(operation.type)));
  };
  if (!has(operation.c, m, n, operation.ldc)) return false;
  const Index order = operation.side == 'L' ? m : n;
  const auto has_triangle = [&](char trans) {
    return k == order && is_among(operation.side, "LR") && is_among(operation.uplo, "LU") &&
           has(operation.a, order, order, operation.lda, trans);
  };
  switch (operation.kernel) {
    case LIFTBLAS_KERNEL_GEMM:
      return has(operation.a, m, k, operation.lda, operation.trans_a) &&
             has(operation.b, k, n, operation.ldb, operation.trans_b);
    case LIFTBLAS_KERNEL_SYMM:
    case LIFTBLAS_KERNEL_HEMM: return has_triangle('N') && has(operation.b, m, n, operation.ldb);
    case LIFTBLAS_KERNEL_TRMM:
    case LIFTBLAS_KERNEL_TRSM: return has_triangle(operation.trans_a) && is_among(operation.diag, "NU");
  }
  return false;
}

bool is_valid(const DeviceRequest::Copy& copy, const Holdings& own) {
  return copy.pitch >= 0 && copy.pitch <= INT32_MAX &&
         lies_in(own.staging, copy.ring_offset, copy.run_bytes, copy.runs, copy.run_bytes) &&
         std::ranges::any_of(own.blocks, [&](Range block) {
           return lies_in(block, copy.address, copy.run_bytes, copy.runs, copy.pitch);
         });
}

bool is_valid(const DeviceRequest::Event& event) {
  return event.queue >= LIFTBLAS_QUEUE_UP && event.queue <= LIFTBLAS_QUEUE_DOWN && event.event >= 0 &&
         event.event < LIFTBLAS_DEVICE_EVENTS;
}

}  // namespace liftblas::server
