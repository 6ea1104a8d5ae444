#pragma once

#include <array>
#include <cstdint>

#include "lapack/symbols.hpp"
#include "matrix/geometry.hpp"

namespace liftblas::lapack {

// A call as Fortran makes it. Positions count from 1, as in LAPACK's documentation.
struct Arguments {
  Symbol symbol;
  bool wide_integers = false;
  std::array<void*, most_arguments> addresses{};

  [[nodiscard]] void* address(int position) const { return addresses[position - 1]; }
  [[nodiscard]] Index integer_size() const { return wide_integers ? 8 : 4; }

  // These read the caller's stack, so they are for the caller's thread.

  // In upper case.
  [[nodiscard]] char letter(int position) const {
    const char given = *static_cast<const char*>(address(position));
    return given >= 'a' ? static_cast<char>(given - 'a' + 'A') : given;
  }
  [[nodiscard]] Index integer(int position, Index element = 0) const {
    return wide_integers ? static_cast<const std::int64_t*>(address(position))[element]
                         : static_cast<const std::int32_t*>(address(position))[element];
  }
  [[nodiscard]] int position_of_info() const { return static_cast<int>(symbol.signature().text().size()); }
  [[nodiscard]] bool has_succeeded() const { return integer(position_of_info()) == 0; }
  [[nodiscard]] double real(int position) const {
    return is_single(symbol.type) ? *static_cast<const float*>(address(position))
                                  : *static_cast<const double*>(address(position));
  }
  // Its leading dimension is the next argument.
  [[nodiscard]] HostBlock matrix(int position, Index rows, Index cols, Mask mask = {}) const {
    return {{static_cast<std::byte*>(address(position)), integer(position + 1), element_size(symbol.type), mask},
            {rows, cols}};
  }

  // As one column. Its elements are of the routine's type unless another is given.
  [[nodiscard]] HostBlock vector(int position, Index length) const { return vector(position, length, symbol.type); }
  [[nodiscard]] HostBlock vector(int position, Index length, Type type) const {
    return {{static_cast<std::byte*>(address(position)), std::max<Index>(length, 1), element_size(type)}, {length, 1}};
  }
};

// Whether LAPACK accepts its sizes and its leading dimension.
constexpr bool is_valid(const HostBlock& matrix) {
  return matrix.rows >= 0 && matrix.cols >= 0 && matrix.ld >= std::max<Index>(matrix.rows, 1);
}

template <class Option>
constexpr bool is_one_of(Option option, std::string_view letters) {
  return letters.find(static_cast<char>(option)) != std::string_view::npos;
}

}  // namespace liftblas::lapack
