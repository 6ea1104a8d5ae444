// The liftblas that this tool belongs to, and the machine as that sees it.
#pragma once

#include <optional>
#include <string>

#include "device/connection.hpp"
#include "fallback/binding/library.hpp"
#include "gpu/cards.hpp"
#include "settings/loader.hpp"

namespace liftblas::tool {

// Where the core, the guest and the device modules are, found from the tool's own real path.
std::string library_folder();

// pip has installed it. Its providers then serve only the tool, and it cannot become the system's BLAS.
bool is_python_package();

// What the user of this installation can do about it.
std::string fix_here(GpuFault fault);
std::string fix_here_for_missing_solver();

// Where libblas.so.3 and liblapack.so.3 are.
std::string provider_folder();

// Our libblas.so.3, loaded into the tool. It reads the settings once, so choose_devices() comes first.
class Library {
 public:
  Library();

  [[nodiscard]] const CpuBlas& blas() const { return blas_; }
  [[nodiscard]] bool start_gpu() const;
  [[nodiscard]] std::string status_reason() const;
  void set_mode(liftblas_gpu_mode mode) const;
  void set_threads(int count) const;
  [[nodiscard]] std::uint64_t gpu_calls() const;

 private:
  template <class Function>
  Function* function(const char* name) const;

  void* handle_;
  CpuBlas blas_;
};

// What the loader says of our liblapack.so.3; nothing if it loads.
std::optional<std::string> why_lapack_does_not_load();

// The CPU BLAS that the library would use. Throws Failure if there is none.
const CpuLibrary& cpu_library();

// What the router would be told. `profile` may be null.
Host describe_this_host(const Profile* profile);

// Null if writes would be tracked.
const char* why_writes_are_untracked(const Settings& settings);

// These throw DeviceError.
Connection& server();

// Sets LIFTBLAS_DEVICES, or throws Failure with the devices that there are.
void choose_devices(const std::string& devices);

StoredProfile stored_profile();

}  // namespace liftblas::tool
