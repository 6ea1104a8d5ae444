#include "bench/lapack_sides.hpp"

#include "bench/harness.hpp"
#include "device/connection.hpp"
#include "fallback/supplied/thread_controls.hpp"
#include "router/hardware.hpp"
#include "settings/loader.hpp"
#include "system/files.hpp"

namespace liftblas::bench {
namespace {

std::string library_folder() { return folder_of(file_holding(reinterpret_cast<void*>(liftblas_start_gpu))); }

}  // namespace

LapackSides::LapackSides() : ours_(library_folder()) {
  if (liftblas_start_gpu() != LIFTBLAS_READY)
    throw std::runtime_error(std::string("no GPU: ") + liftblas_status_reason());
  const Settings settings = load_settings().settings;
  const std::optional<Profile> profile = load_profile(user_config_file(profile_file)).profile;
  const CpuBlas& blas = cpu_library().blas;
  host_ = describe_host(read_processor(), blas, thread_limit(blas));
  if (profile) profile->adjust(host_, blas);
  Heartbeat heartbeat;
  cards_ = choose_cards(Connection(ServerAddress(library_folder(), settings.device_module), heartbeat).cards(),
                        settings, profile ? &*profile : nullptr, {});
}

double LapackSides::cpu_seconds(LapackOperands& operands) {
  const std::string name = operands.shape().name() + "_";
  void* const function = cpu_library().find(name.c_str());
  if (function == nullptr) throw std::runtime_error(cpu_library().path + " has no " + name);
  liftblas_set_gpu_mode(LIFTBLAS_GPU_OFF);
  operands.restore();
  return time_lapack(function, operands.arguments());
}

LapackLibrary::Timed LapackSides::routed(LapackOperands& operands) const {
  liftblas_set_gpu_mode(LIFTBLAS_GPU_EAGER);
  operands.restore();
  return ours_.time(operands.arguments());
}

std::optional<double> LapackSides::forced_seconds(LapackOperands& operands) const {
  liftblas_set_gpu_mode(LIFTBLAS_GPU_ALWAYS);
  bool took_gpu = true;
  const double seconds = warm_median([&] {
    // On the CPU each further run could take minutes.
    if (!took_gpu) return 0.0;
    operands.restore();
    const LapackLibrary::Timed timed = ours_.time(operands.arguments());
    took_gpu = timed.took_gpu;
    return timed.seconds;
  });
  return took_gpu ? std::optional(seconds) : std::nullopt;
}

}  // namespace liftblas::bench
