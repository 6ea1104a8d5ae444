// Which server is this process's. One serves a family: a program and its descendants, or a job's ranks on one host.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "system/local_rank.hpp"

namespace liftblas {

// The launchers name the family's first process in this, and the socket of a server that they have started ahead.
inline constexpr const char* family_variable = "LIFTBLAS_FAMILY";

struct ServerAddress {
  // From the environment as it is now. `module` is empty for the CUDA modules in `folder`.
  ServerAddress(const std::string& folder, const std::string& module, const LocalRank& place = {});

  std::string program;
  std::string module;
  // The launcher's process, by its name(), for whose life a server without clients waits. It may be empty.
  std::string patron;
  uid_t user;
  std::string socket;
  std::vector<std::string> environment;
};

// The socket of a server that a launcher has started for this family, though it may have ended since.
std::optional<std::string> socket_started_ahead();

// Makes this process a family's first, unless it belongs to one. With `ordinal`, it also starts the server, to warm up
// that card. A failure is left for the first call to find.
void found_family(const std::string& folder, const std::string& module, std::optional<int> ordinal, bool executes_next);

}  // namespace liftblas
