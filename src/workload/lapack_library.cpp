#include "workload/lapack_library.hpp"

#include <dlfcn.h>

#include <stdexcept>

#include "core/frames.hpp"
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
  const Words words(arguments.addresses());
  const double start = now();
  words.call(function);
  const double seconds = now() - start;
  if (const Index info = arguments.symbol().is_of_r() ? 0 : arguments.stored_integer(lapack::INFO); info != 0)
    throw std::runtime_error(std::string(arguments.symbol().name()) + " ended with INFO " + std::to_string(info));
  return seconds;
}

LapackLibrary::LapackLibrary(const std::string& folder)
    : lapack_(load(folder + "/liblapack.so.3")),
      get_counters_(
          reinterpret_cast<decltype(get_counters_)>(dlsym(load(folder + "/libblas.so.3"), "liftblas_get_counters"))) {}

void* LapackLibrary::function(lapack::Symbol symbol) const {
  void* const address = dlsym(lapack_, (std::string(symbol.name()) + "_").c_str());
  if (address == nullptr) throw std::runtime_error(dlerror());
  return address;
}

LapackLibrary::Timed LapackLibrary::time(const lapack::Arguments& arguments) const {
  liftblas_counters before, after;
  get_counters_(&before, sizeof before);
  const double seconds = time_lapack(function(arguments.symbol()), arguments);
  get_counters_(&after, sizeof after);
  return {seconds, after.gpu_calls > before.gpu_calls && after.cpu_calls == before.cpu_calls};
}

}  // namespace liftblas
