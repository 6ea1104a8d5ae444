// Level 1, and the part of level 2 that we only watch, to time them for a report. The guest uses this too, so it needs
// no C++ runtime.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>

#include "blas/symbols.hpp"

namespace liftblas {

struct VectorRoutine {
  std::array<char, 8> name{};
  int level = 1;
  // Where Fortran has the sizes whose product tells its work, from 0. Level 1 has only one.
  std::array<std::size_t, 2> sizes{};
  // Of its arguments that are integers or addresses: in Fortran, and in CBLAS.
  std::array<std::size_t, 2> words{};
};

namespace vector_terms {

struct Row {
  // CBLAS passes the scalars of the first as numbers, and those of the second by address.
  std::string_view with_real_scalars;
  std::string_view with_complex_scalars;
  int level;
  std::array<std::size_t, 2> sizes;
  std::size_t arguments;
  std::size_t scalars;
};

inline constexpr auto rows = std::to_array<Row>({
    {"saxpy daxpy", "caxpy zaxpy", 1, {}, 6, 1},
    {"sscal dscal csscal zdscal", "cscal zscal", 1, {}, 4, 1},
    {"srot drot csrot zdrot", "", 1, {}, 7, 2},
    {"sswap dswap sdot ddot", "cswap zswap cdotc zdotc cdotu zdotu", 1, {}, 5, 0},
    {"snrm2 dnrm2 sasum dasum isamax idamax", "scnrm2 dznrm2 scasum dzasum icamax izamax", 1, {}, 3, 0},
    {"sgbmv dgbmv", "cgbmv zgbmv", 2, {2, 3}, 13, 2},
    {"sspmv dspmv", "chpmv zhpmv", 2, {1, 1}, 9, 2},
    {"ssbmv dsbmv", "chbmv zhbmv", 2, {1, 2}, 11, 2},
    {"stpmv dtpmv stpsv dtpsv", "ctpmv ztpmv ctpsv ztpsv", 2, {3, 3}, 7, 0},
    {"stbmv dtbmv stbsv dtbsv", "ctbmv ztbmv ctbsv ztbsv", 2, {3, 4}, 9, 0},
    {"sger dger", "cgerc zgerc cgeru zgeru", 2, {0, 1}, 9, 1},
    {"ssyr dsyr cher zher", "", 2, {1, 1}, 7, 1},
    {"sspr dspr chpr zhpr", "", 2, {1, 1}, 6, 1},
    {"ssyr2 dsyr2", "cher2 zher2", 2, {1, 1}, 9, 1},
    {"sspr2 dspr2", "chpr2 zhpr2", 2, {1, 1}, 8, 1},
});

template <class Visit>
constexpr void for_each_routine(const Visit& visit) {
  for (const Row& row : rows) {
    const auto visit_all = [&](std::string_view names, std::size_t numbers) {
      // At level 2 CBLAS has the layout in front.
      VectorRoutine routine{{}, row.level, row.sizes, {row.arguments, row.arguments + (row.level - 1) - numbers}};
      for (std::size_t length = 0; !names.empty(); names.remove_prefix(std::min(length + 1, names.size()))) {
        length = std::min(names.find(' '), names.size());
        routine.name = {};
        names.copy(routine.name.data(), length);
        visit(routine);
      }
    };
    visit_all(row.with_real_scalars, row.scalars);
    visit_all(row.with_complex_scalars, 0);
  }
}

inline constexpr std::size_t routine_count = [] {
  std::size_t count = 0;
  for_each_routine([&](const VectorRoutine& /*routine*/) { ++count; });
  return count;
}();

}  // namespace vector_terms

inline constexpr auto vector_routines = [] {
  std::array<VectorRoutine, vector_terms::routine_count> all{};
  std::size_t count = 0;
  vector_terms::for_each_routine([&](const VectorRoutine& routine) { all[count++] = routine; });
  return all;
}();

// Such as "dger"; null if there is none.
constexpr const VectorRoutine* vector_routine_named(std::string_view name) {
  std::array<char, 8> wanted{};
  if (name.size() >= wanted.size()) return nullptr;
  std::ranges::copy(name, wanted.begin());
  const auto* const found = std::ranges::find(vector_routines, wanted, &VectorRoutine::name);
  return found == vector_routines.end() ? nullptr : found;
}

struct VectorSymbol {
  std::size_t number;  // in vector_routines
  bool is_cblas;
};

// `symbol` is undecorated: dger_, cblas_dger or cblas_zdotc_sub.
constexpr std::optional<VectorSymbol> vector_symbol(std::string_view symbol) {
  auto [name, is_cblas] = bare_name_of(symbol);
  // Only this form of a complex dot product has one way of giving its result.
  if (constexpr std::string_view ending = "_sub"; name.find("dotc") == 1 || name.find("dotu") == 1) {
    if (!is_cblas || !name.ends_with(ending)) return {};
    name.remove_suffix(ending.size());
  }
  const VectorRoutine* const routine = vector_routine_named(name);
  if (routine == nullptr) return {};
  return VectorSymbol{static_cast<std::size_t>(routine - vector_routines.data()), is_cblas};
}

}  // namespace liftblas
