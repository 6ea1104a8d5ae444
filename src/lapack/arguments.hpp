#pragma once

#include <span>

#include "lapack/symbols.hpp"
#include "matrix/geometry.hpp"

namespace liftblas::lapack {

inline Index read_integer(const void* integers, Index index, bool is_ilp64) {
  return is_ilp64 ? static_cast<const std::int64_t*>(integers)[index]
                  : static_cast<const std::int32_t*>(integers)[index];
}

// A call's arguments by their names. It has its own copy of the scalars, which may lie on the caller's stack.
class Arguments : public Scalars {
 public:
  // Reads a call as Fortran makes it.
  Arguments(Symbol symbol, bool is_ilp64, std::span<void* const> addresses);
  // A call without data. `sizes` and `options` are the routine's own, in its order. The last size stands for any that
  // are missing, and missing options get their usual letters.
  Arguments(Symbol symbol, std::span<const Index> sizes, std::string_view options = "");

  [[nodiscard]] Symbol symbol() const { return symbol_; }
  [[nodiscard]] bool is_ilp64() const { return is_ilp64_; }
  [[nodiscard]] bool has(Name name) const { return places_[name] != 0; }
  [[nodiscard]] bool has_size(Name name) const { return has(name) && parameter(name).kind == Kind::size; }
  [[nodiscard]] char letter(Name name) const { return static_cast<char>(values[name]); }
  [[nodiscard]] double real(Name name) const;
  // The elements of an operand that are read, and those that get a result. A vector is one column.
  [[nodiscard]] HostBlock input(Name name) const { return block(name, parameter(name).read); }
  [[nodiscard]] HostBlock output(Name name) const { return block(name, parameter(name).written); }
  // The same call if it asked for no vectors, or for the usual ones of all its values.
  [[nodiscard]] Arguments with_vectors(bool wanted) const;

  // Whether LAPACK accepts its options, sizes and leading dimensions, and it is no query.
  [[nodiscard]] bool is_valid() const;
  // Otherwise it takes a query to tell whether LAPACK accepts them.
  [[nodiscard]] bool has_ample_workspaces() const;

  [[nodiscard]] std::span<void* const> addresses() const { return std::span(addresses_).first(places_[INFO]); }
  [[nodiscard]] void* address(Name name) const { return addresses_[places_[name] - 1]; }
  [[nodiscard]] Index size_of(Element element) const;
  // These read the caller's memory.
  [[nodiscard]] Index stored_integer(Name name, Index index = 0) const { return integer_at(address(name), index); }
  [[nodiscard]] double stored_number(Name name, Index index = 0) const;
  [[nodiscard]] bool has_succeeded() const { return symbol_.is_of_r() || stored_integer(INFO) == 0; }

  template <class Visit>
  void for_each(const Visit& visit) const {
    symbol_.for_each_parameter([&](const Parameter& parameter, std::size_t /*place*/) { visit(parameter); });
  }

 private:
  template <class ValueOf>
  void take_values(const ValueOf& value_of);
  [[nodiscard]] const Parameter& parameter(Name name) const;
  [[nodiscard]] HostBlock block(Name name, const Shape& shape) const;
  [[nodiscard]] Index integer_at(const void* address, Index index = 0) const {
    return read_integer(address, index, is_ilp64_);
  }

  Symbol symbol_;
  bool is_ilp64_ = false;
  std::array<void*, most_arguments> addresses_{};
  // From 1.
  std::array<std::uint8_t, name_count> places_{};
};

constexpr bool is_one_of(Index letter, std::string_view letters) {
  return letters.find(static_cast<char>(letter)) != std::string_view::npos;
}

// The letter that H stands for in an option's letters.
constexpr char for_type(char letter, Type type) { return letter != 'H' ? letter : is_complex(type) ? 'C' : 'T'; }

}  // namespace liftblas::lapack
