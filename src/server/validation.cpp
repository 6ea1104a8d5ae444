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

bool owns(const Holdings& own, const steps::Matrix& matrix, Index element) {
  const auto address = reinterpret_cast<Index>(matrix.data);
  return is_size(matrix.rows) && is_size(matrix.ld) && matrix.ld >= matrix.rows && address % element == 0 &&
         std::ranges::any_of(own.blocks, [&](Range block) {
           return lies_in(block, address, matrix.rows * element, matrix.cols, matrix.ld * element);
         });
}

// Of a matrix that is owned.
Range bytes_of(const steps::Matrix& matrix, Index element) {
  const auto address = reinterpret_cast<Index>(matrix.data);
  return {address, address + (matrix.rows == 0 ? 0 : ((matrix.cols - 1) * matrix.ld + matrix.rows) * element)};
}

}  // namespace

Index Holdings::bytes() const {
  Index sum = 0;
  for (const Range block : blocks) sum += block.size();
  return sum;
}

bool is_well_formed(const AnyStep& step) {
  if (step.kind >= AnyStep::kind_count || step.type > Type::z || !is_math(step.math)) return false;
  bool is_sound = step.visit([](const auto& own) { return own.is_well_formed(); });
  step.for_each_operand([&](const steps::Operand& operand) {
    const auto [data, rows, cols, ld] = operand.place;
    is_sound &= is_size(rows) && is_size(cols) && is_size(ld) && ld >= rows && cols <= largest_size / ld;
  });
  return is_sound;
}

bool is_valid(const AnyStep& step, const Holdings& own) {
  if (!is_well_formed(step)) return false;
  const auto workspace_bytes = static_cast<Index>(step.workspace_bytes);
  const steps::Matrix workspace{step.workspace, workspace_bytes, 1, workspace_bytes};
  bool is_valid = reinterpret_cast<Index>(step.workspace) % element_size(step.type) == 0 &&
                  (workspace_bytes == 0 || owns(own, workspace, 1));
  step.for_each_operand(
      [&](const steps::Operand& operand) { is_valid &= owns(own, operand.place, operand.element_bytes(step.type)); });
  if (!is_valid) return false;
  // Vectors and the workspace may hold indices, which no number may overwrite.
  const auto bytes = [&](const steps::Operand& operand) {
    return bytes_of(operand.place, operand.element_bytes(step.type));
  };
  step.for_each_operand([&](const steps::Operand& operand) {
    int overlaps = bytes(operand).within(bytes_of(workspace, 1)).empty() ? 0 : 1;
    step.for_each_operand([&](const steps::Operand& other) {
      if (operand.form != steps::matrix && !bytes(operand).within(bytes(other)).empty()) ++overlaps;
    });
    // A vector overlaps itself.
    is_valid &= overlaps == (operand.form == steps::matrix ? 0 : 1);
  });
  return is_valid;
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
