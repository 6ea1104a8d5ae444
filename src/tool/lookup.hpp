// Which library a program's BLAS and LAPACK calls would reach, by the loader's own order.
#pragma once

#include <string>
#include <string_view>

namespace liftblas::tool {

inline constexpr const char* guest_file = "libliftblas-guest.so.1";

struct Lookup {
  std::string subject;  // the program, or its NumPy
  std::string symbol;
  std::string library;  // a real path: the guest's if that takes the calls; empty if no library has the symbol
  bool is_liftblas = false;
  // Why it does not reach liftblas, and what would. With a BLAS that a NumPy brings along, that is no problem.
  std::string problem;
  std::string fix;
  std::string lapack;  // like `library`; empty if it starts without one
  // It brings a BLAS of its own, which the guest would take.
  bool needs_guest = false;
};

Lookup look_up_blas(const std::string& program);

// The real path of the file that the loader finds for this name; empty if none.
std::string file_for_soname(const std::string& soname);

bool is_liftblas(const std::string& library);
bool is_guest(std::string_view path);

}  // namespace liftblas::tool
