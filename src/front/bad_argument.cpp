#include "front/bad_argument.hpp"

#include <dlfcn.h>

#include <cstdio>
#include <cstring>

#include "blas/names.hpp"

// Netlib's handlers read these to translate a Fortran position into CBLAS's.
extern "C" {
[[gnu::visibility("default")]] int RowMajorStrg;
[[gnu::visibility("default")]] int CBLAS_CallFromC;

void xerbla_(const char* name, const void* position, std::size_t name_length);
void cblas_xerbla(std::int64_t position, const char* name, const char* format, ...);
}

namespace liftblas::front {
namespace {

// Looked up, because linking with -Bsymbolic-functions would bind a direct call to our own.
template <class Handler>
Handler* first_handler(const char* name, Handler* own) {
  void* const handler = dlsym(RTLD_DEFAULT, name);
  return handler == nullptr ? own : reinterpret_cast<Handler*>(handler);
}

void tell_xerbla(RoutineName name, std::int64_t position) {
  constexpr std::size_t padded_length = 6;
  for (std::size_t i = 0; i < padded_length || name.letters[i] != '\0'; ++i) {
    char& letter = name.letters[i];
    letter = letter == '\0' ? ' ' : letter >= 'a' ? static_cast<char>(letter - 'a' + 'A') : letter;
  }
  first_handler("xerbla_", xerbla_)(name.c_str(), &position, std::strlen(name.c_str()));
}

void tell_cblas_xerbla(RoutineName name, int position) {
  std::array<char, 16> cblas_name{};
  std::snprintf(cblas_name.data(), cblas_name.size(), "cblas_%s", name.c_str());
  first_handler("cblas_xerbla", cblas_xerbla)(position, cblas_name.data(), "");
}

}  // namespace

void report_bad_argument(const Request& request, bool is_cblas) {
  RowMajorStrg = request.is_row_major ? 1 : 0;
  CBLAS_CallFromC = is_cblas ? 1 : 0;
  if (request.is_bad_cblas_enum) {
    tell_cblas_xerbla(name_of(request.call), request.bad_position);
  } else {
    tell_xerbla(name_of(request.call), request.bad_position);
  }
  RowMajorStrg = CBLAS_CallFromC = 0;
}

}  // namespace liftblas::front
