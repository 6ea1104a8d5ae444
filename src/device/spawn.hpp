#pragma once

#include "device/address.hpp"

namespace liftblas {

// Starts a server that the program does not notice: no child to wait for, no SIGCHLD, no fork handler, and nothing
// inherited but the environment. Returns 0 once its socket listens, or an errno. `executes_next` says that this thread
// is about to become another program.
int spawn_server(const ServerAddress& address, std::optional<int> ordinal_to_warm_up = {}, bool executes_next = false);

}  // namespace liftblas
