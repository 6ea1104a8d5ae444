// A call's costs if the card holds its largest input, and the price of getting there.
#pragma once

#include "gpu/operation.hpp"
#include "router/keeping.hpp"

namespace liftblas {

class KeptCosts final : public Costs {
 public:
  // The call has such an input.
  KeptCosts(const Operation& call, Proof proof) : call_(call), input_(*call.largest_input()), proof_(proof) {}

  [[nodiscard]] bool has_work() const override { return call_.has_work(); }
  [[nodiscard]] bool is_tiny() const override { return call_.is_tiny(); }
  [[nodiscard]] double cpu_seconds(const Host& host) const override { return call_.cpu_seconds(host); }
  [[nodiscard]] std::optional<double> gpu_seconds(const Machine& machine, int cards) const override;

  // How often the input must have come back for the savings to pay for keeping it; infinite if there are none.
  // `more_seconds` add to the price.
  [[nodiscard]] double repeats_that_pay(const Machine& machine, double more_seconds = 0) const;
  // What a call is faster than gpu_seconds() says, where a tracked input is in huge pages. No route may depend on that.
  [[nodiscard]] double seconds_spared_by_huge_pages() const;

 private:
  [[nodiscard]] double bytes() const;
  [[nodiscard]] double hashing_seconds(const Host& host) const;

  const Operation& call_;
  HostBlock input_;
  Proof proof_;
};

}  // namespace liftblas
