// A LAPACK routine in all four types. Each is a class in src/lapack/routines with a line in routines.inc.
#pragma once

#include <memory>
#include <optional>

#include "lapack/cost.hpp"
#include "lapack/probe.hpp"
#include "lapack/solver.hpp"

namespace liftblas::lapack {

// Its constructor reads the call's scalars, on the caller's thread, and allocates nothing.
class Routine {
 public:
  virtual ~Routine() = default;

  // False for anything that LAPACK would refuse, also for too short a workspace. It errs towards false: such a call,
  // like a workspace query, goes to the CPU as it is and unannounced.
  [[nodiscard]] virtual bool is_valid() const = 0;
  [[nodiscard]] virtual bool has_work() const = 0;
  [[nodiscard]] virtual Effort effort() const = 0;
  // A cheap look on the caller's thread, for a call that is about to go to the GPU: why it should not, if so.
  [[nodiscard]] virtual std::optional<Reason> objection() const { return {}; }

  // On the worker. INFO and the first elements of the workspaces are set afterwards. It ends with a Probe if the solver
  // verifies.
  virtual void run(Solver& solver) const = 0;

  // False where the least workspace is the CPU LAPACK's to say: the call is then valid if it has what a query asks for.
  [[nodiscard]] virtual bool has_ample_workspace() const { return true; }

  // The rest is for routines whose signs, order or basis are the solver's choice; see convention.hpp.

  // What the call would take if it asked for no vectors, or for those of all its values. None if its answer is unique.
  [[nodiscard]] virtual std::optional<Effort> effort_with(bool /*vectors*/) const { return {}; }
  // On the caller's thread, after the GPU has succeeded.
  virtual void finish(const Arguments& /*call*/) const {}
  // On the caller's thread: runs `cpu_lapack`, and gives its result the signs and order that the GPU's has.
  virtual void stand_in_for_gpu(const Arguments& /*call*/, FunctionRef<void()> cpu_lapack) const { cpu_lapack(); }
};

// Calls `use` with the routine for a call, made on the stack.
using UseRoutine = FunctionRef<void(const Routine&)>;

struct RoutineMaker {
  void (*on_stack)(const Arguments& arguments, UseRoutine use);
  std::unique_ptr<Routine> (*on_heap)(const Arguments& arguments);
};

template <class Class>
constexpr RoutineMaker maker{
    [](const Arguments& arguments, UseRoutine use) { use(Class(arguments)); },
    [](const Arguments& arguments) -> std::unique_ptr<Routine> { return std::make_unique<Class>(arguments); }};

#define ROUTINE(real_name, complex_name, signature) extern const RoutineMaker real_name;
#include "lapack/routines.inc"
#undef ROUTINE

const RoutineMaker& maker_of(Symbol symbol);

constexpr double real(Index value) { return static_cast<double>(value); }

}  // namespace liftblas::lapack
