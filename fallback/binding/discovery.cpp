#include "fallback/binding/discovery.hpp"

#include <pthread.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <vector>

#include "system/cores.hpp"
#include "system/files.hpp"
#include "system/futex.hpp"
#include "system/text.hpp"

namespace liftblas {
namespace {

// MKL is missing on purpose: its OpenMP clashes with GNU's.
constexpr std::array default_order{"openblas", "blis", "netlib"};

struct Interface {
  std::string_view stem;
  std::string_view name;
  decltype(&open_blas) open;
};

constexpr Interface blas{"blas", "BLAS", open_blas};
constexpr Interface lapack{"lapack", "LAPACK", open_lapack};

std::vector<std::string> files_for(const Interface& interface, const std::string& name, bool is_ilp64) {
  const std::string width = is_ilp64 ? "64" : "";
  // Not OpenBLAS's own libblas.so.3, a thin layer that crashes beside conda's copy of OpenBLAS.
  // On Fedora and RHEL the usual name is the serial build's.
  if (const std::string threaded = "/usr/lib64/libopenblasp" + width + ".so.0";
      name == "openblas" && file_exists(threaded))
    return {threaded};
  if (name == "openblas") return {"libopenblas" + width + ".so.0"};
  if (name == "blis") return {"libblis" + width + ".so.4", "libblis" + width + ".so.3"};
  if (name == "mkl") return {"libmkl_rt.so.3", "libmkl_rt.so.2", "libmkl_rt.so"};
  // By path, because the name alone would find ourselves.
  const std::string stem = std::string(interface.stem) + width;
  const std::string netlib = "/lib" + stem + ".so.3";
  if (name == "netlib") return {"/usr/lib/x86_64-linux-gnu/" + stem + netlib, "/usr/lib64" + netlib};
  return {name};
}

std::optional<CpuLibrary> open_named(const Interface& interface, const std::string& name, bool is_ilp64,
                                     Refusal& tried) {
  for (const std::string& file : files_for(interface, name, is_ilp64)) {
    Refusal refusal;
    if (std::optional<CpuLibrary> library = interface.open(file, is_ilp64, refusal)) return library;
    tried.text.append(tried.text.empty() ? "" : "; ").append(file).append(" ").append(refusal.text);
    tried.is_for_width |= refusal.is_for_width;
  }
  return {};
}

std::string unusable(const Interface& interface, const Refusal& refusal, const std::string& instead) {
  return "LIFTBLAS_CPU_" + std::string(interface.name) + " is not usable: " + refusal.text + "; using " + instead;
}

Discovery discover_named(const Interface& interface, const std::string& wanted, bool is_ilp64) {
  Refusal refusal;
  const std::optional<CpuLibrary> library = open_named(interface, wanted, is_ilp64, refusal);
  const bool is_other_width = refusal.is_for_width || (is_ilp64 && wanted.find('/') == std::string::npos);
  return {library, library || is_other_width
                       ? ""
                       : unusable(interface, refusal, "the program's own " + std::string(interface.name))};
}

std::string advice(const Interface& interface, const Refusal& tried, bool is_ilp64) {
  const std::string name(interface.name);
  const char* package = is_ilp64 ? "libopenblas64-0-pthread" : "libopenblas0-pthread";
  return "no CPU " + name + " was found. Tried: " + tried.text + ". Install one (on Debian and Ubuntu: apt install " +
         package + "), or set LIFTBLAS_CPU_" + name + " to the path of one";
}

int threads_of_openblas() {
  const cpu_set_t cores = process_affinity();
  return std::clamp(CPU_COUNT(&cores), 1, std::min(threads_asked_for(), 128));
}

}  // namespace

Discovery discover_cpu_blas(const std::string& wanted, bool is_ilp64) {
  Refusal tried;
  if (!wanted.empty()) {
    if (std::optional<CpuLibrary> library = open_named(blas, wanted, is_ilp64, tried)) return {library, ""};
  }
  const Refusal refusal = tried;
  for (const char* name : default_order) {
    const std::optional<CpuLibrary> library = name == wanted ? std::nullopt : open_named(blas, name, is_ilp64, tried);
    if (library) return {library, wanted.empty() ? "" : unusable(blas, refusal, library->path)};
  }
  return {{}, advice(blas, tried, is_ilp64)};
}

Discovery discover_named_blas(const std::string& wanted, bool is_ilp64) {
  return discover_named(blas, wanted, is_ilp64);
}

Discovery discover_cpu_lapack(const std::string& wanted, const std::string& wanted_blas, bool is_ilp64) {
  Refusal tried;
  if (!wanted.empty()) {
    if (std::optional<CpuLibrary> library = open_named(lapack, wanted, is_ilp64, tried)) return {library, ""};
  }
  const Refusal refusal = tried;
  const std::optional<CpuLibrary> cpu_blas = discover_cpu_blas(wanted_blas, is_ilp64).library;
  for (const std::string name : {cpu_blas ? cpu_blas->object.path() : "", "netlib", "openblas"}) {
    if (name.empty() || name == wanted) continue;
    if (const std::optional<CpuLibrary> library = open_named(lapack, name, is_ilp64, tried))
      return {library, wanted.empty() ? "" : unusable(lapack, refusal, library->path)};
  }
  return {{}, advice(lapack, tried, is_ilp64)};
}

Discovery discover_named_lapack(const std::string& wanted, bool is_ilp64) {
  return discover_named(lapack, wanted, is_ilp64);
}

bool has_room_for_openblas() {
  constexpr std::size_t bytes_a_thread = 129 << 20;
  constexpr std::size_t library_bytes = 48 << 20;
  const auto threads = static_cast<std::size_t>(threads_of_openblas());
  std::vector<pthread_t> stand_ins;
  stand_ins.reserve(threads);
  Futex is_over{0};
  const auto linger = [](void* flag) -> void* {
    while (*static_cast<Futex*>(flag) == 0) wait_while(*static_cast<Futex*>(flag), 0);
    return nullptr;
  };
  for (pthread_t thread{}; stand_ins.size() + 1 < threads && pthread_create(&thread, nullptr, linger, &is_over) == 0;)
    stand_ins.push_back(thread);
  const std::size_t bytes = threads * bytes_a_thread + library_bytes;
  void* const room = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (room != MAP_FAILED) munmap(room, bytes);
  is_over = 1;
  wake(is_over);
  for (const pthread_t thread : stand_ins) pthread_join(thread, nullptr);
  return room != MAP_FAILED && stand_ins.size() + 1 == threads;
}

}  // namespace liftblas
