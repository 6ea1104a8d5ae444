#!/bin/bash
# ScaLAPACK's LU and Cholesky testers on four ranks, with a simulated card for each.
set -euo pipefail
testers=$SYSTEM/scalapack/openmpi-tests
export LIFTBLAS_LOG=summary LIFTBLAS_SIM_DEVICES=4 LIFTBLAS_SIM_DELAY=-1 OPENBLAS_NUM_THREADS=1
cp "$testers"/{LU,LLT}.dat .
for tester in xdlu xzllt; do
  # Preloaded, because the testers are linked to LAPACK first. Shared memory only, so no network is needed.
  mpirun.openmpi --allow-run-as-root --oversubscribe --mca btl self,vader --mca mpi_yield_when_idle 1 -n 4 \
    -x LD_PRELOAD="$LIB/libblas.so.3" "$testers/$tester" >report 2>&1 || { tail report; exit 1; }
  grep -E 'GPU:|tests completed|liftblas: warning' report
  grep -Eq ' [1-9][0-9]* tests completed and passed' report
  grep -q ' 0 tests completed and failed' report
done
echo "all right"
