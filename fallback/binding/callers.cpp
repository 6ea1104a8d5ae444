#include "fallback/binding/callers.hpp"

#include <cxxabi.h>
#include <dlfcn.h>

#include <cstring>
#include <memory>

#include "blas/symbols.hpp"
#include "fallback/binding/backend.hpp"
#include "fallback/binding/library.hpp"
#include "system/loader_task.hpp"
#include "system/signal_block.hpp"

namespace liftblas {
namespace {

// Only grows, and takes no lock.
template <class Value>
class List {
 public:
  template <class Test>
  Value* find(const Test& test) const {
    for (Node* node = head_.load(std::memory_order_acquire); node != nullptr; node = node->next) {
      if (test(node->value)) return &node->value;
    }
    return nullptr;
  }

  // Null if memory is short.
  template <class... Arguments>
  Value* add(const Arguments&... arguments) {
    Node* const node = new (std::nothrow) Node{Value{arguments...}};
    while (node != nullptr && !head_.compare_exchange_weak(node->next, node)) continue;
    return node == nullptr ? nullptr : &node->value;
  }

 private:
  struct Node {
    Value value;
    Node* next = nullptr;
  };

  std::atomic<Node*> head_{nullptr};
};

// Where the calls of one name from one place go.
struct CallSite {
  const void* caller;
  const char* name;
  std::atomic<void*> function{nullptr};
  std::atomic<std::uint64_t> generation{0};
};

constinit List<CpuBlas> known_blases;
constinit std::array<List<CallSite>, 2048> call_sites;
// Rises whenever an object that a call site relies on is unloaded.
std::atomic<std::uint64_t> generation{1};

void finalize(void* object) {
  abi::__cxa_finalize(object);
  ++generation;
}

// As it is unloaded, a library calls __cxa_finalize.
void watch_unloading(const LoadedObject& object) {
  object.for_each_slot([](const char* name) { return std::strcmp(name, "__cxa_finalize") == 0; },
                       [&](const ImportSlot& slot) { object.redirect(slot, reinterpret_cast<void*>(finalize)); });
}

// Null if memory is short. It is too large for a small stack.
std::unique_ptr<Scope> scope_of(const LoadedObject& object) {
  return std::unique_ptr<Scope>(new (std::nothrow) Scope(object));
}

std::unique_ptr<Scope> watched_scope_of(const void* address) {
  const std::optional<LoadedObject> object = object_holding(address);
  if (object) watch_unloading(*object);
  return std::unique_ptr<Scope>(object ? new (std::nothrow) Scope(*object) : nullptr);
}

// A routine by which the provider's kind of library is found.
const char* mark_of(const Provider& provider) { return provider.is_lapack ? "dgetrf_" : "ddot_"; }

bool is_ilp64_provider(const LoadedObject& provider) { return provider.soname().ends_with("64.so.3"); }

void* look_up_foreign_function(const Provider& provider, const char* name, const void* caller) {
  const std::unique_ptr<Scope> linked = watched_scope_of(caller);
  void* mark = linked ? linked->find(mark_of(provider)) : nullptr;
  if (mark == nullptr) mark = provider.next_symbol(mark_of(provider));
  const std::optional<LoadedObject> holder = object_holding(mark);
  if (!holder) return nullptr;
  // Asking a provider would only bring the question back here.
  const bool is_ilp64 = holder->is_liftblas()
                            ? is_ilp64_provider(*holder)
                            : (provider.is_lapack ? width_of_lapack(*holder) : width_of(mark)) == Width::ilp64;
  const bool has_other_convention = returns_complex(name) && !holder->is_liftblas();
  if (is_ilp64 == provider.is_ilp64 && !has_other_convention) return nullptr;
  const std::unique_ptr<Scope> library = watched_scope_of(mark);
  void* const function = library ? library->find(name) : nullptr;
  return function != nullptr || !linked ? function : linked->find(name);
}

// A copy that stays as long as the library does.
const CpuBlas* kept_copy_of(const CpuBlas& blas) {
  const auto is_unloaded = [](const CpuBlas& other) {
    return !object_holding(other.entries[index_of(Family::gemm, Type::d)]);
  };
  CpuBlas* kept = nullptr;
  with_objects_held([&] {
    kept = known_blases.find([&](const CpuBlas& other) { return other == blas; });
    if (kept != nullptr) return;
    kept = known_blases.find(is_unloaded);
    kept = kept != nullptr ? &(*kept = blas) : known_blases.add(blas);
  });
  return kept;
}

// The object that has the dgemm_ that `lapack` calls.
std::optional<LoadedObject> blas_object_under(const LoadedObject& lapack, NameScheme scheme) {
  const SymbolName dgemm = scheme.decorated("dgemm_");
  const std::unique_ptr<Scope> linked = scope_of(lapack);
  void* const function = linked ? linked->find(dgemm.data()) : nullptr;
  return object_holding(function != nullptr ? function : find_anywhere(dgemm.data()));
}

}  // namespace

const CpuBlas* blas_holding(void* function, NameScheme scheme) {
  const SignalBlock signal_block;
  const std::optional<LoadedObject> object = object_holding(function);
  if (!object || !scheme.is_blas(*object)) return nullptr;
  const auto find = [&](const char* name) { return object->find(scheme.decorated(name).data()); };
  const Width width = width_of(find("ddot_"));
  if (width == Width::unclear) return nullptr;
  return kept_copy_of(describe_blas(find, object->path(), width == Width::ilp64));
}

const CpuBlas* blas_under_lapack(void* function, NameScheme scheme) {
  const SignalBlock signal_block;
  const std::optional<LoadedObject> lapack = object_holding(function);
  const Width width = !lapack ? Width::unclear : scheme.is_r(*lapack) ? Width::lp64 : width_of_lapack(*lapack, scheme);
  const std::optional<LoadedObject> blas = width == Width::unclear ? std::nullopt : blas_object_under(*lapack, scheme);
  if (!blas) return nullptr;
  const bool is_ilp64 = width == Width::ilp64;
  if (blas->is_liftblas() && is_ilp64_provider(*blas) == is_ilp64) {
    // Any call has it load its CPU BLAS.
    width_of(blas->find("ddot_"));
    if (Backend::of(is_ilp64).is_settled()) return &Backend::of(is_ilp64).blas();
  }
  // Debian's OpenBLAS has its thread controls in a library behind libblas.so.3.
  const std::unique_ptr<Scope> scope = scope_of(*blas);
  const auto find = [&](const char* name) { return scope->find(scheme.decorated(name).data()); };
  return scope ? kept_copy_of(describe_blas(find, blas->path(), is_ilp64)) : nullptr;
}

void* routine_beside(void* function, std::string_view name, std::string_view other) {
  const std::optional<LoadedObject> object = object_holding(function);
  for (const NameScheme scheme : name_schemes) {
    const auto find = [&](std::string_view routine) {
      return object->find(scheme.decorated(NameScheme{"", "_"}.decorated(routine).data()).data());
    };
    if (object && find(name) == function) return find(other);
  }
  return nullptr;
}

bool has_usual_reals(void* function, NameScheme scheme, Type type, bool is_lapack) {
  const SignalBlock signal_block;
  const std::optional<LoadedObject> object = object_holding(function);
  if (!object) return false;
  // The proof of its integers' width, by ddot, was one of this too.
  if (type == Type::d && scheme.is_blas(*object)) return true;
  if (scheme.is_r(*object)) return true;
  const auto routine = [&](std::string_view name) {
    const char letter = letter_of(type);
    return object->find(scheme.decorated(NameScheme{{&letter, 1}, "_"}.decorated(name).data()).data());
  };
  return is_lapack ? has_usual_reals_in_potrf(routine("potrf"), type) : has_usual_reals_in_gemm(routine("gemm"), type);
}

bool is_in_lapack(const void* address) {
  // An address, doubled, plus the answer.
  static constinit std::array<std::atomic<std::uintptr_t>, 509> answers{};
  const auto number = reinterpret_cast<std::uintptr_t>(address);
  std::atomic<std::uintptr_t>& answer = answers[number % answers.size()];
  if (const std::uintptr_t known = answer.load(std::memory_order_relaxed); known / 2 == number) return known % 2 != 0;
  const SignalBlock signal_block;
  const bool is_lapack = find_object([&](const LoadedObject& object) {
                           return object.holds(address) && std::ranges::any_of(name_schemes, [&](NameScheme scheme) {
                                    return scheme.is_lapack(object);
                                  });
                         }).has_value();
  answer.store(2 * number + (is_lapack ? 1 : 0), std::memory_order_relaxed);
  return is_lapack;
}

void* hidden_error_handler(const char* name) {
  const SignalBlock signal_block;
  const std::optional<LoadedObject> holder = find_object([&](const LoadedObject& object) {
    const auto defines = [&](const char* mark) { return object.defines(mark); };
    return defines(name) && std::ranges::none_of(std::array{"dgemm_", "cblas_dgemm", "dgetrf_"}, defines);
  });
  return holder ? holder->find(name) : nullptr;
}

bool is_preloaded(const Provider& provider) {
  std::optional<LoadedObject> own;
  {
    const SignalBlock signal_block;
    own = object_holding(&provider);
    // If the program or a library before us asked for our soname, any library in our place would get the same calls.
    if (find_object([&](const LoadedObject& object) { return object == own || object.needs(*own); }) != own)
      return false;
    if (find_object([&](const LoadedObject& object) { return object == own || object.soname() == "libc.so.6"; }) == own)
      return true;
  }
  // The program has opened it itself. With RTLD_GLOBAL that is as good as preloading.
  static std::atomic<void*> global_ddot, global_dgetrf;
  static constinit LoaderTask ask_loader([] {
    global_ddot = dlsym(dlopen(nullptr, RTLD_LAZY), "ddot_");
    global_dgetrf = dlsym(dlopen(nullptr, RTLD_LAZY), "dgetrf_");
    dlerror();  // not for the program to find
  });
  return ask_loader.run() && own->holds(provider.is_lapack ? global_dgetrf : global_ddot);
}

void* foreign_function(const Provider& provider, const char* name, const void* caller) {
  List<CallSite>& sites = call_sites[reinterpret_cast<std::uintptr_t>(caller) / 4 % call_sites.size()];
  CallSite* site = sites.find([&](const CallSite& known) { return known.caller == caller && known.name == name; });
  const std::uint64_t current = generation.load(std::memory_order_relaxed);
  if (site != nullptr && site->generation.load(std::memory_order_acquire) == current) return site->function;

  const SignalBlock signal_block;
  // Handlers are looked up each time: a module with one of its own may be loaded at any moment.
  if (is_error_handler(name)) return hidden_error_handler(name);
  void* const function = look_up_foreign_function(provider, name, caller);
  if (site == nullptr) site = sites.add(caller, name);
  if (site != nullptr) {
    site->function = function;
    site->generation = current;
  }
  return function;
}

}  // namespace liftblas
