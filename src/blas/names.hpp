// The plain names of the level-3 routines: dgemm, zher2k.
#pragma once

#include <array>
#include <cstddef>
#include <string_view>

#include "blas/call.hpp"

namespace liftblas {

struct Routine {
  Family family;
  Type type;
};

struct RoutineName {
  std::array<char, 8> letters{};

  [[nodiscard]] const char* c_str() const { return letters.data(); }
};

inline constexpr std::array<std::string_view, family_count> family_names{"gemm", "gemmtr", "symm",  "hemm", "syrk",
                                                                         "herk", "syr2k",  "her2k", "trmm", "trsm"};

constexpr RoutineName name_of(Family family, Type type) {
  RoutineName name{{letter_of(type)}};
  std::size_t length = 1;
  for (const char letter : family_names[static_cast<std::size_t>(family)]) name.letters[length++] = letter;
  return name;
}

constexpr RoutineName name_of(const Call& call) { return name_of(call.family, call.type); }

// For tables with an entry for each routine.
constexpr int index_of(Family family, Type type) {
  return static_cast<int>(family) * type_count + static_cast<int>(type);
}

inline constexpr int routine_indices = family_count * type_count;

inline constexpr auto all_routines = [] {
  std::array<Routine, 34> routines{};
  std::size_t count = 0;
  for (int index = 0; index < routine_indices; ++index) {
    const Routine routine{static_cast<Family>(index / type_count), static_cast<Type>(index % type_count)};
    if (exists(routine.family, routine.type)) routines[count++] = routine;
  }
  return routines;
}();

}  // namespace liftblas
