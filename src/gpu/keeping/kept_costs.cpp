#include "gpu/keeping/kept_costs.hpp"

#include <cmath>

namespace liftblas {
namespace {

// For each byte that the matrix spans, in small pages: a look at their protection; and arming them, with half the
// faults of one overwriting, since most matrices are freed instead.
constexpr double seconds_to_look = 0.9e-12, seconds_to_arm = 1.6e-10;
constexpr double seconds_to_look_at_huge_pages = 0.1e-12;
constexpr double least_seconds_of_arming = 15e-3;

double span_of(const HostBlock& matrix) { return to_double(matrix.ld) * to_double(matrix.cols * matrix.element_size); }

}  // namespace

double KeptCosts::bytes() const { return to_double(referenced_bytes_of(input_)); }

// Reading is a little faster than copying, and must wake the threads too.
double KeptCosts::hashing_seconds(const Host& host) const { return 1e-4 + bytes() / (1.1 * copy_rate(host)); }

std::optional<double> KeptCosts::gpu_seconds(const Machine& machine, int cards) const {
  const std::optional<double> seconds = cards == 1 ? call_.gpu_seconds_if_kept(machine) : std::nullopt;
  if (!seconds) return {};
  return *seconds + (proof_ == Proof::hash ? hashing_seconds(machine.host) : seconds_to_look * span_of(input_));
}

double KeptCosts::repeats_that_pay(const Machine& machine, double more_seconds) const {
  const std::optional<double> kept = gpu_seconds(machine, 1);
  if (!kept) return INFINITY;
  const double on_cpu = cpu_seconds(machine.host);
  const double otherwise = std::min(on_cpu, call_.gpu_seconds(machine, 1).value_or(on_cpu));
  if (*kept * safety_factor >= otherwise) return INFINITY;
  const double upload = bytes() / std::min(machine.cards[0].link_rate, copy_rate(machine.host));
  const double arming = proof_ == Proof::hash ? 0 : least_seconds_of_arming + seconds_to_arm * span_of(input_);
  return (upload + hashing_seconds(machine.host) + arming + more_seconds) / (otherwise - *kept);
}

double KeptCosts::seconds_spared_by_huge_pages() const {
  return (seconds_to_look - seconds_to_look_at_huge_pages) * span_of(input_);
}

}  // namespace liftblas
