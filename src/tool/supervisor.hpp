#pragma once

#include <sys/resource.h>

#include <string>
#include <vector>

namespace liftblas::tool {

struct Ending {
  int status = 0;  // as waitpid gives it
  rusage usage{};
};

// Runs a command as a child that gets each signal once, whether that is sent to us or to the whole job, and that does
// not outlive us. The command's words must be the last of our own command line.
Ending supervise(const std::vector<std::string>& command);

// Ends this process as that signal has ended the child, but without a core file.
void die_by(int signal);

}  // namespace liftblas::tool
