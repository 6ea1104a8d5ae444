#include "device/address.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "device/protocol.hpp"
#include "device/spawn.hpp"
#include "system/files.hpp"
#include "system/process.hpp"
#include "system/text.hpp"

namespace liftblas {
namespace {

bool runs_same_program(const Process& one, const Process& other) {
  struct stat first {
  }, second{};
  return stat(one.file("exe").c_str(), &first) == 0 && stat(other.file("exe").c_str(), &second) == 0 &&
         first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

// Without a launcher: the earliest of an unbroken line of ancestors that run our program, as a pool's parent does.
std::string name_of_founder() {
  Process founder = Process::with_id(getpid()).value_or(Process{getpid()});
  for (auto parent = Process::with_id(founder.parent); parent && runs_same_program(*parent, founder);
       parent = Process::with_id(founder.parent))
    founder = *parent;
  return founder.name();
}

bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts, [&](std::string_view start) { return text.starts_with(start); });
}

// Clients that differ in one of these would see other cards, or other arithmetic.
bool shapes_server(std::string_view variable) {
  return starts_with_any(variable, {"CUDA_VISIBLE_DEVICES=", "CUDA_DEVICE_ORDER=", "CUDA_MPS_", "CUBLAS_", "CUSOLVER_",
                                    "NVIDIA_TF32_OVERRIDE=", "LIFTBLAS_SIM_"});
}

}  // namespace

ServerAddress::ServerAddress(const std::string& folder, const std::string& module, const LocalRank& place)
    : program(folder + "/liftblas-server"), module(module), user(geteuid()) {
  if (const std::optional<Process> launcher = Process::named(liftblas::environment(family_variable)))
    patron = launcher->name();
  std::string family = patron.empty() ? name_of_founder() : patron;
  if (place.variable != nullptr && is_in_mpi_job())
    family = Process::with_id(launcher_of(place)).value_or(Process{getpid()}).name();

  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    if (!starts_with_any(*entry, {"LD_PRELOAD=", "LD_AUDIT=", "LD_PROFILE="})) environment.emplace_back(*entry);
  }
  std::ranges::sort(environment);
  // A batch system or a container gives each job a cgroup, whose limits must count the job's own server.
  std::string key =
      program + '\0' + module + '\0' + build_name.data() + '\0' + read_file("/proc/self/cgroup").value_or("");
  for (const std::string& variable : environment) {
    if (shapes_server(variable)) key.append(1, '\0').append(variable);
  }
  socket = "liftblas/" + std::to_string(user) + "/" + family + "/" + std::to_string(std::hash<std::string>()(key));
}

std::optional<std::string> socket_started_ahead() {
  const std::string family = environment(family_variable);
  const std::size_t start = family.find("liftblas/");
  return start != std::string::npos && Process::named(family) ? std::optional(family.substr(start)) : std::nullopt;
}

void found_family(const std::string& folder, const std::string& module, std::optional<int> ordinal,
                  bool executes_next) {
  const std::optional<Process> self = Process::with_id(getpid());
  if (!self || Process::named(environment(family_variable))) return;
  setenv(family_variable, self->name().c_str(), 1);
  if (!ordinal) return;
  const ServerAddress address(folder, module, local_rank());
  // Another rank may have been first.
  if (const int error = spawn_server(address, ordinal, executes_next); error == 0 || error == EADDRINUSE)
    setenv(family_variable, (self->name() + ":" + address.socket).c_str(), 1);
}

}  // namespace liftblas
