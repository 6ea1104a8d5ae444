// How a call's sizes and options decide the shapes of its operands.
#pragma once

#include "blas/call.hpp"
#include "matrix/geometry.hpp"

namespace liftblas {

enum class Operand : std::uint8_t { a, b, c };

// Fills in what follows from the arguments that a routine's own signature has.
constexpr Call completed(Call call) {
  const Family family = call.family;
  if (has_side(family)) call.k = call.side == Side::left ? call.m : call.n;
  if (writes_triangle(family)) call.m = call.n;
  if (is_rank_k(family) || is_rank_2k(family)) {
    call.trans_b = call.trans_a == Op::none ? mirror_op(family) : Op::none;
  }
  if (is_rank_k(family)) {
    call.b = call.a;
    call.ldb = call.lda;
  }
  if (is_in_place(family)) {
    call.b = call.c;
    call.ldb = call.ldc;
  }
  return call;
}

// The size of an operand as it is stored.
constexpr Extent extent_of(const Call& call, Operand operand) {
  if (operand == Operand::c) return {call.m, call.n};
  if (has_side(call.family)) return operand == Operand::a ? Extent{call.k, call.k} : Extent{call.m, call.n};
  if (operand == Operand::a) return call.trans_a == Op::none ? Extent{call.m, call.k} : Extent{call.k, call.m};
  return call.trans_b == Op::none ? Extent{call.k, call.n} : Extent{call.n, call.k};
}

constexpr Mask mask_of(const Call& call, Operand operand) {
  const bool triangular =
      operand == Operand::a ? has_side(call.family) : operand == Operand::c && writes_triangle(call.family);
  if (!triangular) return {};
  return {call.uplo, is_in_place(call.family) && call.diag == Diag::unit, is_hermitian(call.family)};
}

// The bytes of an operand's referenced elements. B counts as nothing where it is another operand.
constexpr double bytes_of(const Call& call, Operand operand) {
  if (operand == Operand::b && (is_rank_k(call.family) || is_in_place(call.family))) return 0;
  const auto [rows, cols] = extent_of(call, operand);
  const double share = mask_of(call, operand).part == Uplo::full ? 1 : 0.5;
  return share * static_cast<double>(rows) * static_cast<double>(cols) * static_cast<double>(element_size(call.type));
}

inline HostMatrix matrix_of(const Call& call, Operand operand) {
  const void* data = operand == Operand::a ? call.a : operand == Operand::b ? call.b : call.c;
  const Index ld = operand == Operand::a ? call.lda : operand == Operand::b ? call.ldb : call.ldc;
  return {static_cast<std::byte*>(const_cast<void*>(data)), ld, element_size(call.type), mask_of(call, operand)};
}

inline HostBlock block_of(const Call& call, Operand operand) {
  return {matrix_of(call, operand), extent_of(call, operand)};
}

}  // namespace liftblas
