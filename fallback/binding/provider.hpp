// What libblas.so.3, liblapack.so.3 or a 64-bit twin tells the core about itself.
#pragma once

namespace liftblas {

struct Provider {
  bool is_ilp64;
  // A function of the reference BLAS that is linked into it; null if that has none. Unset in a LAPACK.
  void* (*last_resort)(const char* name);
  // What a CPU library in its place would have got from the loader for an error handler, or a variable that those read;
  // null for any other name.
  void* (*stand_in)(const char* name);
  // dlsym(RTLD_NEXT, name) as it sees it.
  void* (*next_symbol)(const char* name);
  bool is_lapack = false;
};

}  // namespace liftblas
