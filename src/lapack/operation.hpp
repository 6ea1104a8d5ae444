#pragma once

#include "gpu/operation.hpp"
#include "lapack/routine.hpp"

namespace liftblas::lapack {

// A call that is only estimated.
class EffortCosts final : public Costs {
 public:
  explicit EffortCosts(const Arguments& call);

  [[nodiscard]] const Effort& effort() const { return effort_; }
  [[nodiscard]] bool has_work() const override { return has_work_; }
  [[nodiscard]] bool is_tiny() const override { return false; }
  [[nodiscard]] double cpu_seconds(const Host& host) const override;
  [[nodiscard]] std::optional<double> gpu_seconds(const Machine& machine, int cards) const override;
  [[nodiscard]] double least_gain() const override {
    return effort_.is_shortcut ? least_gain_of_shortcut : safety_factor;
  }

 private:
  Effort effort_;
  Type type_;
  bool has_work_ = false;
};

// Whether its routine is one that we offload, and LAPACK accepts all but perhaps the lengths of its workspaces.
bool is_valid(const Arguments& call);

// Its sizes for the log, each after a blank.
void describe_sizes(const Arguments& call, Line& line);

struct Limits {
  // cuSOLVER has had overflows of 32 bits, so a call with a larger matrix is verified.
  Index most_trusted_elements = INT32_MAX;
  // From here on a factorisation gets no copy, and a call that finds too little memory goes in parts.
  Index least_large_bytes = 128 << 20;
  bool is_part = false;
  TilingLimits of_parts{};
};

// A valid LAPACK call as an operation. It commits once its outcome is known.
class LapackCall final : public Operation {
 public:
  explicit LapackCall(const Arguments& arguments, const CpuSide& cpu = {}, Limits limits = {});

  [[nodiscard]] const Effort& effort() const { return costs_.effort(); }
  [[nodiscard]] bool has_work() const override { return costs_.has_work(); }
  [[nodiscard]] bool is_tiny() const override;
  [[nodiscard]] double cpu_seconds(const Host& host) const override { return costs_.cpu_seconds(host); }
  [[nodiscard]] std::optional<double> gpu_seconds(const Machine& machine, int cards) const override {
    return costs_.gpu_seconds(machine, cards);
  }
  [[nodiscard]] double least_gain() const override { return costs_.least_gain(); }
  [[nodiscard]] bool has_unique_answer() const override { return !with_vectors_; }
  [[nodiscard]] const Costs& without_vectors() const override { return without_vectors_ ? *without_vectors_ : costs_; }
  [[nodiscard]] const Costs& with_vectors() const override { return with_vectors_ ? *with_vectors_ : costs_; }
  [[nodiscard]] std::optional<HostBlock> largest_input() const override;
  [[nodiscard]] std::optional<double> gpu_seconds_if_kept(const Machine& machine) const override;

  [[nodiscard]] std::string_view name() const override { return arguments_.symbol().name(); }
  void describe(Line& line) const override;
  [[nodiscard]] double flops() const override { return has_work() ? flops_of(effort(), arguments_.type) : 0; }
  [[nodiscard]] std::optional<Reason> objection() const override;
  [[nodiscard]] SelfTest self_test() const override;
  [[nodiscard]] std::unique_ptr<Plan> plan(const Route& route) const override;
  [[nodiscard]] bool needs_parts(const Card& card) const override {
    return can_go_in_parts() && !effort().fits(arguments_.type, card);
  }
  [[nodiscard]] bool run_in_parts(const Card& card, Offloader offloader) const override;

 private:
  [[nodiscard]] bool has_cpu_side() const;
  [[nodiscard]] bool can_go_in_parts() const { return effort().is_of_products && !limits_.is_part && has_cpu_side(); }
  [[nodiscard]] bool is_large() const { return bytes_of(arguments_.input(A)) >= limits_.least_large_bytes; }

  Arguments arguments_;
  CpuSide cpu_;
  Limits limits_;
  EffortCosts costs_;
  std::optional<EffortCosts> without_vectors_;
  std::optional<EffortCosts> with_vectors_;
};

// Tells a tiny call from its sizes alone, in a few nanoseconds if it is a constant itself.
class TinyTest {
 public:
  constexpr explicit TinyTest(Symbol symbol) : tiny_(symbol.description().tiny) {
    symbol.for_each_parameter([&](const Parameter& parameter, std::size_t place) {
      if (parameter.kind != Kind::size) return;
      if (count_ == 0) is_square_ = parameter.name == N;
      names_[count_] = parameter.name;
      places_[count_++] = place;
    });
  }

  // `size_of` gets a size's name, and its place among the arguments.
  template <class SizeOf>
  [[nodiscard, gnu::always_inline]] bool holds(const SizeOf& size_of) const {
    Index order = tiny_.in_general, largest = 0, second = 0;
    for (std::size_t index = 0; index < count_; ++index) {
      const Index size = std::clamp<Index>(size_of(names_[index], places_[index]), 0, INT32_MAX);
      if (size == 1) order = tiny_.with_one_column;
      second = std::max(second, is_square_ && index == 0 ? size : std::min(largest, size));
      largest = std::max(largest, size);
    }
    return largest * second < order * order;
  }

 private:
  TinyOrder tiny_;
  bool is_square_ = false;
  std::size_t count_ = 0;
  std::array<Name, 3> names_{};
  std::array<std::size_t, 3> places_{};
};

}  // namespace liftblas::lapack
