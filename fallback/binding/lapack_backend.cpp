#include "fallback/binding/lapack_backend.hpp"

#include "fallback/binding/discovery.hpp"
#include "system/line.hpp"
#include "system/log.hpp"
#include "system/signal_block.hpp"

namespace liftblas {
namespace {

// The first library that the provider is linked to of which `test` is true.
std::optional<LoadedObject> linked_to(const Provider& provider, FunctionRef<bool(const LoadedObject&)> test) {
  const SignalBlock signal_block;
  const LoadedObject own = object_holding(&provider).value_or(LoadedObject{});
  return find_object([&](const LoadedObject& object) { return own.needs(object) && test(object); });
}

// Not by its name, which a bundler may have changed.
bool is_cpu_lapack(const LoadedObject& object) { return NameScheme{}.is_lapack(object) && !object.is_liftblas(); }

bool asks_for_openblas(const Settings& settings) {
  const std::string& wanted = settings.cpu_lapack.empty() ? settings.cpu_blas : settings.cpu_lapack;
  return wanted.empty() || wanted == "openblas";
}

// Our BLAS sets up the error handlers of its CPU library only if it is the first to load that.
void let_blas_load_first(const Provider& provider) {
  if (const auto blas = linked_to(provider, [](const LoadedObject& object) { return object.is_liftblas(); }))
    width_of(blas->find("ddot_"));
}

void* required(void* function, const char* name, std::string_view library) {
  if (function != nullptr) return function;
  die((Line() << "the program called " << name << ", which the CPU LAPACK lacks: set LIFTBLAS_CPU_LAPACK to a newer one"
              << " than " << library)
          .text());
}

}  // namespace

constinit std::array<LapackBackend, 4> LapackBackend::all_{
    LapackBackend([] { all_[0].load(); }), LapackBackend([] { all_[1].load(); }), LapackBackend([] { all_[2].load(); }),
    LapackBackend([] { all_[3].load(); })};

LapackBackend::Found LapackBackend::find_for(const Provider& provider, const char* name, const Settings* settings) {
  const std::optional<LoadedObject> linked = linked_to(provider, is_cpu_lapack);
  bool is_final = settings != nullptr;
  if (is_final && !slot_.is_settled() && !(linked && asks_for_openblas(*settings))) {
    let_blas_load_first(provider);
    is_final = settle(*settings, provider.stand_in);
  }
  if (const CpuLibrary* library = slot_.library()) return {required(library->find(name), name, library->path), true};
  if (linked) return {required(linked->find(name), name, linked->path()), is_final};
  die(is_final ? "there is no CPU LAPACK"
               : "the CPU LAPACK cannot be loaded, for lack of file descriptors, threads, memory or the loader's lock");
}

bool LapackBackend::settle(const Settings& settings, decltype(Provider::stand_in) stand_in) {
  if (slot_.is_settled()) return true;
  settings_ = &settings;
  stand_in_ = stand_in;
  return slot_.settle();
}

void* LapackBackend::find(const char* name) const {
  const CpuLibrary* const library = slot_.library();
  return library == nullptr ? nullptr : library->find(name);
}

void LapackBackend::load() {
  const Settings& settings = *settings_;
  const bool is_ilp64 = this == &of(true) || this == &named(true);
  slot_.load(
      settings.cpu_lapack != "netlib" && settings.cpu_blas != "netlib" && !is_openblas_loaded(is_ilp64),
      [&] {
        return this == &of(is_ilp64) ? discover_cpu_lapack(settings.cpu_lapack, settings.cpu_blas, is_ilp64)
                                     : discover_named_lapack(settings.cpu_lapack, is_ilp64);
      },
      stand_in_, [](std::string_view complaint) { warn({complaint}); });
}

}  // namespace liftblas
