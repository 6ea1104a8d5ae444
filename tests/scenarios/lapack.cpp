#include "tests/scenarios/lapack.hpp"

#include <sys/time.h>
#include <unistd.h>

#include <csetjmp>
#include <csignal>
#include <numeric>
#include <thread>

#include "tests/support/places.hpp"

namespace liftblas::testing {
namespace {

sigjmp_buf after_solve;

void require_solve(std::uint64_t calls_on_gpu) {
  const std::uint64_t before = counters().gpu_calls;
  require(System(150).solve() && counters().gpu_calls == before + calls_on_gpu);
}

}  // namespace

// The argument is the CPU's LAPACK.
SCENARIO(lapack_workspaces) {
  require_solve(1);
  void* const cpu = dlopen(argument(), RTLD_NOW);
  const int m = 150, n = 140, columns = 3;
  std::vector<int> pivots(m);
  std::iota(pivots.begin(), pivots.end(), 1);
  std::vector<double> tau(m), work(100'000);
  // `before` are the arguments up to WORK.
  const auto compare = [&](const char* name, auto... before) {
    const int query = -1, length = static_cast<int>(work.size());
    double ours = 0, theirs = -1;
    int info = -1;
    const std::uint64_t calls = counters().gpu_calls;
    call_in(cpu, name, before..., &theirs, &query, &info, 1L, 1L);
    call_lapack(name, before..., &ours, &query, &info, 1L, 1L);
    require(ours == theirs && info == 0 && counters().gpu_calls == calls, name);
    work[0] = info = -1;
    call_lapack(name, before..., work.data(), &length, &info, 1L, 1L);
    require(work[0] == theirs && info == 0 && counters().gpu_calls == calls + 1, name);
  };
  System factors(m), other(m);
  compare("dgetri_", &m, System(m).matrix(), &m, pivots.data());
  compare("dgels_", "N", &m, &n, &columns, System(m).matrix(), &m, other.matrix(), &m);
  compare("dgeqrf_", &m, &n, factors.matrix(), &m, tau.data());
  require(tau[0] >= 1, "the closing query has cleared tau");
  compare("dormqr_", "L", "T", &m, &columns, &n, factors.matrix(), &m, tau.data(), other.matrix(), &m);
  compare("dorgqr_", &m, &n, &n, factors.matrix(), &m, tau.data());
}

SCENARIO(lapack_handler_jumps_out) {
  require_solve(1);
  static System abandoned(on_real_gpu() ? 16000 : 200);
  if (sigsetjmp(after_solve, 1) == 0) {
    std::signal(SIGALRM, [](int) { siglongjmp(after_solve, 1); });
    const itimerval timer{{}, {0, 20'000}};
    setitimer(ITIMER_REAL, &timer, nullptr);
    abandoned.solve();
    require(false, "the call was over before the signal");
  }
  require(counters().gpu_calls == 1, "the signal waited for the whole call");
  for (std::vector<double>* operand : abandoned.operands()) std::ranges::fill(*operand, 0.5);
  require_solve(1);
  for (std::vector<double>* operand : abandoned.operands())
    require(std::ranges::count(*operand, 0.5) == std::ssize(*operand), "an abandoned operand was written to");
}

SCENARIO(lapack_fork) {
  require_solve(1);
  require_in_child([] { require_solve(1); });
  require_solve(1);
}

SCENARIO(lapack_threads) {
  std::array<std::thread, 4> threads;
  for (int order = 130; std::thread & thread : threads) {
    thread = std::thread([own = order += 7] {
      for (int round = 0; round < 5; ++round) require(System(own).solve());
    });
  }
  for (std::thread& thread : threads) thread.join();
  require(counters().gpu_calls == 20);
}

SCENARIO(lapack_declined) {
  require_solve(1);
  System singular(150), unfit(150);
  std::fill_n(singular.matrix() + 150, 150, 0);
  unfit.matrix()[7] = NAN;
  require(!singular.solve() && !unfit.solve());
}

}  // namespace liftblas::testing
