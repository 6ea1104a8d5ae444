// One thread forks while another makes the first call, a product whose order is the argument. The child must inherit no
// lock that liftblas had that thread take.
#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <thread>

#include "tests/scenarios/scenario.hpp"

namespace liftblas::testing {
namespace {

constexpr int status_without_stall = 2;

// The listing that finds it at 0 stalls.
std::atomic<int> listings_before_stall{-1};
std::atomic<bool> is_fork_under_way, has_stalled, is_done;

auto real_listing() {
  static const auto real = reinterpret_cast<decltype(&dl_iterate_phdr)>(dlsym(RTLD_NEXT, "dl_iterate_phdr"));
  return real;
}

// Later, dlsym could wait for a constructor of another scenario's.
[[gnu::constructor]] void find_real_listing() { real_listing(); }

int stall(dl_phdr_info* /*first*/, std::size_t /*size*/, void* /*argument*/) {
  has_stalled = true;
  usleep(5000);
  return 1;
}

void wait_for_stall() {
  is_fork_under_way = true;
  while (!has_stalled && !is_done) usleep(100);
}

int status_of_child() {
  int status = 0;
  require(wait(&status) > 0 && WIFEXITED(status), "a child ended with " + std::to_string(status));
  return WEXITSTATUS(status);
}

// The fork begins before the other thread's work, and goes on once that holds the lock.
[[noreturn]] void fork_during_listing(int number) {
  pthread_atfork(wait_for_stall, nullptr, nullptr);
  std::thread caller([&] {
    while (!is_fork_under_way) usleep(100);
    listings_before_stall = number;
    require(dlopen("libresolv.so.2", RTLD_NOW) != nullptr);
    require(multiplies_rightly(std::atoi(argument())));
    is_done = true;
  });
  if (fork() == 0) {
    listings_before_stall = -1;
    _exit(multiplies_rightly(8) ? 0 : 1);
  }
  caller.join();
  require(status_of_child() == 0);
  _exit(has_stalled ? 0 : status_without_stall);
}

[[noreturn]] void fork_beside_first_call(int head_start_microseconds) {
  std::thread caller([&] {
    usleep(head_start_microseconds);
    require(multiplies_rightly(std::atoi(argument())));
    is_done = true;
  });
  int children = 0;
  do {
    if (fork() == 0) _exit(multiplies_rightly(8) ? 0 : 1);
    usleep(150);
  } while (++children < 20 && !is_done);
  caller.join();
  for (; children > 0; --children) require(status_of_child() == 0);
  _exit(0);
}

}  // namespace

SCENARIO(first_call_beside_forks) {
  for (int head_start = 0; head_start < 1000; head_start += 100) {
    if (fork() == 0) fork_beside_first_call(head_start);
    require(status_of_child() == 0);
  }
}

SCENARIO(fork_during_each_listing) {
  int number = 0;
  for (;; ++number) {
    if (fork() == 0) fork_during_listing(number);
    const int status = status_of_child();
    if (status == status_without_stall) break;
    require(status == 0, "in listing " + std::to_string(number));
  }
  require(number > 0);
  std::printf("listings=%d\n", number);
}

}  // namespace liftblas::testing

extern "C" [[gnu::visibility("default")]] int dl_iterate_phdr(int (*callback)(dl_phdr_info*, std::size_t, void*),
                                                              void* data) {
  using namespace liftblas::testing;
  const auto real = real_listing();
  if (listings_before_stall >= 0 && listings_before_stall-- == 0) real(stall, nullptr);
  return real(callback, data);
}
