#pragma once

#include "gpu/operation.hpp"
#include "lapack/routine.hpp"

namespace liftblas::lapack {

// A call that is only estimated.
class EffortCosts final : public Costs {
 public:
  EffortCosts(const Effort& effort, Type type) : effort_(effort), type_(type) {}

  [[nodiscard]] const Effort& effort() const { return effort_; }
  [[nodiscard]] bool has_work() const override { return true; }
  [[nodiscard]] bool is_tiny() const override { return false; }
  [[nodiscard]] double cpu_seconds(const Host& host) const override;
  [[nodiscard]] std::optional<double> gpu_seconds(const Machine& machine, int cards) const override;

 private:
  Effort effort_;
  Type type_;
};

// A valid LAPACK call as an operation. It commits once its outcome is known.
class LapackCall final : public Operation {
 public:
  // cuSOLVER has had overflows of 32 bits, so a call with a matrix of more than `most_trusted_elements` is verified.
  LapackCall(const Arguments& arguments, const Routine& routine, Index most_trusted_elements = INT32_MAX);

  [[nodiscard]] const Effort& effort() const { return costs_.effort(); }
  [[nodiscard]] bool has_work() const override { return routine_.has_work(); }
  [[nodiscard]] bool is_tiny() const override;
  [[nodiscard]] double cpu_seconds(const Host& host) const override { return costs_.cpu_seconds(host); }
  [[nodiscard]] std::optional<double> gpu_seconds(const Machine& machine, int cards) const override {
    return costs_.gpu_seconds(machine, cards);
  }
  [[nodiscard]] bool has_unique_answer() const override { return !with_vectors_; }
  [[nodiscard]] const Costs& without_vectors() const override { return without_vectors_ ? *without_vectors_ : costs_; }
  [[nodiscard]] const Costs& with_vectors() const override { return with_vectors_ ? *with_vectors_ : costs_; }

  [[nodiscard]] std::string_view name() const override { return name_.data(); }
  void describe(Line& line) const override;
  [[nodiscard]] double flops() const override { return has_work() ? flops_of(effort(), arguments_.symbol.type) : 0; }
  [[nodiscard]] std::optional<Reason> objection() const override { return routine_.objection(); }
  [[nodiscard]] SelfTest self_test() const override;
  [[nodiscard]] std::unique_ptr<Plan> plan(const Route& route) const override;

 private:
  const Arguments& arguments_;
  const Routine& routine_;
  Index most_trusted_elements_;
  EffortCosts costs_;
  std::optional<EffortCosts> without_vectors_;
  std::optional<EffortCosts> with_vectors_;
  std::array<char, 8> name_;
};

// Where its largest matrix is smaller than a square of this order, no call is worth an estimate, which takes
// microseconds once the call's data have filled the cache.
struct TinyOrder {
  Index in_general;
  Index with_one_column = in_general;
};

// A solve with given factors has the least to do, and the symmetric eigenproblems and gesvd have the most.
constexpr TinyOrder tiny_order_of(Symbol symbol) {
  const std::string_view name = stems[symbol.stem].real_name;
  if (name.ends_with("trs")) return {384, 768};
  return {name.starts_with("sy") || name == "gesvd" ? 64 : 128};
}

// `size_at` gives the argument with an index from 0.
template <class SizeAt>
bool is_tiny(std::string_view signature, TinyOrder tiny, const SizeAt& size_at) {
  Index order = tiny.in_general;
  Index largest = 0;
  Index second = 0;
  // The sizes come before the first matrix.
  for (std::size_t index = 0; signature[index] != 'a'; ++index) {
    if (signature[index] != 'n' && signature[index] != 'm') continue;
    const Index size = std::clamp<Index>(size_at(index), 0, INT32_MAX);
    if (size == 1) order = tiny.with_one_column;
    second = std::max(second, signature[index] == 'n' ? size : std::min(largest, size));
    largest = std::max(largest, size);
  }
  return largest * second < order * order;
}

}  // namespace liftblas::lapack
