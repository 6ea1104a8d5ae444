// Finding the device module. Failures are thrown as DeviceError.
#pragma once

#include <string>

#include "device/table.hpp"

namespace liftblas {

inline constexpr const char* no_module_text = "liftblas's CUDA module is not installed";

// Its major version of CUDA; 0 if there is none.
int newest_cuda_module(const std::string& folder);

// The module at `chosen_path`, or if that is empty, the newest CUDA module in `folder` that runs with this driver and
// its cards. cuBLAS is loaded only once the driver has shown a card, or with `expects_card`, while it starts.
const liftblas_device_table& load_device_module(const std::string& chosen_path, const std::string& folder,
                                                bool expects_card = false);

}  // namespace liftblas
