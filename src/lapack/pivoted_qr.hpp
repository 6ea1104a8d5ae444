// QR with column pivoting on the card.
//
// The pivots are those of a Cholesky factorisation of A^H A, which knows the columns' remaining lengths as well as
// LAPACK's updates of them do. Where those would be recomputed, the columns chosen so far are factored, and the search
// starts afresh from what is left. The factors themselves come from plain QR, and owe nothing to A^H A.
#pragma once

#include "lapack/reflectors.hpp"

namespace liftblas::lapack {

struct PivotedQr : QrFactors {
  // The column of the input at each position.
  std::vector<Index> order;
  Index fixed_columns = 0;
};

// In place, for a call with JPVT, which it reads and delivers.
PivotedQr factor_pivoted_qr(Solver& solver, const DeviceMatrix& matrix);

// That in `r`, from the rows `first` on, each pivot was the longest column.
void verify_pivots(Probe& probe, const Solver& solver, const HostBlock& r, Index first);

Effort effort_of_pivoted_qr(double rows, double cols);

}  // namespace liftblas::lapack
