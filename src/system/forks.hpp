// What a fork waits for, so that the child inherits none of the loader's locks. Needs no C++ runtime.
#pragma once

#include "system/fork_gate.hpp"

namespace liftblas {

struct ForkHandlers {
  void (*before)() = [] {};
  void (*in_parent)() = [] {};
  void (*in_child)() = [] {};
};

// For whoever may load a library.
ForkGate& loader_gate();
// For whoever lists the loaded objects. It shuts last, because those inside the other gates need it.
ForkGate& listing_gate();

// Once, before either gate is used. `others` run while the loader's gate is shut.
void guard_against_forks(const ForkHandlers& others);
// What that registers. It may run twice for one fork.
extern const ForkHandlers fork_handlers;

// Whether this process was forked in the middle of a LoaderTask, so that its loader may hold half a library.
bool is_loader_broken();

}  // namespace liftblas
