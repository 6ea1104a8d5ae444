// What Netlib's routines need from outside, so that the module needs no Fortran runtime.
#include <cstdio>
#include <cstdlib>

extern "C" {

void xerbla_(const char* routine, const int* position, std::size_t length) {
  std::fprintf(stderr, "simulated device: argument %d of %.*s is wrong\n", *position, static_cast<int>(length),
               routine);
  std::abort();
}

// NOLINTNEXTLINE(clang-diagnostic-reserved-identifier): the name is gfortran's
void _gfortran_concat_string(std::size_t size, char* joined, std::size_t left_size, const char* left,
                             std::size_t right_size, const char* right) {
  for (std::size_t i = 0; i < size; ++i)
    joined[i] = i < left_size ? left[i] : i - left_size < right_size ? right[i - left_size] : ' ';
}
}
