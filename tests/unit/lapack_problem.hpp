// A LAPACK call with its data, laid out by the routine's description so as to expose any stray access, and its result
// according to Netlib. What the description says is not read is NaN, so Netlib judges the description too.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "lapack/operation.hpp"
#include "tests/unit/rig.hpp"

namespace liftblas::testing {

using lapack::Name;
using lapack::Number;

struct LapackShape {
  Type type = Type::d;
  std::string options;
  // In the routine's order, and then NB. They are made valid, and any that it does not need are ignored.
  std::array<Index, 3> sizes{};
  bool is_ilp64 = false;
};

// A row of the table.
struct LapackRoutine {
  std::size_t row;

  [[nodiscard]] std::string_view name() const {
    return lapack::table[row].real_name.empty() ? lapack::table[row].complex_name : lapack::table[row].real_name;
  }
  [[nodiscard]] std::vector<Type> types() const;
  // Real, if it can be.
  [[nodiscard]] Type double_type() const { return lapack::Symbol{row, Type::d}.exists() ? Type::d : Type::z; }
  // An eigenproblem, an SVD or gelsd. Its results are checked by default.
  [[nodiscard]] bool is_spectral() const;
  [[nodiscard]] std::vector<std::string> all_options(Type type) const;
};

std::ostream& operator<<(std::ostream& stream, const LapackRoutine& routine);
// Those that we offload.
std::vector<LapackRoutine> lapack_routines(FunctionRef<bool(const LapackRoutine&)> is_wanted);
LapackRoutine lapack_routine(std::string_view name);

bool call_in_netlib(std::string_view name, std::span<void* const> addresses);
inline void call_netlib(const lapack::Arguments& call) { call_in_netlib(call.symbol().name(), call.addresses()); }

class LapackProblem {
 public:
  // Changes the elements that are read.
  using Change = std::function<Number(Name operand, Index row, Index col, Number value)>;

  LapackProblem(LapackRoutine routine, const LapackShape& shape, std::uint64_t seed, const Change& change = {});
  ~LapackProblem();

  // From the first inputs, by whichever route. The given allocation from now on fails.
  Reason run(Rig& gpu, long failing_allocation = -1, lapack::Limits limits = {});
  // Empty if the result is right to rounding, or after the CPU to the bit, and nothing beside it has changed. A Schur
  // form, or a pencil's values, are not Netlib's, so those from the GPU must be its first. tests/python judges them.
  [[nodiscard]] std::string mistake(bool ignores_signs = false) const;

  [[nodiscard]] std::string text() const;
  // Those with numbers that are read.
  [[nodiscard]] std::vector<Name> inputs() const;
  [[nodiscard]] Number result(Name operand, Index row, Index col) const;
  [[nodiscard]] Index info() const;
  [[nodiscard]] std::vector<std::byte> result_bytes() const;
  [[nodiscard]] bool has_met_failing_allocation() const { return has_met_failing_allocation_; }

 private:
  class Image;

  [[nodiscard]] std::string mistake_in(const lapack::Parameter& operand, bool ignores_signs) const;

  lapack::Arguments shape_;
  bool is_ilp64_;
  Index padding_;
  std::map<Name, std::vector<Number>> inputs_;
  std::unique_ptr<Image> first_;
  std::unique_ptr<Image> expected_;
  std::shared_ptr<Image> actual_;
  std::shared_ptr<Image> first_from_gpu_;
  bool is_from_gpu_ = false;
  bool has_met_failing_allocation_ = false;
};

}  // namespace liftblas::testing
