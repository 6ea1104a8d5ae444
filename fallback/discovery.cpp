#include "fallback/discovery.hpp"

#include <array>

namespace liftblas {
namespace {

// MKL is missing on purpose: its OpenMP clashes with GNU's.
constexpr std::array default_order{"openblas", "blis", "netlib"};

std::vector<std::string> files_for(const std::string& name, bool wide_integers) {
  const std::string width = wide_integers ? "64" : "";
  // Not OpenBLAS's own libblas.so.3, a thin layer that crashes beside conda's copy of OpenBLAS.
  if (name == "openblas") return {"libopenblas" + width + ".so.0"};
  if (name == "blis") return {"libblis" + width + ".so.4", "libblis" + width + ".so.3"};
  if (name == "mkl") return {"libmkl_rt.so.2", "libmkl_rt.so"};
  // By path, because the name alone would find ourselves.
  const std::string netlib = "/libblas" + width + ".so.3";
  if (name == "netlib") return {"/usr/lib/x86_64-linux-gnu/blas" + width + netlib, "/usr/lib64" + netlib};
  return {name};
}

std::optional<BlasLibrary> open_named(const std::string& name, bool wide_integers, std::string& tried) {
  for (const std::string& file : files_for(name, wide_integers)) {
    std::string refusal;
    if (std::optional<BlasLibrary> library = open_blas(file, {"", "", wide_integers}, refusal)) return library;
    tried.append(tried.empty() ? "" : "; ").append(file).append(" ").append(refusal);
  }
  return {};
}

}  // namespace

Discovery discover_cpu_blas(const std::string& wanted, bool wide_integers) {
  std::string tried;
  if (!wanted.empty()) {
    if (std::optional<BlasLibrary> library = open_named(wanted, wide_integers, tried)) return {library, ""};
  }
  const std::string refusal = tried;
  for (const char* name : default_order) {
    const std::optional<BlasLibrary> library = name == wanted ? std::nullopt : open_named(name, wide_integers, tried);
    if (!library) continue;
    if (wanted.empty()) return {library, ""};
    return {library,
            std::string("LIFTBLAS_CPU_BLAS is not usable: ").append(refusal).append("; using ").append(library->path)};
  }
  const char* package = wide_integers ? "libopenblas64-0-pthread" : "libopenblas0-pthread";
  return {{},
          "no CPU BLAS was found. Tried: " + tried + ". Install one (on Debian and Ubuntu: apt install " + package +
              "), or set LIFTBLAS_CPU_BLAS to the path of one"};
}

void* find_in_any_cpu_blas(const char* name, bool wide_integers) {
  for (const char* blas : default_order) {
    std::string tried;
    const std::optional<BlasLibrary> library = open_named(blas, wide_integers, tried);
    if (void* function = library ? library->find(name) : nullptr) return function;
  }
  return nullptr;
}

}  // namespace liftblas
