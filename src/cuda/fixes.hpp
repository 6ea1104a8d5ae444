#pragma once

#include "device/error.hpp"

namespace liftblas {

// What a user can do about it.
constexpr const char* fix_for(GpuFault fault) {
  switch (fault) {
    case GpuFault::no_driver:
      return "if this machine has an NVIDIA card, install its driver; until then every call runs on the CPU";
    case GpuFault::no_card: return "check nvidia-smi and CUDA_VISIBLE_DEVICES; in a container, pass the GPU in";
    case GpuFault::driver_mismatch: return "reboot";
    case GpuFault::no_module: return "install libliftblas-cuda, or install a CUDA toolkit and build liftblas again";
    case GpuFault::no_library: return "install that version of cuBLAS, or set CUDA_HOME to the toolkit that has it";
    case GpuFault::card_too_old: return "build liftblas with an older CUDA toolkit";
    case GpuFault::library_unfit: return "build liftblas with a CUDA that suits the card; scripts/demo fetches one";
    case GpuFault::driver_too_old: return "update the NVIDIA driver, or build liftblas with an older CUDA toolkit";
    case GpuFault::driver_denied: return "install another version of the NVIDIA driver";
    case GpuFault::wrong_result: return "do not trust this card or driver; test them with liftblas stress";
    case GpuFault::card_full: return "free the card's memory; nvidia-smi shows who has it";
    case GpuFault::no_server:
      return "install liftblas again, with liftblas-server beside its libraries; and let the program start it, with 1 "
             "GB of memory to spare";
    case GpuFault::other: break;
  }
  return "check that nvidia-smi works, and that LIFTBLAS_DEVICE_MODULE is unset or right";
}

inline constexpr const char* fix_for_missing_solver =
    "install cuSOLVER, cuSPARSE and nvJitLink from the toolkit that cuBLAS is from, or remove the cause that is named";

}  // namespace liftblas
