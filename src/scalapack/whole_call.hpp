// The call of the BLAS or of LAPACK that does a call of ScaLAPACK's work on whole matrices, in memory of our own.
#pragma once

#include "blas/level3.hpp"
#include "lapack/operation.hpp"
#include "lapack/own_call.hpp"
#include "scalapack/arguments.hpp"

namespace liftblas::scalapack {

// Below this no way gains, and the ranks' vote would show in the call's time.
inline constexpr Index least_size_to_vote = 512;
// Through p?gemr2d to or from one rank, within a host and across hosts.
inline constexpr double bytes_a_second_nearby = 1.8e9, bytes_a_second_afar = 0.9e9;
inline constexpr double seconds_a_way = 3e-3;

// The routine of LAPACK's that does its work; none for a product or a triangular solve.
std::optional<lapack::Symbol> solver_for(Symbol symbol);

class WholeCall {
 public:
  // What is read of a matrix, and what is written. Either may be empty.
  struct Matrix {
    Name name;
    HostBlock input{};
    HostBlock output{};

    [[nodiscard]] Extent extent() const { return whole(input).empty() ? output : input; }
  };

  // It has no memory yet. `cpu` has a BLAS.
  WholeCall(const Arguments& call, const lapack::CpuSide& cpu);
  // From valid sizes and options alone.
  WholeCall(const Call& product, const lapack::CpuSide& cpu);
  WholeCall(const lapack::Arguments& shape, const lapack::CpuSide& cpu);
  WholeCall(const WholeCall&) = delete;
  WholeCall& operator=(const WholeCall&) = delete;

  // Null unless its options and sizes are valid.
  [[nodiscard]] const Operation* operation() const;
  // As ScaLAPACK would do it, were it on one rank.
  [[nodiscard]] double cpu_seconds(const Host& host) const;
  // On one card, with the way to its rank and back.
  [[nodiscard]] std::optional<double> seconds_gathered(const Machine& machine, bool is_on_one_host) const;
  [[nodiscard]] std::span<const Matrix> matrices() const { return std::span(matrices_).first(count_); }
  // All of its matrices' elements, and those that go to it and back.
  [[nodiscard]] Index bytes() const;
  [[nodiscard]] double moved_bytes() const;

  // Throws std::bad_alloc if the host has no room.
  void allocate();
  // After that, for a routine of LAPACK's.
  [[nodiscard]] const lapack::Arguments& arguments() const { return own_.value().arguments(); }

 private:
  void read_product(const Arguments& call);
  void read_solver(const Arguments& call);
  void describe_product();
  void describe_solver(const lapack::Arguments& arguments);

  const lapack::CpuSide& cpu_;
  std::array<Matrix, 3> matrices_{};
  std::size_t count_ = 0;
  Call call_;
  std::array<HostBuffer, 3> buffers_;
  std::optional<Level3> product_;
  std::optional<lapack::Arguments> shape_;
  std::optional<lapack::OwnCall> own_;
  std::optional<lapack::LapackCall> solver_;
};

}  // namespace liftblas::scalapack
