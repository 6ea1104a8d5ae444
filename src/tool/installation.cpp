#include "tool/installation.hpp"

#include <filesystem>

#include "cuda/fixes.hpp"
#include "engine/device.hpp"
#include "fallback/binding/discovery.hpp"
#include "fallback/supplied/thread_controls.hpp"
#include "router/hardware.hpp"
#include "system/write_tracker.hpp"
#include "tool/commands.hpp"
#include "workload/linked_blas.hpp"

namespace liftblas::tool {

std::string library_folder() {
  namespace fs = std::filesystem;
  const fs::path bin = fs::canonical("/proc/self/exe").parent_path();
  for (const char* place : {LIFTBLAS_PRIVATE_FOLDER_FROM_BIN, "../lib"}) {
    if (fs::exists(bin / place / "libliftblas-core.so.2")) return fs::canonical(bin / place);
  }
  throw Failure(found_problem, "its libraries are missing from " +
                                   (bin / LIFTBLAS_PRIVATE_FOLDER_FROM_BIN).lexically_normal().string());
}

bool is_python_package() { return std::filesystem::exists(library_folder() + "/providers"); }

std::string fix_here(GpuFault fault) {
  const std::string again = "pip install liftblas again, with --force-reinstall --no-cache-dir";
  if (!is_python_package()) return fix_for(fault);
  switch (fault) {
    case GpuFault::no_module:
    case GpuFault::library_unfit: return again + ", from source and on the machine with the card";
    case GpuFault::no_library: return "pip install 'liftblas[cuda12]' or 'liftblas[cuda13]', for that version of CUDA";
    case GpuFault::card_too_old: return again + ", from source and with CUDA_WHEELS=12";
    case GpuFault::driver_too_old:
      return "update the NVIDIA driver, or " + again + ", from source and with CUDA_WHEELS=12";
    default: return fix_for(fault);
  }
}

std::string fix_here_for_missing_solver() {
  return is_python_package() ? fix_here(GpuFault::no_library) + ", or remove the cause that is named"
                             : fix_for_missing_solver;
}

std::string provider_folder() { return library_folder() + (is_python_package() ? "/providers" : ""); }

Library::Library() : handle_(dlopen((provider_folder() + "/libblas.so.3").c_str(), RTLD_NOW | RTLD_LOCAL)) {
  if (handle_ == nullptr) throw Failure(found_problem, dlerror());
  blas_ = level3_of(handle_);
}

template <class Function>
Function* Library::function(const char* name) const {
  return reinterpret_cast<Function*>(dlsym(handle_, name));
}

bool Library::start_gpu() const {
  set_mode(LIFTBLAS_GPU_EAGER);
  return function<decltype(liftblas_start_gpu)>("liftblas_start_gpu")() == LIFTBLAS_READY;
}

std::string Library::status_reason() const {
  return function<decltype(liftblas_status_reason)>("liftblas_status_reason")();
}

void Library::set_mode(liftblas_gpu_mode mode) const {
  function<decltype(liftblas_set_gpu_mode)>("liftblas_set_gpu_mode")(mode);
}

void Library::set_threads(int count) const { function<void(int)>("openblas_set_num_threads")(count); }

std::uint64_t Library::gpu_calls() const {
  liftblas_counters counters;
  function<decltype(liftblas_get_counters)>("liftblas_get_counters")(&counters, sizeof counters);
  return counters.gpu_calls;
}

std::optional<std::string> why_lapack_does_not_load() {
  if (dlopen((provider_folder() + "/liblapack.so.3").c_str(), RTLD_NOW | RTLD_LOCAL) != nullptr) return {};
  return dlerror();
}

const CpuLibrary& cpu_library() {
  static const Discovery discovery = discover_cpu_blas(load_settings().settings.cpu_blas, false);
  if (!discovery.library) throw Failure(found_problem, discovery.complaint);
  return *discovery.library;
}

Host describe_this_host(const Profile* profile) {
  const CpuBlas& blas = cpu_library().blas;
  Host host = describe_host(read_processor(local_rank()), blas, thread_limit(blas));
  if (profile != nullptr) profile->adjust(host, blas);
  return host;
}

Connection& server() {
  static Heartbeat heartbeat;
  static Connection connection(ServerAddress(library_folder(), load_settings().settings.device_module, local_rank()),
                               heartbeat);
  return connection;
}

void choose_devices(const std::string& devices) {
  std::vector<liftblas_card> cards;
  try {
    cards = server().cards();
  } catch (const DeviceError& error) {
    throw Failure(no_gpu, "there is no device " + devices + ", nor any other: " + error.what());
  }
  Settings settings;
  const bool is_list = std::ranges::find(all_settings(), "LIFTBLAS_DEVICES", &Setting::name)->parse(devices, settings);
  if (!is_list ||
      std::ranges::any_of(settings.devices.ordinals, [&](int ordinal) { return ordinal >= std::ssize(cards); })) {
    std::string known;
    for (std::size_t i = 0; i < cards.size(); ++i) known += std::to_string(i) + " (" + cards[i].name + "), ";
    throw Failure(bad_usage, "there is no device " + devices + "; the devices are " + known + "or all");
  }
  setenv("LIFTBLAS_DEVICES", devices.c_str(), 1);
}

const char* why_writes_are_untracked(const Settings& settings) {
  return settings.keep == KeepMode::hash ? "LIFTBLAS_KEEP is hash" : WriteTracker::objection({});
}

StoredProfile stored_profile() { return load_profile(user_config_file(profile_file)); }

}  // namespace liftblas::tool
