// A program that is not linked to any BLAS. It loads each library that it is given, multiplies with it, and unloads it.
#include <dlfcn.h>
#include <sys/auxv.h>

#include <cstdio>

#include "tests/libraries/product.hpp"

int main(int argc, char** argv) {
  std::printf("secure=%lu\n", getauxval(AT_SECURE));
  for (int i = 1; i < argc; ++i) {
    void* const library = dlopen(argv[i], RTLD_NOW | RTLD_LOCAL);
    if (library == nullptr) return std::puts(dlerror()), 2;
    const auto own_test = reinterpret_cast<bool (*)()>(dlsym(library, "multiplies_with_wide_integers"));
    const auto dgemm = reinterpret_cast<decltype(&dgemm_)>(dlsym(library, "dgemm_"));
    if (own_test != nullptr ? !own_test() : !liftblas::testing::multiplies_rightly(96, dgemm)) return 1;
    dlclose(library);
  }
}
