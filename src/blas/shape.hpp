// How a call's sizes and options decide the shapes of its operands.
#pragma once

#include "blas/call.hpp"

namespace liftblas {

enum class Operand : std::uint8_t { a, b, c };

struct Extent {
  Index rows;
  Index cols;
};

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

}  // namespace liftblas
