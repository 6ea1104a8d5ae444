// The Hermitian eigenproblem, plain or generalised. LAPACK's seven drivers for it differ only in their arguments.
#pragma once

#include "lapack/eigenpairs.hpp"
#include "lapack/routine.hpp"

namespace liftblas::lapack {

class HermitianEigenproblem : public Routine {
 public:
  [[nodiscard]] bool is_valid() const override;
  [[nodiscard]] bool has_work() const override { return a_.rows > 0; }
  [[nodiscard]] std::optional<Reason> objection() const override;
  [[nodiscard]] Effort effort() const override;
  [[nodiscard]] std::optional<Effort> effort_with(bool vectors) const override;
  void run(Solver& solver) const override;
  void stand_in_for_gpu(const Arguments& call, FunctionRef<void()> cpu_lapack) const override;

 protected:
  // Bisection gives way to the QR iteration where all vectors are wanted.
  enum class Method : std::uint8_t { qr_iteration, divide_and_conquer, representations, bisection };

  // Where a driver has its arguments; 0 if it has none.
  struct Positions {
    int job, range, uplo, a, b, values, z, work, support, failures;
  };

  HermitianEigenproblem(const Arguments& call, Method method, Positions at);
  // `least` are the lengths of WORK, RWORK and IWORK; 0 for one whose length is no argument.
  void require_workspaces(const Arguments& call, std::array<Index, 3> least);
  // Those of syevd and sygvd.
  void require_workspaces_to_divide(const Arguments& call);

  [[nodiscard]] Index order() const { return a_.rows; }
  [[nodiscard]] bool is_real() const { return !is_complex(type_); }

 private:
  [[nodiscard]] bool wants_vectors() const { return job_ == 'V'; }
  [[nodiscard]] bool has_valid_range() const;
  [[nodiscard]] Effort effort_for(double vectors) const;
  [[nodiscard]] Range selection(const Eigenpairs& pairs) const;
  [[nodiscard]] HostBlock first_vectors(Index count) const { return z_.block({{0, z_.rows}, {0, count}}); }
  void deliver_values(Solver& solver, std::span<const Number> values) const;

  Type type_;
  Method method_;
  Positions at_;
  char job_;
  char range_;
  Index problem_;  // ITYPE
  HostBlock a_;
  HostBlock b_;
  HostBlock z_;
  double lowest_ = 0;
  double highest_ = 0;
  Range indices_;
  double tolerance_ = 0;  // ABSTOL
  bool has_workspaces_ = true;
};

}  // namespace liftblas::lapack
