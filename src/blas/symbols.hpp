// The names under which libraries export the routines. Fronts use this too, so it needs no C++ runtime.
#pragma once

#include <optional>
#include <string_view>

#include "blas/names.hpp"

namespace liftblas {

constexpr bool is_error_handler(std::string_view name) { return name == "xerbla_" || name == "cblas_xerbla"; }

// Fortran compilers differ in how they do that.
constexpr bool returns_complex(std::string_view name) { return name.ends_with("dotc_") || name.ends_with("dotu_"); }

struct BareName {
  std::string_view name;
  bool is_cblas;
};

// dgemm, for dgemm_ or cblas_dgemm; empty for any other form.
constexpr BareName bare_name_of(std::string_view symbol) {
  constexpr std::string_view prefix = "cblas_";
  const bool is_cblas = symbol.starts_with(prefix);
  if (!is_cblas && !symbol.ends_with('_')) return {};
  is_cblas ? symbol.remove_prefix(prefix.size()) : symbol.remove_suffix(1);
  return {symbol, is_cblas};
}

struct Level3Symbol {
  Routine routine;
  bool is_cblas;
};

// `symbol` is undecorated: dgemm_ or cblas_dgemm.
constexpr std::optional<Level3Symbol> level3_symbol(std::string_view symbol) {
  auto [name, is_cblas] = bare_name_of(symbol);
  const std::size_t type = name.empty() ? std::string_view::npos : std::string_view("sdcz").find(name.front());
  if (type == std::string_view::npos) return {};
  name.remove_prefix(1);
  // OpenBLAS's names. Its 3m variant trades accuracy for speed, which nobody is owed.
  if (name == "gemmt") name = "gemmtr";
  if (name == "gemm3m") name = "gemm";
  for (std::size_t family = 0; family < family_names.size(); ++family) {
    const Routine routine{static_cast<Family>(family), static_cast<Type>(type)};
    if (name == family_names[family] && exists(routine.family, routine.type)) return Level3Symbol{routine, is_cblas};
  }
  return {};
}

struct Level2Symbol {
  Routine routine;
  bool is_cblas;
};

// `symbol` is undecorated: dgemv_ or cblas_dgemv.
constexpr std::optional<Level2Symbol> level2_symbol(std::string_view symbol) {
  const auto [name, is_cblas] = bare_name_of(symbol);
  for (const Routine routine : level2_routines) {
    if (name == level2_name_of(routine.family, routine.type).letters.data()) return Level2Symbol{routine, is_cblas};
  }
  return {};
}

struct CopySymbol {
  Type type;
};

// Only Fortran's, which is the one that NumPy transposes with.
constexpr std::optional<CopySymbol> copy_symbol(std::string_view name) {
  const std::size_t type = name.size() == 6 && name.ends_with("copy_") ? std::string_view("sdcz").find(name.front())
                                                                       : std::string_view::npos;
  return type == std::string_view::npos ? std::nullopt : std::optional(CopySymbol{static_cast<Type>(type)});
}

}  // namespace liftblas
