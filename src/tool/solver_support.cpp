#include "tool/solver_support.hpp"

#include <memory>

#include "engine/device_error.hpp"

namespace liftblas::tool {

std::optional<std::string> why_unsupported(const liftblas_device_table& module, int ordinal, liftblas_step_kind kind) {
  if (module.size < offsetof(liftblas_device_table, run_step) + sizeof module.run_step)
    return "the device module is from a release of liftblas without LAPACK";
  liftblas_device* handle = nullptr;
  check(module, module.open(ordinal, &handle));
  const std::unique_ptr<liftblas_device, decltype(module.close)> device(handle, module.close);
  // Preparing reads no data.
  const liftblas_matrix square{nullptr, 32, 32, 32};
  const liftblas_step step{.kind = kind, .type = 'd', .a = square, .b = square};
  std::size_t workspace_bytes = 0;
  const liftblas_device_status status = module.prepare_step(device.get(), &step, &workspace_bytes);
  if (status == LIFTBLAS_DEVICE_UNSUPPORTED) return module.last_error();
  check(module, status);
  return {};
}

}  // namespace liftblas::tool
