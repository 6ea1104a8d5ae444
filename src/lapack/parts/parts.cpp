#include "lapack/parts/parts.hpp"

#include "blas/level3.hpp"
#include "engine/host_memory.hpp"
#include "lapack/operation.hpp"
#include "system/signal_block.hpp"

namespace liftblas::lapack {

bool Parts::fits(double elements) const {
  // The rest is for workspaces.
  constexpr double share = 0.8;
  const QuietArithmetic arithmetic;
  return !offloader_ || (elements <= INT32_MAX / 2 &&
                         elements * to_double(element_size(type_)) <= share * to_double(limits_.memory_bytes));
}

void Parts::run(const Call& call) const {
  if (call.m > 0 && call.n > 0 && !(offloader_ && has_work(call) && (*offloader_)(Level3(call, *cpu_.blas, limits_))))
    run_on_cpu(*cpu_.blas, call);
}

void Parts::run(Symbol symbol, std::span<void* const> addresses) const {
  if (offloader_ && symbol.is_offloaded()) {
    std::optional<LapackCall> part;
    {
      const QuietArithmetic arithmetic;
      part.emplace(Arguments(symbol, cpu_.blas->is_ilp64, addresses), cpu_, Limits{.is_part = true});
    }
    if ((*offloader_)(*part)) return;
  }
  cpu_.lapack.value()(symbol.name(), addresses);
}

void Parts::multiply(Op op_a, const HostBlock& a, Op op_b, const HostBlock& b, const HostBlock& c, Scalar alpha,
                     Scalar beta) const {
  run({.type = type_,
       .trans_a = for_type(op_a),
       .trans_b = for_type(op_b),
       .m = c.rows,
       .n = c.cols,
       .k = op_a == Op::none ? a.cols : a.rows,
       .alpha = alpha,
       .beta = beta,
       .a = a.data,
       .lda = a.ld,
       .b = b.data,
       .ldb = b.ld,
       .c = c.data,
       .ldc = c.ld});
}

void Parts::add_gram(Op op, const HostBlock& a, const HostBlock& triangle, Scalar alpha, Scalar beta) const {
  run({.family = is_complex(type_) ? Family::herk : Family::syrk,
       .type = type_,
       .uplo = triangle.mask.part,
       .trans_a = for_type(op),
       .trans_b = for_type(op == Op::none ? Op::adjoint : Op::none),
       .m = triangle.rows,
       .n = triangle.rows,
       .k = op == Op::none ? a.cols : a.rows,
       .alpha = alpha,
       .beta = beta,
       .a = a.data,
       .lda = a.ld,
       .b = a.data,
       .ldb = a.ld,
       .c = triangle.data,
       .ldc = triangle.ld});
}

void Parts::in_place(Family family, Side side, const HostBlock& triangle, Op op, const HostBlock& b,
                     Scalar alpha) const {
  run({.family = family,
       .type = type_,
       .side = side,
       .uplo = triangle.mask.part,
       .trans_a = for_type(op),
       .diag = diag_of(triangle.mask),
       .m = b.rows,
       .n = b.cols,
       .k = triangle.rows,
       .alpha = alpha,
       .a = triangle.data,
       .lda = triangle.ld,
       .b = b.data,
       .ldb = b.ld,
       .c = b.data,
       .ldc = b.ld});
}

std::byte* Parts::after(void* integers, Index count) const {
  return static_cast<std::byte*>(integers) + count * (cpu_.blas->is_ilp64 ? 8 : 4);
}

Index Parts::integer_at(void* integers, Index index) const {
  return read_integer(integers, index, cpu_.blas->is_ilp64);
}

void Parts::set_integer(void* integers, Index index, Index value) const {
  std::memcpy(after(integers, index), &value, cpu_.blas->is_ilp64 ? 8 : 4);
}

void Parts::swap_rows(const HostBlock& matrix, void* pivots, Range steps, bool undoes) const {
  if (steps.empty() || matrix.cols == 0) return;
  HostBlock own = matrix;
  Index first = steps.begin + 1, direction = undoes ? -1 : 1;
  const std::array name{letter_of(type_), 'l', 'a', 's', 'w', 'p'};
  cpu_.lapack.value()({name.data(), name.size()}, Addresses(own.cols, own, first, steps.end, pivots, direction).list());
}

Number Parts::element(const HostBlock& matrix, Index row, Index col) const {
  return with_type(type_, [&]<class T>(T) { return Number(*reinterpret_cast<const T*>(matrix.at(row, col))); });
}

void Parts::set_element(const HostBlock& matrix, Index row, Index col, Number value) const {
  with_type(type_, [&]<class T>(T) { *reinterpret_cast<T*>(matrix.at(row, col)) = from_scalar<T>(to_scalar(value)); });
}

void Parts::clear(const HostBlock& matrix) const {
  for (Index col = 0; col < matrix.cols; ++col) {
    const Range rows = matrix.mask.rows_in({{0, matrix.rows}, {col, col + 1}});
    std::fill_n(matrix.at(rows.begin, col), rows.size() * element_size(type_), std::byte{});
  }
}

HostBuffer Parts::allocate(Index elements) const {
  const SignalBlock signal_block;
  require_host_memory(elements * element_size(type_));
  return HostBuffer(static_cast<std::size_t>((elements + 1) * element_size(type_)));
}

}  // namespace liftblas::lapack
