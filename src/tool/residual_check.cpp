#include "tool/residual_check.hpp"

#include "device/error.hpp"
#include "lapack/operation.hpp"

namespace liftblas::tool {

Verdict check_residual(Engine& engine, const lapack::Sample& sample, Index memory_bytes, const RunOptions& options) {
  const Card card{.memory_bytes = memory_bytes};
  const std::unique_ptr<Plan> plan =
      lapack::LapackCall(sample.arguments()).plan({.cards = {&card, 1}, .verify = Verify::quick});
  try {
    Access access;
    Run run(engine, access, options);
    plan->run(run);
  } catch (const Declined& declined) {
    // A sample is well conditioned, so only a fault makes it seem otherwise.
    return lies_in_data(declined.reason) ? Verdict::wrong : Verdict::not_run;
  } catch (const DeviceError& error) {
    if (error.status() != LIFTBLAS_DEVICE_OUT_OF_MEMORY) throw;
    return Verdict::not_run;
  }
  Line complaint;
  return plan->conclude(complaint) ? Verdict::right : Verdict::wrong;
}

}  // namespace liftblas::tool
