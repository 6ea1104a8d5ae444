#pragma once

#include "blas/cpu_blas.hpp"
#include "blas/shape.hpp"
#include "gpu/operation.hpp"

namespace liftblas {

// With BLAS's increment: a negative one goes backward from the far end.
struct StridedVector {
  void* data = nullptr;
  Index increment = 1;
};

// gemv, symv, hemv, trmv or trsv, as the level-3 call with one column that does the same.
struct Level2Call {
  Call product;  // without `b` and `c`
  StridedVector x;
  StridedVector y;  // x again, in trmv and trsv
  // It is the conjugate of A that counts, as in some row-major calls.
  bool conjugates_matrix = false;
};

// Its whole result is written last of all, by the caller's thread.
class Level2 final : public Operation {
 public:
  Level2(const Level2Call& call, const CpuBlas& blas);

  [[nodiscard]] bool has_work() const override { return liftblas::has_work(call_.product); }
  [[nodiscard]] bool is_tiny() const override;
  [[nodiscard]] double cpu_seconds(const Host& host) const override;
  [[nodiscard]] std::optional<double> gpu_seconds(const Machine& machine, int cards) const override;
  [[nodiscard]] std::optional<HostBlock> largest_input() const override { return block_of(call_.product, Operand::a); }
  [[nodiscard]] std::optional<double> gpu_seconds_if_kept(const Machine& machine) const override;

  [[nodiscard]] std::string_view name() const override { return name_.c_str(); }
  void describe(Line& line) const override;
  [[nodiscard]] double flops() const override { return has_work() ? liftblas::flops(call_.product) : 0; }
  [[nodiscard]] SelfTest self_test() const override;
  [[nodiscard]] std::unique_ptr<Plan> plan(const Route& route) const override;

 private:
  Level2Call call_;
  const CpuBlas& blas_;
  RoutineName name_;
};

}  // namespace liftblas
