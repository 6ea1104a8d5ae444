#include "fallback/binding/backend.hpp"

#include "blas/symbols.hpp"
#include "fallback/binding/discovery.hpp"
#include "system/log.hpp"

namespace liftblas {
namespace {

constexpr int delays_before_warning = 8;
constexpr std::string_view reason_of_delay =
    "the CPU BLAS cannot be loaded now, for lack of file descriptors, threads, memory or the loader's lock";

}  // namespace

constinit std::array<Backend, 4> Backend::all_{Backend([] { all_[0].load(); }), Backend([] { all_[1].load(); }),
                                               Backend([] { all_[2].load(); }), Backend([] { all_[3].load(); })};

void Backend::introduce(const Provider& provider) {
  if (provider_ != nullptr) return;
  // Racing threads write the same.
  CpuBlas blas = describe_blas(provider.last_resort, "", provider.is_ilp64);
  blas.kind = CpuBlasKind::netlib;
  last_resort_ = blas;
  provider_ = &provider;
}

bool Backend::settle(const std::string& wanted) {
  if (is_settled()) return true;
  wanted_ = &wanted;
  return slot_.settle() || note_delay();
}

bool Backend::note_delay() {
  if (delays_ < delays_before_warning && ++delays_ == delays_before_warning) warn_of_last_resort(reason_of_delay);
  return false;
}

void Backend::load() {
  const std::string& wanted = *wanted_;
  const Provider* const provider = provider_;
  const bool is_ilp64 = this == &of(true) || this == &named(true);
  slot_.load(
      wanted != "netlib" && !(wanted.empty() && is_openblas_loaded(is_ilp64)),
      [&] { return provider != nullptr ? discover_cpu_blas(wanted, is_ilp64) : discover_named_blas(wanted, is_ilp64); },
      provider != nullptr ? provider->stand_in : nullptr,
      [&](std::string_view complaint) {
        has_library() || provider == nullptr ? warn({complaint}) : warn_of_last_resort(complaint);
      });
}

const CpuBlas& Backend::blas() const {
  const CpuLibrary* const library = slot_.library();
  return library != nullptr ? library->blas : last_resort_;
}

void* Backend::own_function(const char* name) const {
  const CpuLibrary* const library = slot_.library();
  if (library == nullptr) return provider().last_resort(name);
  // MKL returns complex numbers as Intel's Fortran does, not as GNU's.
  return library->blas.kind == CpuBlasKind::mkl && returns_complex(name) ? nullptr : library->find(name);
}

void Backend::warn_of_last_resort(std::string_view reason) {
  if (provider_ != nullptr && !has_warned_.exchange(true))
    warn({"using the built-in reference BLAS, which is slow: ", reason});
}

// A fork that has waited for OpenBLAS to be loaded began too early for OpenBLAS's own handler. The child would then
// wait for threads that it does not have.
void Backend::after_fork_in_child() {
  for (const Backend& backend : all_) {
    const CpuLibrary* const library = backend.slot_.library();
    if (void* has_threads = library == nullptr ? nullptr : library->find("blas_server_avail"))
      *static_cast<int*>(has_threads) = 0;
  }
}

void Backend::warn_if_unsettled() {
  for (Backend& backend : all_) {
    if (!backend.is_settled()) backend.warn_of_last_resort(reason_of_delay);
  }
}

}  // namespace liftblas
