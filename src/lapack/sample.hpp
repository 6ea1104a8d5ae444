// A valid call of any routine with data of its own, made from the routine's description alone. The self-tests, the
// tool, the tests and the benchmarks all use it.
#pragma once

#include "lapack/own_call.hpp"
#include "system/for_each.hpp"

namespace liftblas::lapack {

// What the matrices are like. All but the last are well conditioned.
enum class Contents : std::uint8_t {
  // A square one is Hermitian and positive definite, and also serves as its own factors.
  definite,
  // As unsymmetric as the routine allows. Pivots are not on the diagonal, and tau is complex.
  scrambled,
  // A is mere noise.
  general,
  half_rank,
};

class Sample : public OwnCall {
 public:
  explicit Sample(const Arguments& shape, Contents contents = Contents::definite, std::uint64_t seed = 0,
                  ForEach for_each = on_this_thread, bool is_ilp64 = false);

  // Gives the inputs their first values again.
  void fill(ForEach for_each = on_this_thread) const;

 private:
  template <class Value>
  void fill_column(const Parameter& parameter, std::uint64_t seed, Index col) const;
  template <class Value>
  void fill_vector(const Parameter& parameter) const;
  [[nodiscard]] Index pivot_at(Index row, Index order) const;

  Contents contents_;
  std::uint64_t seed_;
};

}  // namespace liftblas::lapack
