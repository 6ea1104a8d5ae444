// How long a LAPACK call takes on each side, from the stages that it has there.
#pragma once

#include <array>
#include <optional>

#include "router/machine.hpp"

namespace liftblas::lapack {

struct CpuRates {
  // Of a core's gemm rate, in double precision.
  double share = 1;
  // The order at which it reaches half of that.
  double half_order = 0;
  // What it has besides at any order, since a few long columns run at the speed of level 2.
  double thin_share = 0;
  // The order at which waiting for memory has halved it again, if each step reads the whole matrix. Else 0.
  double streaming_order = 0;
  // The order that keeps one more core busy. 0 if it runs on one.
  double order_a_core = 0;
  double single_gain = 1;
  double complex_gain = 1;
  // For each step of the chain, times the square root of the other threads.
  double meeting_seconds = 0;
};

struct CardRates {
  // Of an H100's gemm rate.
  double share = 1;
  double half_order = 0;
  double seconds_a_step = 0;
  double seconds_a_stage = 0;
};

struct Rates {
  CpuRates cpu;
  CardRates card;
};

struct CostModel {
  constexpr CostModel() {
#define NUMBER(name, magnitude, value) name = value;
#include "lapack/cost_model.inc"
#undef NUMBER
  }

  double seconds_a_call;
  double share_of_copy_rate;
  double complex_step_factor;

  Rates none;
  Rates product;        // and triangular solves with many columns
  Rates sweep;          // level 2: bound by the memory
  Rates guarded_sweep;  // a solve that watches for overflow, on one core
  Rates norm;           // the largest element, which drivers look for on one core
  Rates lu;
  Rates cholesky;
  Rates inversion;  // of a triangle
  Rates qr;
  Rates reflection;   // forming or applying Q
  Rates tridiagonal;  // the reduction, and on the card all of syevd
  Rates bidiagonal;   // the reduction
  Rates values;       // of either form, which is real
  Rates rotations;    // its vectors by the QR iteration
  Rates dividing;     // its vectors by the faster methods
  Rates polar_svd;    // on the card alone
  Rates schur;        // all of geev
  Rates check;        // of a spectral result, with a step for each row
};

inline constexpr CostModel fitted_model;

struct Stage {
  Rates CostModel::*kernel = &CostModel::none;
  double flops = 0;  // as if the numbers were real
  // The length of its chain of steps that follow one another, which is mostly the matrix's order.
  double order = 0;
};

// Of a call in parts.
inline constexpr Index least_panel_width = 32;

struct Effort {
  std::array<Stage, 6> on_cpu;
  std::array<Stage, 4> on_gpu;
  // In elements.
  double on_card = 0;
  double up = 0;
  double down = 0;
  bool is_shortcut = false;
  // Nearly all its work can be done by products: on the card where those are emulated, and in parts where it is too
  // large.
  bool is_of_products = false;
  bool can_resume = false;
  // Of any matrix.
  double longest_side = 0;

  [[nodiscard]] Effort of_products(bool is_factorisation = false) const {
    Effort marked = *this;
    marked.is_of_products = true;
    marked.can_resume = is_factorisation;
    return marked;
  }
  [[nodiscard]] bool fits(Type type, const Card& card) const {
    return on_card * to_double(element_size(type)) <= to_double(card.memory_bytes);
  }
};

// For an operation's counters.
double flops_of(const Effort& effort, Type type);

double cpu_seconds(const Effort& effort, Type type, const Host& host, const CostModel& model = fitted_model);
// Fails if it does not fit on the card, not even in parts.
std::optional<double> gpu_seconds(const Effort& effort, Type type, const Host& host, const Card& card,
                                  const CostModel& model = fitted_model);

}  // namespace liftblas::lapack
