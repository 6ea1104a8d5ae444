#include "workload/lapack_library.hpp"

#include <dlfcn.h>

#include <stdexcept>
#include <tuple>

#include "system/clock.hpp"

namespace liftblas {
namespace {

void* load(const std::string& path) {
  void* const library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) throw std::runtime_error(dlerror());
  return library;
}

}  // namespace

double time_lapack(void* function, const lapack::Arguments& arguments) {
  const int count = arguments.position_of_info();
  // After the addresses come the lengths of up to four options. A function ignores what it has no use for.
  std::array<std::uintptr_t, lapack::most_arguments + 4> words;
  words.fill(1);
  for (int i = 0; i < count; ++i) words[i] = reinterpret_cast<std::uintptr_t>(arguments.addresses[i]);
  const double start = now();
  std::apply([&](auto... word) { reinterpret_cast<void (*)(decltype(word)...)>(function)(word...); }, words);
  const double seconds = now() - start;
  if (const Index info = arguments.integer(count); info != 0)
    throw std::runtime_error(std::string(arguments.symbol.name().data()) + " ended with INFO " + std::to_string(info));
  return seconds;
}

LapackLibrary::LapackLibrary(const std::string& folder)
    : lapack_(load(folder + "/liblapack.so.3")),
      get_counters_(
          reinterpret_cast<decltype(get_counters_)>(dlsym(load(folder + "/libblas.so.3"), "liftblas_get_counters"))) {}

void* LapackLibrary::function(lapack::Symbol symbol) const {
  void* const address = dlsym(lapack_, (std::string(symbol.name().data()) + "_").c_str());
  if (address == nullptr) throw std::runtime_error(dlerror());
  return address;
}

LapackLibrary::Timed LapackLibrary::time(const lapack::Arguments& arguments) const {
  liftblas_counters before, after;
  get_counters_(&before, sizeof before);
  const double seconds = time_lapack(function(arguments.symbol), arguments);
  get_counters_(&after, sizeof after);
  return {seconds, after.gpu_calls > before.gpu_calls && after.cpu_calls == before.cpu_calls};
}

}  // namespace liftblas
