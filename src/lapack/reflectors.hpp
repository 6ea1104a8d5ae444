// The QR factorisation on the card, and products with its Q.
#pragma once

#include "lapack/routine.hpp"

namespace liftblas::lapack {

struct QrFactors {
  DeviceMatrix matrix;
  DeviceMatrix tau;

  // The reflectors of some columns.
  [[nodiscard]] QrFactors part(Range cols) const {
    return {matrix.block({{cols.begin, matrix.rows}, cols}), tau.block({cols, {0, 1}})};
  }
};

// Factors the next columns, and applies their reflectors to the later ones.
void reduce_columns(Solver& solver, const QrFactors& factors, Range cols);
// In place. Declines a matrix with a column so small that its squares may have underflowed.
QrFactors factor_qr(Solver& solver, const DeviceMatrix& matrix);
// Its two halves, for those who check the result.
QrFactors factor_any_qr(Solver& solver, const DeviceMatrix& matrix);
bool may_have_underflowed(Solver& solver, const QrFactors& factors);
// `op` is none or adjoint. Q has a reflector for each element of tau.
void apply_q(Solver& solver, const QrFactors& factors, Side side, Op op, const DeviceMatrix& c);
// In place: the first columns of Q.
void form_q(Solver& solver, const QrFactors& factors);

// The mask of the reflectors' own elements.
inline constexpr Mask below_diagonal{Uplo::lower, true};

// Into a matrix of `cols` columns, which is the identity elsewhere.
QrFactors upload_reflectors(Solver& solver, const HostBlock& reflectors, const HostBlock& tau, Index cols);

// Q R x
Sampled qr_times(Probe& probe, const HostBlock& factors, std::span<const Number> tau, const Sampled& x);

// The stages of factoring a matrix, and of applying `count` reflectors of up to `length` elements to some vectors.
Stage factoring_qr(double rows, double cols);
Stage reflecting(double length, double count, double vectors);

}  // namespace liftblas::lapack
