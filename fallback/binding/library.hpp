// One CPU BLAS or LAPACK, and whether it can be trusted with calls.
#pragma once

#include <optional>
#include <string>

#include "blas/cpu_blas.hpp"
#include "blas/name_scheme.hpp"
#include "system/loaded_objects.hpp"

namespace liftblas {

using FindFunction = FunctionRef<void*(const char* name)>;

struct CpuLibrary {
  LoadedObject object;
  Scope scope;
  std::string path;
  CpuBlas blas;  // of a LAPACK, only the width
  // Otherwise the program has loaded it too, and its imports are the program's business.
  bool is_ours_alone = false;

  [[nodiscard]] void* find(const char* name) const { return scope.find(name); }
  // We load a library in a scope of its own, where it would not see the handlers of a module loaded with RTLD_LOCAL.
  // `stand_in` is as in Provider.
  void point_at_handlers(FindFunction stand_in) const;
};

struct Refusal {
  std::string text;  // to follow the file's name in a sentence
  bool is_for_width = false;
};

std::optional<CpuLibrary> open_blas(const std::string& file, bool is_ilp64, Refusal& refusal);
std::optional<CpuLibrary> open_lapack(const std::string& file, bool is_ilp64, Refusal& refusal);

// What `find` offers. Routines that it lacks stay null.
CpuBlas describe_blas(FindFunction find, std::string_view path, bool is_ilp64);

enum class Width { unclear, lp64, ilp64 };

// Asks a BLAS's own ddot_ how it reads integers.
Width width_of(void* ddot);

// Whether ?gemm, and ?potrf, read their type in its usual size, as they do not after gfortran's -fdefault-real-8. False
// for a null function.
bool has_usual_reals_in_gemm(void* gemm, Type type);
bool has_usual_reals_in_potrf(void* potrf, Type type);

// Unclear if it is no LAPACK.
Width width_of_lapack(const LoadedObject& object, NameScheme scheme = {});

}  // namespace liftblas
