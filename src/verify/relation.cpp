#include "verify/relation.hpp"

namespace liftblas {

Relation relation_of(const Call& call, const HostMatrix& old) {
  const auto factor = [&](Operand operand, Op op) {
    return Factor{matrix_of(call, operand), extent_of(call, operand), op};
  };
  const Factor before{old, extent_of(call, Operand::c)};
  const Factor after = factor(Operand::c, Op::none);
  Factor a = factor(Operand::a, call.trans_a);
  const auto sided = [&](Scalar alpha, const Factor& other) {
    return call.side == Side::left ? Term{alpha, a, other} : Term{alpha, other, a};
  };
  if (call.family == Family::trsm) return {call.alpha, before, {sided(one, after)}};
  if (call.family == Family::trmm) return {one, after, {sided(call.alpha, before)}};

  Relation relation{one, after, {}, call.beta, before};
  if (is_symmetric_product(call.family)) {
    a.mirror = mirror_op(call.family);
    relation.terms.push_back(sided(call.alpha, factor(Operand::b, Op::none)));
    return relation;
  }
  relation.terms.push_back({call.alpha, a, factor(Operand::b, call.trans_b)});
  if (is_rank_2k(call.family)) {
    const Scalar alpha{call.alpha.re, call.family == Family::her2k ? -call.alpha.im : call.alpha.im};
    relation.terms.push_back({alpha, factor(Operand::b, call.trans_a), factor(Operand::a, call.trans_b)});
  }
  return relation;
}

double unit_roundoff(Type type, liftblas_math math) {
  if (is_single(type)) return math == LIFTBLAS_MATH_TF32 ? 0x1p-10 : 0x1p-24;
  return 0x1p-53;
}

}  // namespace liftblas
