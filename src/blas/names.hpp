// The plain names of the routines that can go to the GPU: dgemm, zher2k, dgemv.
#pragma once

#include <array>
#include <cstddef>
#include <string_view>

#include "blas/call.hpp"

namespace liftblas {

struct Routine {
  Family family;
  Type type;

  constexpr bool operator==(const Routine&) const = default;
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

// Level 2 goes by the family whose call with one column does the same.
constexpr RoutineName level2_name_of(Family family, Type type) {
  RoutineName name = name_of(family, type);
  name.letters[4] = 'v';
  return name;
}

inline constexpr auto level2_routines = [] {
  std::array<Routine, 16> routines{};
  std::size_t count = 0;
  for (const Type type : {Type::s, Type::d, Type::c, Type::z}) {
    for (const Family family :
         {Family::gemm, is_complex(type) ? Family::hemm : Family::symm, Family::trmm, Family::trsm})
      routines[count++] = {family, type};
  }
  return routines;
}();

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
