#include "fallback/library.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <atomic>
#include <initializer_list>

#include "fallback/gemmtr.hpp"
#include "system/files.hpp"
#include "system/text.hpp"

namespace liftblas {
namespace {

std::atomic<std::int64_t (*)()> blis_thread_count;

CpuBlasKind kind_of(const BlasLibrary& library) {
  if (library.find("openblas_get_num_threads") != nullptr) return CpuBlasKind::openblas;
  if (library.find("MKL_Get_Max_Threads") != nullptr) return CpuBlasKind::mkl;
  // Debian's BLIS hides its own names in the file that it calls libblas.so.3.
  if (library.find("bli_arch_string") != nullptr || library.path.find("/blis") != std::string::npos)
    return CpuBlasKind::blis;
  return library.find("RowMajorStrg") != nullptr && library.find("ATL_dgemm") == nullptr ? CpuBlasKind::netlib
                                                                                         : CpuBlasKind::other;
}

// A BLAS older than the processor may fall back to kernels several times slower.
int vector_width_of(const BlasLibrary& library) {
  const char* name = nullptr;
  if (void* core_name = library.find("openblas_get_corename")) {
    name = reinterpret_cast<const char* (*)()>(core_name)();
  } else if (void* query = library.find("bli_arch_query_id"), *text = library.find("bli_arch_string");
             query != nullptr && text != nullptr) {
    name = reinterpret_cast<const char* (*)(int)>(text)(reinterpret_cast<int (*)()>(query)());
  }
  const std::string kernels = lower_case(name == nullptr ? "" : name);
  const auto is_any = [&](std::initializer_list<std::string_view> names) {
    return std::any_of(names.begin(), names.end(), [&](std::string_view start) { return kernels.starts_with(start); });
  };
  if (is_any({"prescott", "core2", "penryn", "nehalem", "atom", "opteron", "barcelona", "generic", "unknown"}))
    return 2;
  return is_any({"haswell", "zen", "sandybridge"}) ? 4 : 0;
}

void bind_thread_count(BlasLibrary& library) {
  for (const char* name : {"openblas_get_num_threads", "MKL_Get_Max_Threads"}) {
    if (void* count = library.find(name)) library.blas.threads = reinterpret_cast<int (*)()>(count);
  }
  if (void* count = library.find("bli_thread_get_num_threads")) {
    blis_thread_count = reinterpret_cast<std::int64_t (*)()>(count);
    // -1 until someone asks for threads
    library.blas.threads = [] { return static_cast<int>(blis_thread_count.load()()); };
  }
}

std::string bind_level3(BlasLibrary& library) {
  for (const Routine routine : all_routines) {
    std::string name = name_of(routine.family, routine.type).c_str();
    void*& entry = library.blas.entries[slot_of(routine.family, routine.type)];
    if (routine.family != Family::gemmtr) {
      entry = library.find((name + "_").c_str());
      if (entry == nullptr) return "is not a complete BLAS: it lacks " + name + "_";
    } else if (library.blas.kind == CpuBlasKind::blis || library.blas.kind == CpuBlasKind::mkl) {
      // The others have none, or make it of matrix-vector products, which is slower than ours.
      name.back() = '_';
      entry = library.find(name.c_str());
    }
  }
  library.blas.supplied_gemmtr = gemmtr_over_gemm;
  return "";
}

std::string vet_and_bind(BlasLibrary& library) {
  const bool wide_integers = library.scheme.wide_integers;
  // dlsym also searches a library's dependencies, so this catches one that would only hand calls back to us.
  if (library.find("liftblas_version") != nullptr) return "is liftblas itself, or is linked to it";
  void* const ddot = library.find("ddot_");
  if (ddot == nullptr) return "is not a BLAS";
  if (has_wide_integers(ddot) != wide_integers) return wide_integers ? "has 32-bit integers" : "has 64-bit integers";
  library.path = file_holding(ddot);
  library.blas.wide_integers = wide_integers;
  library.blas.kind = kind_of(library);
  library.blas.vector_width = vector_width_of(library);
  bind_thread_count(library);
  return bind_level3(library);
}

}  // namespace

void* BlasLibrary::find(const char* name) const {
  void* const symbol = dlsym(handle, (scheme.prefix + std::string(name) + scheme.suffix).c_str());
  dlerror();  // not for the program to find
  return symbol;
}

std::optional<BlasLibrary> open_blas(const std::string& file, const NameScheme& scheme, std::string& refusal) {
  // RTLD_GLOBAL would let libraries loaded later bind to it instead of us, and RTLD_DEEPBIND would hide the
  // program's xerbla_ from it.
  BlasLibrary library{.handle = dlopen(file.c_str(), RTLD_LAZY | RTLD_LOCAL), .scheme = scheme};
  if (library.handle == nullptr) {
    const char* reason = dlerror();
    refusal = std::string("cannot be loaded (") + (reason == nullptr ? "" : reason) + ")";
    return {};
  }
  refusal = vet_and_bind(library);
  if (refusal.empty()) return library;
  dlclose(library.handle);
  return {};
}

bool has_wide_integers(void* ddot) {
  // 1 in its lower half, and negative as a whole
  const auto length = static_cast<std::int64_t>(0xFFFF'FFFF'0000'0001);
  const std::int64_t stride = 1;
  const double element = 1;
  using Ddot = double (*)(const void*, const double*, const void*, const double*, const void*);
  return reinterpret_cast<Ddot>(ddot)(&length, &element, &stride, &element, &stride) == 0;
}

const char* name_of(CpuBlasKind kind) {
  constexpr std::array names{"OpenBLAS", "BLIS", "MKL", "Netlib", "another BLAS"};
  return names[static_cast<std::size_t>(kind)];
}

}  // namespace liftblas
