// How a library decorates its names. The wheels' OpenBLAS has scipy_dgemm_64_ and scipy_cblas_dgemm64_.
#pragma once

#include <algorithm>
#include <array>
#include <string_view>

#include "system/loaded_objects.hpp"

namespace liftblas {

using SymbolName = std::array<char, 48>;

struct NameScheme {
  std::string_view prefix;
  std::string_view suffix;

  static constexpr NameScheme of(std::string_view name) {
    return {name.starts_with("scipy_") ? "scipy_" : "", name.ends_with("64_") ? "64_" : ""};
  }

  [[nodiscard]] constexpr std::string_view plain(std::string_view name) const {
    name.remove_prefix(prefix.size());
    name.remove_suffix(std::min(suffix.size(), name.size()));
    return name;
  }

  [[nodiscard]] constexpr SymbolName decorated(std::string_view name) const {
    SymbolName letters{};
    std::size_t length = 0;
    for (const std::string_view part : {prefix, name, suffix}) {
      for (const char letter : part) {
        if (length + 1 < letters.size()) letters[length++] = letter;
      }
    }
    return letters;
  }

  // A function that merely shares a name with one of a library's does not come with all three.
  [[nodiscard]] bool is_blas(const LoadedObject& object) const {
    return defines(object, {"ddot_", "dgemm_", "dtrsm_"});
  }
  [[nodiscard]] bool is_lapack(const LoadedObject& object) const {
    return defines(object, {"dgetrf_", "dpotrf_", "dgeqrf_"});
  }
  [[nodiscard]] bool is_r(const LoadedObject& object) const {
    return defines(object, {"dqrdc2_", "dqrls_", "Rf_error"});
  }

 private:
  [[nodiscard]] bool defines(const LoadedObject& object, const std::array<const char*, 3>& marks) const {
    return std::ranges::all_of(marks, [&](const char* mark) { return object.defines(decorated(mark).data()); });
  }
};

// MKL also exports dgemm_ as dgemm and DGEMM, dgemm_64_ as dgemm_64 and DGEMM_64, and cblas_dgemm64_ as cblas_dgemm_64.
constexpr SymbolName usual_spelling(std::string_view name) {
  const bool is_cblas = NameScheme::of(name).plain(name).starts_with("cblas_"), is_ilp64 = name.ends_with("_64");
  if (is_cblas && is_ilp64) name.remove_suffix(3);
  const std::string_view ending = is_cblas ? (is_ilp64 ? "64_" : "") : name.ends_with('_') ? "" : "_";
  SymbolName letters = NameScheme{"", ending}.decorated(name);
  const auto is_small = [](char letter) { return letter >= 'a' && letter <= 'z'; };
  if (!ending.empty() && std::ranges::none_of(name, is_small)) {
    for (char& letter : letters)
      letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
  }
  return letters;
}

inline constexpr std::array<NameScheme, 4> name_schemes{{{"", ""}, {"", "64_"}, {"scipy_", ""}, {"scipy_", "64_"}}};

}  // namespace liftblas
