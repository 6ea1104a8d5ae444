#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "system/function_ref.hpp"

namespace liftblas::tool {

struct Captured {
  bool has_succeeded = false;
  std::string output;  // standard output and error
};

// It is killed after `seconds`.
Captured capture(const std::vector<std::string>& command, double seconds = 600);

// As fork, but the child ends with us. Throws Failure.
pid_t start_child();

// By a copy of this process, in silence. None if that throws, crashes or takes longer.
std::optional<double> computed_in_child(FunctionRef<std::optional<double>()> compute, unsigned most_seconds);

// A copy of this process that does some work over and over, while this lives.
class Repeater {
 public:
  explicit Repeater(FunctionRef<void()> work);
  ~Repeater();
  Repeater(const Repeater&) = delete;
  Repeater& operator=(const Repeater&) = delete;

 private:
  pid_t process_;
};

// Returns only if the program cannot be run, with a shell's exit status for that.
int replace_process(const std::vector<std::string>& command);

// As a shell would find it; empty if it would not.
std::string find_program(const std::string& name);

// With links resolved, or as given if it does not exist.
std::string real_path(const std::string& path);

}  // namespace liftblas::tool
