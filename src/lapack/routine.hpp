// A LAPACK routine in all four types. Each is a class in src/lapack/routines with a row in table.hpp.
#pragma once

#include <optional>

#include "lapack/cost.hpp"
#include "lapack/parts/parts.hpp"
#include "lapack/probe.hpp"
#include "lapack/solver.hpp"

namespace liftblas::lapack {

// Made on the stack for one call whose arguments are valid. It allocates nothing before run().
class Routine {
 public:
  explicit Routine(const Arguments& call) : call(call) {}

  // What LAPACK asks of a call beyond its row of the table. It errs towards false: such a call, like a workspace query,
  // goes to the CPU as it is and unannounced.
  [[nodiscard]] virtual bool is_valid() const { return true; }
  // By default, whether no size is 0.
  [[nodiscard]] virtual bool has_work() const;
  // Without the transfers, which follow from the table.
  [[nodiscard]] virtual Effort effort() const = 0;
  // A cheap look on the caller's thread, for a call that is about to go to the GPU: why it should not, if so.
  [[nodiscard]] virtual std::optional<Reason> objection() const { return {}; }

  // On the worker. INFO is 0 unless it delivers another, and the workspaces' first elements are set afterwards. It ends
  // with a Probe if the solver verifies.
  virtual void run(Solver& solver) const = 0;

  // On the caller's thread, for one whose effort says that it can. Returns INFO, or fails with nothing written.
  [[nodiscard]] virtual std::optional<Index> run_in_parts(const Parts& /*parts*/) const { return {}; }
  // Likewise, for a factorisation whose commit broke off after so many columns. Its other results are in place.
  [[nodiscard]] virtual Index resume(const Parts& /*parts*/, Index /*columns*/) const { return 0; }

  // The rest is for routines with a job, whose signs, order or basis are the solver's choice; see convention.hpp.

  // On the caller's thread, after the GPU has succeeded.
  virtual void finish(const CpuLapack& /*cpu_lapack*/) const {}
  // On the caller's thread: runs `cpu_lapack`, and gives its result the signs and order that the GPU's has.
  virtual void stand_in_for_gpu(FunctionRef<void()> cpu_lapack) const { cpu_lapack(); }

 protected:
  ~Routine() = default;

  const Arguments& call;
};

using UseRoutine = FunctionRef<void(const Routine&)>;

// Each routine's file specialises it, so a row without one fails to link.
template <std::size_t row>
void make_routine(const Arguments& call, UseRoutine use);

// Calls `use` with the routine for a call.
void with_routine(const Arguments& call, UseRoutine use);

}  // namespace liftblas::lapack
