// Work that needs the loader, such as dlopen, on behalf of a call that must not hang: the loader's lock may be held by
// a constructor that is waiting for the very thread that calls. Needs no C++ runtime.
#pragma once

#include <sys/types.h>

#include <atomic>

#include "system/futex.hpp"

namespace liftblas {

class LoaderTask {
 public:
  // `work` must not throw, and may run twice at the same time.
  constexpr explicit LoaderTask(void (*work)()) : work_(work) {}

  // Runs the work, on a large stack and with signals blocked, or joins a run that is under way. False if it has not
  // ended in time, could not begin, or has just been tried several times. It then goes on, or may be asked for again.
  bool run();

 private:
  enum State : std::uint32_t { idle, waiting_for_loader, working };

  bool start_thread();
  bool wait();

  void (*work_)();
  Futex state_{idle};
  std::atomic<pid_t> process_{0};
  std::atomic<double> latest_start_{0};
  std::atomic<int> runs_{0};
};

// Whether the calling thread is running a constructor or destructor for the loader.
bool is_inside_loader();

// Returns once no other thread holds the loader's lock.
void wait_for_loader();

}  // namespace liftblas
