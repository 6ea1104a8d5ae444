// A row of the table in one type. The guest uses this too, so it needs no C++ runtime.
#pragma once

#include <optional>

#include "lapack/table.hpp"

namespace liftblas::lapack {

inline constexpr std::size_t row_count = std::size(table);
// The first so many can run on the GPU.
inline constexpr std::size_t offloaded_rows =
    std::ranges::count_if(table, [](const Description& row) { return row.way_round.empty(); });
static_assert(std::ranges::is_partitioned(table, [](const Description& row) { return row.way_round.empty(); }));

consteval std::size_t row_of(std::string_view name) {
  const auto has_it = [&](const Description& row) { return row.real_name == name || row.complex_name == name; };
  return std::ranges::find_if(table, has_it) - std::begin(table);
}

// R's own QR is no part of LAPACK. It is in double precision alone, and has no INFO.
inline constexpr std::size_t row_of_r = row_of("qrdc2");

// With its type's letter, such as "zheevd".
using RoutineName = std::array<char, 8>;

// Apart from the table, so that the guest holds nothing else of it.
inline constexpr auto routine_names = [] {
  std::array<std::array<RoutineName, type_count>, row_count> names{};
  for (std::size_t row = 0; row < row_count; ++row) {
    for (int index = 0; index < type_count; ++index) {
      const auto type = static_cast<Type>(index);
      const std::string_view name = is_complex(type) ? table[row].complex_name : table[row].real_name;
      if (name.empty() || (row == row_of_r && type != Type::d)) continue;
      names[row][index][0] = letter_of(type);
      *std::ranges::copy(name, names[row][index].begin() + 1).out = '\0';
    }
  }
  return names;
}();

struct Symbol {
  std::size_t row = 0;
  Type type = Type::d;

  // Symbols are numbered from 0, row by row.
  static constexpr Symbol numbered(std::size_t number) {
    return {number / type_count, static_cast<Type>(number % type_count)};
  }
  [[nodiscard]] constexpr std::size_t number() const { return row * type_count + static_cast<std::size_t>(type); }

  [[nodiscard]] constexpr std::string_view name() const { return routine_names[row][static_cast<int>(type)].data(); }
  [[nodiscard]] constexpr const Description& description() const { return table[row]; }
  [[nodiscard]] constexpr bool exists() const { return !name().empty(); }
  [[nodiscard]] constexpr bool is_offloaded() const { return row < offloaded_rows; }
  [[nodiscard]] constexpr bool is_of_r() const { return row == row_of_r; }

  // Gives each parameter with its place among the arguments, from 0. Returns the place of INFO, which is the last.
  template <class Visit>
  constexpr std::size_t for_each_parameter(const Visit& visit) const {
    std::size_t place = 0;
    for (const Parameter& parameter : description().parameters) {
      place += parameter.counts[is_complex(type) ? 1 : 0];
      if (!parameter.is_in(type) || parameter.kind == Kind::others) continue;
      visit(parameter, place);
      place += parameter.words();
    }
    return place;
  }
  [[nodiscard]] constexpr std::size_t argument_count() const {
    return for_each_parameter([](const Parameter& /*parameter*/, std::size_t /*place*/) {}) + 1;
  }
};

// `name` has no underscore: dgetrf.
constexpr std::optional<Symbol> symbol_named(std::string_view name) {
  const std::size_t type = name.empty() ? std::string_view::npos : std::string_view("sdcz").find(name.front());
  for (std::size_t row = 0; type != std::string_view::npos && row < row_count; ++row) {
    if (const Symbol symbol{row, static_cast<Type>(type)}; symbol.name() == name) return symbol;
  }
  return {};
}

// `name` is undecorated: dgetrf_.
constexpr std::optional<Symbol> exported_as(std::string_view name) {
  if (!name.ends_with('_')) return {};
  name.remove_suffix(1);
  return symbol_named(name);
}

}  // namespace liftblas::lapack
