#include "fallback/binding/library.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <cstring>
#include <initializer_list>

#include "blas/gemmtr.hpp"
#include "system/files.hpp"

namespace liftblas {
namespace {

void* first_of(FindFunction find, std::initializer_list<const char*> names) {
  for (const char* name : names) {
    if (void* function = find(name)) return function;
  }
  return nullptr;
}

CpuBlasKind kind_of(FindFunction find, std::string_view path) {
  if (find("openblas_get_num_threads") != nullptr) return CpuBlasKind::openblas;
  if (find("MKL_Get_Max_Threads") != nullptr) return CpuBlasKind::mkl;
  // Debian's BLIS hides its own names in the file that it calls libblas.so.3.
  if (find("bli_arch_string") != nullptr || path.find("/blis") != std::string_view::npos) return CpuBlasKind::blis;
  return find("RowMajorStrg") != nullptr && find("ATL_dgemm") == nullptr ? CpuBlasKind::netlib : CpuBlasKind::other;
}

// A BLAS older than the processor may fall back to kernels several times slower.
int vector_width_of(FindFunction find) {
  const char* kernels = nullptr;
  if (void* core_name = find("openblas_get_corename")) {
    kernels = reinterpret_cast<const char* (*)()>(core_name)();
  } else if (void* query = find("bli_arch_query_id"), *text = find("bli_arch_string");
             query != nullptr && text != nullptr) {
    kernels = reinterpret_cast<const char* (*)(int)>(text)(reinterpret_cast<int (*)()>(query)());
  }
  const auto is_any = [&](std::initializer_list<std::string_view> names) {
    return kernels != nullptr && std::ranges::any_of(names, [&](std::string_view start) {
             return strncasecmp(kernels, start.data(), start.size()) == 0;
           });
  };
  if (is_any({"prescott", "core2", "penryn", "nehalem", "atom", "opteron", "barcelona", "generic", "unknown"}))
    return 2;
  return is_any({"haswell", "zen", "sandybridge"}) ? 4 : 0;
}

// OpenBLAS's threads stopped yielding in 0.3.27, which also brought this function. The wheels do not decorate its name.
bool is_from_0_3_27_on(FindFunction find) {
  const char* const mark = "openblas_set_num_threads_local";
  return find(mark) != nullptr || find_anywhere(mark) != nullptr;
}

Refusal refusal_of_width(bool is_ilp64) { return {is_ilp64 ? "has 32-bit integers" : "has 64-bit integers", true}; }

Refusal vet_blas(CpuLibrary& library, bool is_ilp64) {
  // The scope includes a library's dependencies, so this catches one that would only hand calls back to us.
  if (library.find("liftblas_version") != nullptr) return {"is liftblas itself, or is linked to it"};
  void* const ddot = library.find("ddot_");
  const Width width = ddot == nullptr ? Width::unclear : width_of(ddot);
  if (width == Width::unclear) return {"is not a BLAS"};
  if ((width == Width::ilp64) != is_ilp64) return refusal_of_width(is_ilp64);
  library.path = file_holding(ddot);
  library.blas = describe_blas([&](const char* name) { return library.find(name); }, library.path, is_ilp64);
  for (const Routine routine : all_routines) {
    if (!library.blas.can_finish(routine))
      return {std::string("is not a complete BLAS: it lacks ") + name_of(routine.family, routine.type).c_str() + "_"};
  }
  return {};
}

// It may be linked to our BLAS, as Netlib's then is.
Refusal vet_lapack(CpuLibrary& library, bool is_ilp64) {
  void* const dgetrf = library.find("dgetrf_");
  const auto leads_back = [&](const LoadedObject& object) {
    return object.is_liftblas() && NameScheme{}.is_lapack(object) &&
           (object.holds(dgetrf) || library.object.needs(object));
  };
  if (find_object(leads_back)) return {"is liftblas itself, or is linked to it"};
  const Width width = width_of_lapack(object_holding(dgetrf).value_or(LoadedObject{}));
  if (width == Width::unclear) return {"is not a LAPACK"};
  if ((width == Width::ilp64) != is_ilp64) return refusal_of_width(is_ilp64);
  library.path = file_holding(dgetrf);
  library.blas.is_ilp64 = is_ilp64;
  return {};
}

// A second OpenBLAS may be bound to the destructor of the first, and unloading it would then shut that one down.
bool can_be_unloaded(const CpuLibrary& library) {
  void* const destructor = library.find("gotoblas_quit");
  return destructor == nullptr || destructor == find_anywhere("gotoblas_quit");
}

std::optional<CpuLibrary> open_vetted(const std::string& file, bool is_ilp64, Refusal& refusal,
                                      Refusal (*vet)(CpuLibrary&, bool)) {
  // RTLD_GLOBAL would let libraries loaded later bind to it instead of us, and RTLD_DEEPBIND would hide the
  // program's xerbla_ from it.
  void* handle = dlopen(file.c_str(), RTLD_LAZY | RTLD_NOLOAD);
  const bool is_ours_alone = handle == nullptr;
  if (is_ours_alone) handle = dlopen(file.c_str(), RTLD_LAZY | RTLD_LOCAL);
  link_map* map = nullptr;
  if (handle == nullptr || dlinfo(handle, RTLD_DI_LINKMAP, &map) != 0) {
    const char* reason = dlerror();
    refusal = {std::string("cannot be loaded (") + (reason == nullptr ? "" : reason) + ")"};
    return {};
  }
  const LoadedObject object = object_holding(map->l_ld).value_or(LoadedObject{});
  CpuLibrary library{.object = object, .scope = Scope(object), .is_ours_alone = is_ours_alone};
  refusal = vet(library, is_ilp64);
  if (refusal.text.empty()) return library;
  if (can_be_unloaded(library)) dlclose(handle);
  return {};
}

// A real number, with room for a routine that takes it for a wider one.
class Padded {
 public:
  Padded(Type type, double value) {
    const auto single = static_cast<float>(value);
    is_single(type) ? std::memcpy(bytes_.data(), &single, sizeof single)
                    : std::memcpy(bytes_.data(), &value, sizeof value);
  }

  [[nodiscard]] bool is(Type type, double value) const {
    return std::memcmp(bytes_.data(), Padded(type, value).bytes_.data(), element_size(real_type(type))) == 0;
  }

 private:
  alignas(16) std::array<std::byte, 32> bytes_{};
};

}  // namespace

void CpuLibrary::point_at_handlers(FindFunction stand_in) const {
  if (!is_ours_alone) return;
  object.for_each_slot([&](const char* name) { return stand_in(name) != nullptr; },
                       [&](const ImportSlot& slot) { object.redirect(slot, stand_in(slot.name)); });
}

CpuBlas describe_blas(FindFunction find, std::string_view path, bool is_ilp64) {
  CpuBlas blas{{kind_of(find, path), vector_width_of(find)}, is_ilp64};
  // BLIS's count has 64 bits, of which the lower half will do. It is -1 until someone asks for threads.
  void* const threads =
      first_of(find, {"openblas_get_num_threads", "MKL_Get_Max_Threads", "bli_thread_get_num_threads"});
  blas.threads = reinterpret_cast<int (*)()>(threads);
  blas.hogs_cores = blas.kind == CpuBlasKind::openblas && is_from_0_3_27_on(find);
  blas.supplied_gemmtr = gemmtr_over_gemm;
  // The others have no gemmtr, or make it of matrix-vector products, which is slower than ours.
  const bool has_fast_gemmt = blas.kind == CpuBlasKind::blis || blas.kind == CpuBlasKind::mkl;
  for (const auto [family, type] : all_routines) {
    const RoutineName routine = name_of(family, type);
    std::string_view stem = routine.c_str();
    if (family == Family::gemmtr) stem.remove_suffix(1);
    if (family != Family::gemmtr || has_fast_gemmt)
      blas.entries[index_of(family, type)] = find(NameScheme{"", "_"}.decorated(stem).data());
  }
  return blas;
}

std::optional<CpuLibrary> open_blas(const std::string& file, bool is_ilp64, Refusal& refusal) {
  return open_vetted(file, is_ilp64, refusal, vet_blas);
}

std::optional<CpuLibrary> open_lapack(const std::string& file, bool is_ilp64, Refusal& refusal) {
  return open_vetted(file, is_ilp64, refusal, vet_lapack);
}

Width width_of(void* ddot) {
  const auto dot_of = [ddot](std::int64_t length) {
    const std::int64_t stride = 1;
    // With room for a library whose doubles are wider.
    alignas(16) const std::array<double, 4> elements{2, 3};
    using Ddot = double (*)(const void*, const double*, const void*, const double*, const void*);
    return reinterpret_cast<Ddot>(ddot)(&length, elements.data(), &stride, elements.data(), &stride);
  };
  if (dot_of(2) != 13) return Width::unclear;
  // 1 in its lower half, and negative as a whole
  const double answer = dot_of(static_cast<std::int64_t>(0xFFFF'FFFF'0000'0001));
  return answer == 4 ? Width::lp64 : answer == 0 ? Width::ilp64 : Width::unclear;
}

bool has_usual_reals_in_gemm(void* gemm, Type type) {
  if (gemm == nullptr) return false;
  const std::int64_t unit = 1;
  const Padded two(type, 2), none(type, 0);
  Padded result = none;
  using P = const void*;
  reinterpret_cast<void (*)(P, P, P, P, P, P, P, P, P, P, P, void*, P, std::size_t, std::size_t)>(gemm)(
      "N", "N", &unit, &unit, &unit, &two, &two, &unit, &two, &unit, &none, &result, &unit, 1, 1);
  return result.is(type, 8);
}

bool has_usual_reals_in_potrf(void* potrf, Type type) {
  if (potrf == nullptr) return false;
  const std::int64_t unit = 1;
  std::int64_t info = 0;
  Padded matrix(type, 4);
  reinterpret_cast<void (*)(const char*, const void*, void*, const void*, void*, std::size_t)>(potrf)(
      "L", &unit, &matrix, &unit, &info, 1);
  return matrix.is(type, 2);
}

Width width_of_lapack(const LoadedObject& object, NameScheme scheme) {
  if (!scheme.is_lapack(object)) return Width::unclear;
  // One that is built into a program has only the routines that this uses.
  if (scheme.is_blas(object)) return width_of(object.find(scheme.decorated("ddot_").data()));
  // It calls nothing, so it cannot reach a library of the other width.
  void* const ilaver = object.find(scheme.decorated("ilaver_").data());
  if (ilaver == nullptr) return Width::unclear;
  std::int64_t major = -1, minor = -1, patch = -1;
  reinterpret_cast<void (*)(void*, void*, void*)>(ilaver)(&major, &minor, &patch);
  if (static_cast<std::int32_t>(major) < 3) return Width::unclear;
  return major < 0 ? Width::lp64 : Width::ilp64;
}

}  // namespace liftblas
