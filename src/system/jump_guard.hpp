#pragma once

#include <pthread.h>

// glibc exports these, and its longjmp runs them, but its headers no longer declare them.
// NOLINTBEGIN(clang-diagnostic-reserved-identifier)
extern "C" void _pthread_cleanup_push(_pthread_cleanup_buffer* buffer, void (*routine)(void*), void* argument) noexcept;
extern "C" void _pthread_cleanup_pop(_pthread_cleanup_buffer* buffer, int execute) noexcept;
// NOLINTEND(clang-diagnostic-reserved-identifier)

namespace liftblas {

// Runs `cleanup` when its scope is left, also by a signal handler that jumps out or ends the thread. So that must be
// safe in a handler, at any point of the scope.
template <class Cleanup>
class JumpGuard {
 public:
  explicit JumpGuard(Cleanup cleanup) : cleanup_(cleanup) {
    _pthread_cleanup_push(
        &buffer_, [](void* own) { static_cast<JumpGuard*>(own)->cleanup_(); }, this);
  }
  ~JumpGuard() {
    cleanup_();
    _pthread_cleanup_pop(&buffer_, 0);
  }
  JumpGuard(const JumpGuard&) = delete;
  JumpGuard& operator=(const JumpGuard&) = delete;

 private:
  Cleanup cleanup_;
  _pthread_cleanup_buffer buffer_{};
};

}  // namespace liftblas
