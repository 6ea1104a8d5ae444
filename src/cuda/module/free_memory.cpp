#include "cuda/module/free_memory.hpp"

#include <dlfcn.h>

namespace liftblas::cuda {

std::size_t free_memory_unopened(const liftblas_card* card) {
  void* const library = dlopen("libnvidia-ml.so.1", RTLD_NOW | RTLD_LOCAL);
  const auto succeeds = [&]<class... Arguments>(const char* name, Arguments... arguments) {
    void* const function = library == nullptr ? nullptr : dlsym(library, name);
    return function != nullptr && reinterpret_cast<int (*)(Arguments...)>(function)(arguments...) == 0;
  };
  // nvmlMemory_t, since the wheels that we build with have no nvml.h.
  struct {
    unsigned long long total, free, used;
  } memory{};
  void* device = nullptr;
  const bool knows = succeeds("nvmlInit_v2") && succeeds("nvmlDeviceGetHandleByPciBusId_v2", card->bus_id, &device) &&
                     succeeds("nvmlDeviceGetMemoryInfo", device, &memory);
  return knows ? memory.free : card->memory_bytes;
}

}  // namespace liftblas::cuda
