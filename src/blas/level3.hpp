#pragma once

#include "blas/cpu_blas.hpp"
#include "blas/planner/tiling.hpp"
#include "gpu/operation.hpp"

namespace liftblas {

// A level-3 call as an operation. It commits slice by slice, in an order from which the CPU can go on.
class Level3 final : public Operation {
 public:
  // The memory of `limits` is ignored.
  Level3(const Call& call, const CpuBlas& blas, const TilingLimits& limits = {})
      : call_(call), blas_(blas), limits_(limits), name_(name_of(call)) {}

  [[nodiscard]] bool has_work() const override { return liftblas::has_work(call_); }
  [[nodiscard]] bool is_tiny() const override { return liftblas::is_tiny(call_); }
  [[nodiscard]] double cpu_seconds(const Host& host) const override;
  [[nodiscard]] std::optional<double> gpu_seconds(const Machine& machine, int cards) const override;
  [[nodiscard]] std::optional<HostBlock> largest_input() const override;
  [[nodiscard]] std::optional<double> gpu_seconds_if_kept(const Machine& machine) const override;

  [[nodiscard]] std::string_view name() const override { return name_.c_str(); }
  void describe(Line& line) const override;
  [[nodiscard]] double flops() const override { return has_work() ? liftblas::flops(call_) : 0; }
  [[nodiscard]] SelfTest self_test() const override;
  [[nodiscard]] std::unique_ptr<Plan> plan(const Route& route) const override;

 private:
  class TiledPlan;

  Call call_;
  const CpuBlas& blas_;
  TilingLimits limits_;
  RoutineName name_;
};

// For those who only ask where a call would go.
Decision decide(const Call& call, const Machine& machine, const Situation& situation);

}  // namespace liftblas
