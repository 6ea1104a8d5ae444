// The few driver functions that the runtime has no counterpart for. They are looked up, not linked, so that the
// module builds without the driver's stub.
#pragma once

#include <cuda.h>
#include <dlfcn.h>

namespace liftblas::cuda {

struct Driver {
  CUresult (*get_device)(CUdevice*, int) = nullptr;
  CUresult (*create_context)(CUcontext*, unsigned, CUdevice) = nullptr;
  CUresult (*destroy_context)(CUcontext) = nullptr;
  CUresult (*set_context)(CUcontext) = nullptr;
  CUresult (*load_module)(CUmodule*, const void*) = nullptr;
  CUresult (*get_function)(CUfunction*, CUmodule, const char*) = nullptr;
  decltype(&cuLaunchKernel) launch = nullptr;

  bool load() {
    void* library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    const auto find = [library]<class Function>(Function& function, const char* name) {
      function = reinterpret_cast<Function>(dlsym(library, name));
      return function != nullptr;
    };
    return library != nullptr && find(get_device, "cuDeviceGet") && find(create_context, "cuCtxCreate_v2") &&
           find(destroy_context, "cuCtxDestroy_v2") && find(set_context, "cuCtxSetCurrent") &&
           find(load_module, "cuModuleLoadData") && find(get_function, "cuModuleGetFunction") &&
           find(launch, "cuLaunchKernel");
  }
};

}  // namespace liftblas::cuda
