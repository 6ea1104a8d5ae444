// A call of ScaLAPACK, as each rank of its grid sees it. The ranks agree by one reduction, and then either gather its
// matrices on one of them, or deal them out again in blocks that are large enough for their cards.
//
// The program's matrices are written only once all has succeeded. So whatever fails, and on whichever rank, all of them
// go on to ScaLAPACK's own routine together.
#pragma once

#include "gpu/gpu.hpp"
#include "scalapack/whole_call.hpp"

namespace liftblas::scalapack {

// Whether the ranks take a vote on it. That must be the same on all of them.
bool is_put_to_vote(const Arguments& call, ScalapackMode mode);

// What PBLAS is to cut its products to, during a call in larger blocks; else 0.
int depth_of_products();

class DistributedCall final : public Operation {
 public:
  using Original = FunctionRef<void(const Arguments&)>;

  // Without a BLAS in `cpu`, it only votes against.
  DistributedCall(const Arguments& call, const Grid& grid, const lapack::CpuSide& cpu, const Settings& settings,
                  LocalRank place);

  // Collective. As offload(): false if ScaLAPACK's own routine is to take the call.
  bool offload(Gpu& gpu, const Host& host, Situation situation, Decision& decision, Original original);

  [[nodiscard]] bool has_work() const override { return is_valid_; }
  [[nodiscard]] bool is_tiny() const override { return false; }
  // As if ScaLAPACK lost nothing by sharing the work.
  [[nodiscard]] double cpu_seconds(const Host& host) const override { return whole_->cpu_seconds(host) / grid_.size(); }
  [[nodiscard]] std::optional<double> gpu_seconds(const Machine& machine, int cards) const override;

  [[nodiscard]] std::string_view name() const override { return name_.data(); }
  void describe(Line& line) const override;
  [[nodiscard]] double flops() const override { return is_valid_ ? whole_->operation()->flops() / grid_.size() : 0; }
  [[nodiscard]] SelfTest self_test() const override { return whole_->operation()->self_test(); }
  [[nodiscard]] std::unique_ptr<Plan> plan(const Route& route) const override {
    return whole_->operation()->plan(route);
  }

 private:
  struct Votes;

  [[nodiscard]] bool is_accepted() const;
  [[nodiscard]] double seconds_gathered(const Machine& machine) const;
  [[nodiscard]] double seconds_reblocked(const Machine& machine) const;
  Votes vote(Gpu& gpu, const Host& host, Situation situation, Decision& decision);
  void allocate_blocks();
  bool run_gathered(int root, Gpu& gpu, const Host& host, Situation situation, Decision& decision);
  void deliver_small_results(int root, Index found);
  bool run_reblocked(Original original);

  const Arguments& call_;
  const Grid& grid_;
  ScalapackMode mode_;
  int ranks_on_host_;
  std::array<char, 9> name_{};
  std::optional<WholeCall> whole_;
  bool is_valid_ = false;
  Index block_order_ = 0;
  std::array<HostBuffer, 3> blocks_;
  HostBuffer pivots_;
};

}  // namespace liftblas::scalapack
