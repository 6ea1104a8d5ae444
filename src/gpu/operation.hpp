// What the router, the GPU's life and the log see of a call, whatever its routine.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "engine/run.hpp"
#include "router/router.hpp"
#include "settings/settings.hpp"
#include "system/line.hpp"

namespace liftblas {

// How a call was routed, for its plan to follow.
struct Route {
  Host host;
  std::span<const Card> cards;  // those that it is to use
  liftblas_gpu_mode mode = LIFTBLAS_GPU_AUTO;
  Verify verify = Verify::off;
  // On the card's holding the largest input. Unlike what the card does hold, this is the same on every run.
  bool counts_on_keeping = false;
};

// Thrown on the worker for a call that turns out to be for the CPU.
struct Declined {
  Reason reason;
};

// One call on its way through the GPU. It refers to nothing on the caller's stack, which a jump may leave.
class Plan {
 public:
  virtual ~Plan() = default;

  // The operation's.
  [[nodiscard]] virtual std::string_view name() const = 0;

  // On the worker, which touches the caller's memory only through `run`. Failures are thrown.
  virtual void run(Run& run) = 0;

  // The rest is for the caller's thread, once the access is empty for good. The worker may still be inside run().
  // Signals are open, so nothing is allocated or locked.

  // After a run that did not succeed: finishes the call and returns true, or leaves its inputs as they were at first.
  virtual bool recover() = 0;

  // After one that did: writes what is left to write. False if LIFTBLAS_VERIFY finds the result wrong, and then
  // `complaint` says how. recover() follows.
  virtual bool conclude(Line& complaint) = 0;
  // Why it took a second way to its result, if it did.
  [[nodiscard]] virtual std::optional<Reason> redone() const { return {}; }
};

// Runs a problem with a known answer through the engine. It is run once, before the first operation that names it.
struct SelfTest {
  bool (*passes)(int variant, Engine& engine, Access& access, const RunOptions& options);
  int variant = 0;

  bool operator==(const SelfTest&) const = default;
};

class Operation;

// Routes a part of a call. False if the CPU is to run it.
using Offloader = FunctionRef<bool(const Operation&)>;

class Operation : public Costs {
 public:
  // Such as "dgemm": at most 8 letters.
  [[nodiscard]] virtual std::string_view name() const = 0;
  // Its sizes and options for the log, each after a blank.
  virtual void describe(Line& line) const = 0;
  [[nodiscard]] virtual double flops() const = 0;

  // Of those that it only reads, for a route that counts on the card's holding it; and its time then, on the first
  // card.
  [[nodiscard]] virtual std::optional<HostBlock> largest_input() const { return {}; }
  [[nodiscard]] virtual std::optional<double> gpu_seconds_if_kept(const Machine& /*machine*/) const { return {}; }

  // For a call that the router would send to the GPU: why it should not go, if a quick look can tell.
  [[nodiscard]] virtual std::optional<Reason> objection() const { return {}; }
  [[nodiscard]] virtual SelfTest self_test() const = 0;
  [[nodiscard]] virtual std::unique_ptr<Plan> plan(const Route& route) const = 0;

  // Whether it is too large for one plan on this card, so that the caller's thread must run it as a series of others.
  [[nodiscard]] virtual bool needs_parts(const Card& /*card*/) const { return false; }
  // That, which may also follow a plan that found too little memory. False if it cannot, and has written nothing.
  [[nodiscard]] virtual bool run_in_parts(const Card& /*card*/, Offloader /*offloader*/) const { return false; }

 protected:
  ~Operation() = default;
};

}  // namespace liftblas
