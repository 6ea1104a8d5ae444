// Finding the device module. Failures are thrown as DeviceError.
#pragma once

#include <string>

#include "liftblas_device.h"

namespace liftblas {

const liftblas_device_table& load_module(const std::string& path);

// The newest CUDA module in `folder` that runs with this driver and its cards. Where there is no driver or no card,
// cuBLAS is never loaded.
const liftblas_device_table& load_cuda_module(const std::string& folder);

}  // namespace liftblas
