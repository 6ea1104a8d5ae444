#include "system/forks.hpp"

namespace liftblas {
namespace {

constinit ForkGate loading, listing;
constinit ForkHandlers other_handlers;
std::atomic<bool> was_forked_while_loading;

void shut_gates() {
  loading.before_fork();
  other_handlers.before();
  listing.before_fork();
}

void open_gates_in_parent() {
  listing.after_fork_in_parent();
  other_handlers.in_parent();
  loading.after_fork_in_parent();
}

void open_gates_in_child() {
  listing.after_fork_in_child();
  loading.after_fork_in_child();
  was_forked_while_loading = !loading.is_empty();
  other_handlers.in_child();
}

}  // namespace

constinit const ForkHandlers fork_handlers{shut_gates, open_gates_in_parent, open_gates_in_child};

ForkGate& loader_gate() { return loading; }

ForkGate& listing_gate() { return listing; }

void guard_against_forks(const ForkHandlers& others) {
  other_handlers = others;
  pthread_atfork(shut_gates, open_gates_in_parent, open_gates_in_child);
}

bool is_loader_broken() { return was_forked_while_loading; }

}  // namespace liftblas
