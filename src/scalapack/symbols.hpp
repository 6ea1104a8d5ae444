// The routines of ScaLAPACK that we take. The guest uses this too, so it needs no C++ runtime.
#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "matrix/types.hpp"
#include "system/loaded_objects.hpp"

namespace liftblas::scalapack {

enum class Routine : std::uint8_t { gemm, trsm, potrf, trtri, getrf, gesv, syevd, syevx, sygvx };

// For real and for complex types.
inline constexpr std::array<std::array<std::string_view, 2>, 9> routine_names{{{"gemm", "gemm"},
                                                                               {"trsm", "trsm"},
                                                                               {"potrf", "potrf"},
                                                                               {"trtri", "trtri"},
                                                                               {"getrf", "getrf"},
                                                                               {"gesv", "gesv"},
                                                                               {"syevd", "heevd"},
                                                                               {"syevx", "heevx"},
                                                                               {"sygvx", "hegvx"}}};

// PBLAS cuts its products to the depth that this returns.
inline constexpr std::string_view depth_query = "pilaenv_";

struct Symbol {
  Routine routine;
  Type type;

  static constexpr Symbol numbered(std::size_t number) {
    return {static_cast<Routine>(number / type_count), static_cast<Type>(number % type_count)};
  }
  [[nodiscard]] constexpr std::size_t number() const {
    return static_cast<std::size_t>(routine) * type_count + static_cast<std::size_t>(type);
  }
  // Without the p and the type's letter.
  [[nodiscard]] constexpr std::string_view bare_name() const {
    return routine_names[static_cast<std::size_t>(routine)][is_complex(type) ? 1 : 0];
  }
};

inline constexpr std::size_t symbol_count = routine_names.size() * type_count;

// `name` is such as pdgemm_.
constexpr std::optional<Symbol> exported_as(std::string_view name) {
  if (name.size() < 4 || name.front() != 'p' || name.back() != '_') return {};
  const char letter = name[1];
  name.remove_prefix(2);
  name.remove_suffix(1);
  for (std::size_t number = 0; number < symbol_count; ++number) {
    const Symbol symbol = Symbol::numbered(number);
    if (letter_of(symbol.type) == letter && symbol.bare_name() == name) return symbol;
  }
  return {};
}

inline bool is_scalapack(const LoadedObject& object) {
  return object.defines("pdgemm_") && object.defines("pdgemr2d_") && object.defines("numroc_");
}

}  // namespace liftblas::scalapack
