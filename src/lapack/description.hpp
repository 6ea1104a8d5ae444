// The terms in which table.hpp describes a routine. The guest includes this, so it needs no C++ runtime.
#pragma once

#include <algorithm>
#include <array>
#include <initializer_list>
#include <string_view>
#include <utility>

#include "matrix/types.hpp"

namespace liftblas::lapack {

// The arguments, as LAPACK's documentation names them.
// clang-format off
enum Name : std::uint8_t {
  BALANC, DIAG, JOBU, JOBVL, JOBVR, JOBVS, JOBVT, JOBZ, NORM, RANGE, SENSE, SIDE, SORT, TRANS, TRANSB, UPLO,
  M, N, K, NRHS, NB, IL, IU, ILO, IHI, ISGN, ITYPE,
  ABNRM, ABSTOL, ANORM, RCOND, RCONDE, RCONDV, SCALE, TOL, VU,
  A, B, C, T, U, VL, VR, VS, VT, Z,
  ALPHA, ALPHAI, BETA, IFAIL, IPIV, ISUPPZ, JPVT, RANK, S, SDIM, TAU, W, WI,
  SELECT, WORK, RWORK, IWORK, BWORK, INFO,
};
// clang-format on

inline constexpr std::size_t name_count = INFO + 1;
inline constexpr std::size_t most_arguments = 24;

// A call's scalar inputs: options in upper case, integers, and the bits of reals. A matrix's name gives its leading
// dimension, and a workspace's its length. What the routine lacks or does not read is 0.
struct Scalars {
  Type type = Type::d;
  std::array<Index, name_count> values{};

  constexpr Index operator[](Name name) const { return values[name]; }
};

// A number of rows, columns or elements: an argument, 0, 1, or a function of the arguments.
class Size {
 public:
  using Function = Index (*)(const Scalars&);

  constexpr Size(Function function) : function_(function) {}
  constexpr Size(Name name) : name_(name) {}
  constexpr Size(int constant = 0) : constant_(constant) {}

  constexpr Index operator()(const Scalars& call) const {
    return function_ != nullptr ? function_(call) : name_ == INFO ? constant_ : call[name_];
  }

 private:
  Function function_ = nullptr;
  Name name_ = INFO;
  int constant_ = 0;
};

// Which elements of a matrix count. A triangle is UPLO's, and lacks its diagonal if DIAG says so. A Schur form is read
// whole, whatever lies below its blocks.
enum class Part : std::uint8_t { all, lu_factors, triangle, hermitian, reflectors, schur_form };

struct Shape {
  Size rows;
  Size cols = 1;
  Part part = Part::all;
};

enum class Kind : std::uint8_t {
  option,
  job,        // an option that says which vectors are wanted
  size,       // any other integer is a `scalar`
  scalar,     // an input
  matrix,     // followed by its leading dimension
  vector,     // any other array, and a scalar output
  scratch,    // a query may write its first element
  workspace,  // followed by its length
  function,   // of the program's, which selects eigenvalues
  others,     // of a routine that we only watch, which pass unread
};

enum class Element : std::uint8_t { number, real, integer };

struct Parameter {
  enum class Types : std::uint8_t { all, real, complex };

  Name name;
  Kind kind;
  Element element = Element::number;
  Types types = Types::all;
  // LAPACK may leave anything in it, where it writes no result.
  bool is_destroyed = false;
  // An option's values, with the usual one first. H is T for real types and C for complex ones.
  const char* letters = "";
  // A scalar is read unless this has no rows. For a workspace it is the least length that we accept unasked.
  Shape read;
  Shape written;
  // Of `others`: how many there are for real types, and for complex ones.
  std::array<std::uint8_t, 2> counts{};

  [[nodiscard]] constexpr bool is_option() const { return kind == Kind::option || kind == Kind::job; }
  [[nodiscard]] constexpr bool is_operand() const { return kind == Kind::matrix || kind == Kind::vector; }
  [[nodiscard]] constexpr std::size_t words() const { return kind == Kind::matrix || kind == Kind::workspace ? 2 : 1; }
  [[nodiscard]] constexpr bool is_in(Type type) const {
    return types != (is_complex(type) ? Types::real : Types::complex);
  }

  template <class Value>
  [[nodiscard]] constexpr Parameter with(Value Parameter::*member, Value value) const {
    Parameter changed = *this;
    changed.*member = value;
    return changed;
  }
  [[nodiscard]] constexpr Parameter becomes(Shape result) const { return with(&Parameter::written, result); }
  [[nodiscard]] constexpr Parameter destroyed() const { return with(&Parameter::is_destroyed, true); }
  [[nodiscard]] constexpr Parameter if_real() const { return with(&Parameter::types, Types::real); }
  [[nodiscard]] constexpr Parameter if_complex() const { return with(&Parameter::types, Types::complex); }
};

// Where its largest matrix is smaller than a square of this order, no call is worth an estimate, which takes
// microseconds once the call's data have filled the cache. A routine that we only watch is then not timed.
struct TinyOrder {
  Index in_general = 128;
  Index with_one_column = in_general;
};

struct Description {
  // Without the type's letter. Empty if there is no such routine.
  std::string_view real_name;
  std::string_view complex_name;
  // In LAPACK's order, without leading dimensions, lengths of workspaces, and INFO.
  std::initializer_list<Parameter> parameters;
  TinyOrder tiny;
  // For a routine that we only watch, to time it for a report: what a program could use instead.
  std::string_view way_round;
};

}  // namespace liftblas::lapack
