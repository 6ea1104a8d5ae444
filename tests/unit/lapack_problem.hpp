// A LAPACK call with its data, laid out to expose any stray access, and its result according to Netlib.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "lapack/solver.hpp"
#include "tests/unit/rig.hpp"

namespace liftblas::testing {

using lapack::Number;

struct LapackShape {
  Type type = Type::d;
  std::string options;
  // In the signature's order. Any that it does not need are ignored.
  std::array<Index, 3> sizes{};
  bool wide_integers = false;
};

// All are well conditioned. Factors are Netlib's, and fill the array of pivots or tau too.
enum class Content { nothing, general, definite, lu, cholesky, reflectors, pivots, tau };
enum class Element { number, real, integer };

using Region = std::function<bool(Index row, Index col)>;

// An argument that is not a scalar input, INFO or scratch.
struct Array {
  int position;
  Extent extent;
  Content content;
  // An empty region has no elements. Those that are not read are NaN, and those that are not written must stay.
  Region read;
  Region written;
  Element element = Element::number;
  // False where a right result may differ from Netlib's. LIFTBLAS_VERIFY is then its only judge.
  bool is_unique = true;
};

// What the signature does not say about a routine.
struct LapackRoutine {
  std::string stem;
  // The letters of each option. H is T for real types and C for complex ones.
  std::vector<std::string> options;
  // It may change the sizes to valid ones.
  std::function<std::vector<Array>(LapackShape&)> arrays;
  // Whether a zero column in the first matrix is for the CPU.
  bool needs_regular = true;

  [[nodiscard]] std::vector<std::string> all_options(Type type) const;
};

std::ostream& operator<<(std::ostream& stream, const LapackRoutine& routine);
const std::vector<LapackRoutine>& lapack_routines();
const LapackRoutine& lapack_routine(std::string_view stem);

class LapackProblem {
 public:
  // Changes the elements that are read of the array with that index.
  using Change = std::function<Number(std::size_t array, Index row, Index col, Number value)>;

  LapackProblem(const LapackRoutine& routine, LapackShape shape, std::uint64_t seed, const Change& change = {});
  ~LapackProblem();

  // From the first inputs, by whichever route. The given allocation from now on fails.
  Reason run(Rig& gpu, long failing_allocation = -1, Index most_trusted_elements = INT32_MAX);
  // Empty if the result is right to rounding, or after the CPU to the bit, and nothing beside it has changed.
  [[nodiscard]] std::string mistake() const;

  [[nodiscard]] std::string text() const;
  [[nodiscard]] const std::vector<Array>& arrays() const { return arrays_; }
  [[nodiscard]] Number result(std::size_t array, Index row, Index col) const;
  [[nodiscard]] Index info() const;
  [[nodiscard]] std::vector<std::byte> result_bytes() const;
  [[nodiscard]] bool has_met_failing_allocation() const { return has_met_failing_allocation_; }

 private:
  class Image;

  void make_inputs(std::uint64_t seed);

  LapackShape shape_;
  lapack::Symbol symbol_;
  std::vector<Array> arrays_;
  std::vector<std::vector<Number>> inputs_;
  Index padding_;
  std::unique_ptr<Image> first_;
  std::unique_ptr<Image> expected_;
  std::unique_ptr<Image> actual_;
  bool is_from_gpu_ = false;
  bool has_met_failing_allocation_ = false;
};

}  // namespace liftblas::testing
