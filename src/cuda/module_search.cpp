#include "cuda/module_search.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <vector>

#include "cuda/fitness.hpp"
#include "cuda/library_search.hpp"
#include "device/error.hpp"
#include "system/files.hpp"
#include "system/futex.hpp"
#include "system/thread.hpp"

namespace liftblas {
namespace {

constexpr int oldest_cuda = 11;
constexpr int newest_cuda = 20;

[[noreturn]] void refuse(GpuFault fault, const std::string& reason) {
  throw DeviceError(LIFTBLAS_DEVICE_LOST, reason.c_str(), fault);
}

std::string loader_error() {
  const char* error = dlerror();
  return error == nullptr ? "unknown error" : error;
}

std::string module_path(const std::string& folder, int cuda) {
  return folder + "/libliftblas-cuda" + std::to_string(cuda) + ".so";
}

std::string dotted(int major, int minor) { return std::to_string(major) + "." + std::to_string(minor); }

struct DriverFacts {
  int cuda_version = 0;  // 12040 for 12.4
  int best_capability = 0;
};

// The numbers here are those of cuda.h, which the core is built without.
DriverFacts ask_driver(void* driver) {
  const auto ask = [&]<class... Arguments>(const char* name, Arguments... arguments) {
    void* const function = dlsym(driver, name);
    if (function == nullptr) refuse(GpuFault::driver_too_old, "the NVIDIA driver is too old (" + loader_error() + ")");
    const int error = reinterpret_cast<int (*)(Arguments...)>(function)(arguments...);
    if (error == 2) throw DeviceError(LIFTBLAS_DEVICE_OUT_OF_MEMORY, "the NVIDIA driver is out of memory");
    if (error == 34) refuse(GpuFault::no_driver, "no NVIDIA driver is installed (libcuda.so.1 is the toolkit's stub)");
    if (error == 100)
      refuse(GpuFault::no_card, "the NVIDIA driver sees no card, or CUDA_VISIBLE_DEVICES hides them all");
    if (error == 803)
      refuse(GpuFault::driver_mismatch,
             "libcuda.so.1 does not match the kernel's NVIDIA driver; a reboot usually cures that");
    if (error != 0)
      refuse(GpuFault::other,
             std::string("the NVIDIA driver does not start (") + name + " gave error " + std::to_string(error) + ")");
  };
  DriverFacts facts;
  int devices = 0;
  ask("cuInit", 0U);
  ask("cuDriverGetVersion", &facts.cuda_version);
  ask("cuDeviceGetCount", &devices);
  if (devices == 0) refuse(GpuFault::no_card, "the NVIDIA driver sees no card");
  for (int device = 0; device < devices; ++device) {
    int major = 0;
    int minor = 0;
    ask("cuDeviceGetAttribute", &major, 75, device);
    ask("cuDeviceGetAttribute", &minor, 76, device);
    facts.best_capability = std::max(facts.best_capability, major * 10 + minor);
  }
  return facts;
}

// Unless this major version of CUDA can run.
void refuse_if_unfit(int cuda, const DriverFacts& driver) {
  const std::string module = "liftblas's module is for CUDA " + std::to_string(cuda);
  if (driver.cuda_version < cuda * 1000) {
    refuse(GpuFault::driver_too_old, module + ", and the driver runs CUDA " +
                                         dotted(driver.cuda_version / 1000, driver.cuda_version % 1000 / 10) +
                                         " at most");
  }
  const int oldest = oldest_capability_for(cuda);
  if (driver.best_capability >= oldest) return;
  refuse(GpuFault::card_too_old, module + ", which needs compute capability " + dotted(oldest / 10, oldest % 10) +
                                     ", and the card has " +
                                     dotted(driver.best_capability / 10, driver.best_capability % 10));
}

const liftblas_device_table& load_module(const std::string& path) {
  void* const module = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* const entry = module == nullptr ? nullptr : dlsym(module, "liftblas_device_module");
  if (entry == nullptr) refuse(GpuFault::other, "the device module cannot be loaded (" + loader_error() + ")");
  const liftblas_device_table& table = *reinterpret_cast<decltype(&liftblas_device_module)>(entry)();
  if (table.build != build_name) refuse(GpuFault::other, path + " is from another build of liftblas");
  return table;
}

// Loads cuBLAS on a thread of its own while the driver starts, which takes about as long.
class EarlyCublas {
 public:
  EarlyCublas(void* driver, const std::string& folder) : folder_(folder) {
    // It is the one question that the driver answers before its start.
    const auto get_version = reinterpret_cast<int (*)(int*)>(dlsym(driver, "cuDriverGetVersion"));
    int version = 0;
    if (get_version == nullptr || get_version(&version) != 0) return;
    cuda_ = newest_cuda_module(folder);
    if (cuda_ * 1000 <= version) thread_ = start_thread("liftblas-gpu", load, this);
  }
  ~EarlyCublas() {
    if (thread_) pthread_join(*thread_, nullptr);
  }
  EarlyCublas(const EarlyCublas&) = delete;
  EarlyCublas& operator=(const EarlyCublas&) = delete;

 private:
  static void* load(void* argument) try {
    // The driver needs the loader in its first millisecond.
    nap(5e-3);
    const auto& self = *static_cast<const EarlyCublas*>(argument);
    load_cublas(self.cuda_, self.folder_);
    return nullptr;
  } catch (const std::bad_alloc&) {
    return nullptr;
  }

  const std::string& folder_;
  int cuda_ = 0;
  std::optional<pthread_t> thread_;
};

const liftblas_device_table& load_cuda_module(const std::string& folder, bool expects_card) {
  void* const library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) refuse(GpuFault::no_driver, "no NVIDIA driver is installed (" + loader_error() + ")");
  if (newest_cuda_module(folder) == 0) refuse(GpuFault::no_module, no_module_text);
  std::optional<EarlyCublas> early;
  if (expects_card) early.emplace(library, folder);
  const DriverFacts driver = ask_driver(library);
  early.reset();
  std::string reasons;
  GpuFault fault = GpuFault::no_module;
  for (int cuda = newest_cuda; cuda >= oldest_cuda; --cuda) {
    const std::string path = module_path(folder, cuda);
    if (!file_exists(path)) continue;
    bool has_cublas = true;
    try {
      refuse_if_unfit(cuda, driver);
      // The module's own search path may still find it.
      has_cublas = load_cublas(cuda, folder);
      return load_module(path);
    } catch (const DeviceError& error) {
      fault = has_cublas ? error.fault() : GpuFault::no_library;
      reasons.append(reasons.empty() ? "" : "; ").append(error.what());
    }
  }
  refuse(fault, reasons);
}

}  // namespace

int newest_cuda_module(const std::string& folder) {
  for (int cuda = newest_cuda; cuda >= oldest_cuda; --cuda) {
    if (file_exists(module_path(folder, cuda))) return cuda;
  }
  return 0;
}

const liftblas_device_table& load_device_module(const std::string& chosen_path, const std::string& folder,
                                                bool expects_card) {
  return chosen_path.empty() ? load_cuda_module(folder, expects_card) : load_module(chosen_path);
}

}  // namespace liftblas
