// A caller's waits: for a device that hangs or is only slow, for other callers, and with signals arriving.
#include <gtest/gtest.h>
#include <sys/time.h>

#include <csignal>
#include <thread>

#include "tests/unit/rig.hpp"
#include "workload/call_text.hpp"

namespace liftblas::testing {
namespace {

// Calls `handler` every 20 ms while it lives.
class Timer {
 public:
  explicit Timer(void (*handler)(int)) {
    std::signal(SIGALRM, handler);
    const itimerval timer{{0, 20'000}, {0, 20'000}};
    setitimer(ITIMER_REAL, &timer, nullptr);
  }
  ~Timer() {
    const itimerval never{};
    setitimer(ITIMER_REAL, &never, nullptr);
    std::signal(SIGALRM, SIG_IGN);
  }
  Timer(const Timer&) = delete;
  Timer& operator=(const Timer&) = delete;
};

template <class Condition>
bool comes_true(const Condition& condition) {
  for (const double deadline = now() + 20; !condition(); nap(1e-3)) {
    if (now() > deadline) return false;
  }
  return true;
}

// For handlers, which may not look it up.
sim::Controls* device;

void end_hangs() { device->block_for = device->block_release = device->hung_devices = 0; }

class Waiting : public ::testing::Test {
 protected:
  Waiting() {
    device = &simulated();
    options_.gpu.hang_estimates = 0;
  }

  Reason run_and_check(Rig& gpu) {
    problem_.reset();
    const Reason reason = run(gpu, problem_.call());
    EXPECT_EQ(problem_.mistake(), "");
    return reason;
  }

  // Has `body` make a first call that hangs in `points` places from the start to the last download, and in a release.
  void hang_in_each_phase(int points, const std::function<void(Rig&)>& body) {
    // Without queues, each run has the same operations.
    device->delay = -1;
    GpuOptions patient = options_.gpu;
    patient.hang_seconds = 30;
    Rig healthy({options_.settings, patient, options_.tiling});
    ASSERT_EQ(run_and_check(healthy), Reason::always);
    const auto operations = static_cast<double>(device->operations);
    for (int point = 0; point <= points && !HasFailure(); ++point) {
      // The start and the self-test have few operations, so the places lie closer there.
      const double share = std::pow(point / (points - 1.0), 3);
      Rig gpu(options_);
      device->operations = 0;
      device->block_at = point == points ? 0 : 1 + point + std::lround(share * (0.9 * operations - points));
      (point == points ? device->block_release : device->block_for) = -1;
      SCOPED_TRACE("operation " + std::to_string(device->block_at));
      body(gpu);
      end_hangs();
    }
  }

  // The device is still hung at the end.
  void expect_given_up(Rig& gpu) {
    ::testing::internal::CaptureStderr();
    EXPECT_EQ(run_and_check(gpu), Reason::device_error);
    EXPECT_EQ(run_and_check(gpu), Reason::no_gpu);
    gpu.release_memory(forever);
    gpu.start_now();
    EXPECT_EQ(::testing::internal::GetCapturedStderr(),
              "liftblas: warning: the device has stopped answering; using the CPU from now on\n");
  }

  RigOptions options_ = small_blocks();
  Problem problem_{parse_call("dgemm 40 beta=2"), 1};
};

TEST_F(Waiting, TheCpuFinishesACallThatHangsInAnyPhase) {
  options_.gpu.hang_seconds = 0.03;
  hang_in_each_phase(16, [&](Rig& gpu) { expect_given_up(gpu); });
}

TEST_F(Waiting, SignalsDoNotPutOffTheDeadline) {
  options_.gpu.hang_seconds = 0.25;
  const Timer timer([](int) {});
  hang_in_each_phase(3, [&](Rig& gpu) { expect_given_up(gpu); });
}

// Only the handler can end the hang.
TEST_F(Waiting, SignalsGetInDuringAHangInAnyPhase) {
  options_.gpu.hang_seconds = 10;
  const Timer timer([](int) {
    if (device->blocked_threads > 0) end_hangs();
  });
  hang_in_each_phase(7, [&](Rig& gpu) { EXPECT_EQ(run_and_check(gpu), Reason::always); });
}

TEST_F(Waiting, OneCardOrSeveralMayStopWorkingOffTheirQueues) {
  options_.settings.devices.all = true;
  options_.gpu.hang_seconds = 0.03;
  device->devices = 3;
  for (const int hung : {0b001, 0b100, 0b111}) {
    device->hung_devices = hung;
    Rig gpu(options_);
    expect_given_up(gpu);
    end_hangs();
  }
}

TEST_F(Waiting, AllWhoWaitForAHungDeviceLeaveWithOneWarning) {
  options_.gpu.hang_seconds = 0.2;
  Rig gpu(options_);
  device->hung_devices = 1;
  ::testing::internal::CaptureStderr();
  {
    std::array<std::jthread, 4> callers;
    for (std::jthread& caller : callers) {
      caller = std::jthread([&] {
        const Problem own(problem_.call(), 2);
        EXPECT_FALSE(means_gpu(run(gpu, own.call())));
        EXPECT_EQ(own.mistake(), "");
      });
    }
  }
  EXPECT_EQ(std::ranges::count(::testing::internal::GetCapturedStderr(), '\n'), 1);
  end_hangs();
}

TEST_F(Waiting, AHangWhileAFailedCallIsClearedAwayCostsTheNextCallOneDeadline) {
  options_.gpu.hang_seconds = 1;
  Rig gpu(options_);
  ASSERT_EQ(run_and_check(gpu), Reason::always);
  device->hung_devices = 1;
  device->fail_at = device->operations + 4;
  EXPECT_EQ(run_and_check(gpu), Reason::device_error);
  expect_given_up(gpu);
  end_hangs();
}

TEST_F(Waiting, AStepThatWasExpectedToBeLongIsNoHang) {
  options_.gpu.profile = {.card = "Simulated device", .link_rate = 1e9, .single_flops = 1e4, .double_flops = 1e4};
  options_.gpu.hang_seconds = 0.03;
  options_.gpu.hang_estimates = 10;
  Rig gpu(options_);
  ASSERT_EQ(run_and_check(gpu), Reason::always);
  device->block_at = device->operations + 20;
  device->block_for = 300'000;
  EXPECT_EQ(run_and_check(gpu), Reason::always);
}

TEST_F(Waiting, ALongCallThatKeepsGettingOnIsNoHang) {
  options_.gpu.hang_seconds = 1;
  Rig gpu(options_);
  ASSERT_EQ(run_and_check(gpu), Reason::always);
  device->computations = 0;
  ASSERT_EQ(run_and_check(gpu), Reason::always);
  ASSERT_GE(device->computations, 8);
  device->compute_delay = 1'300'000 / device->computations;
  EXPECT_EQ(run_and_check(gpu), Reason::always);
}

// In a process of its own, which no shell takes for a stopped job.
TEST_F(Waiting, TimeSpentStoppedIsNeitherAHangNorIdleness) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto call_and_stop = [&] {
    options_.gpu.hang_seconds = 1;
    options_.gpu.idle_seconds = 0.1;
    Rig gpu(options_);
    run_and_check(gpu);
    device->block_at = device->operations + 20;
    const Timer timer([](int) {
      static int ticks;
      if (device->blocked_threads == 0) return;
      // The second is pending when the stop ends. Before the third, the caller has looked at its deadline.
      if (++ticks >= 3) end_hangs();
      if (ticks > 1) return;
      sigevent wake_up{.sigev_signo = SIGCONT, .sigev_notify = SIGEV_SIGNAL};
      timer_t id{};
      const itimerspec later{{0, 100'000'000}, to_timespec(1.3)};
      timer_create(CLOCK_MONOTONIC, &wake_up, &id);
      timer_settime(id, 0, &later, nullptr);
      raise(SIGSTOP);
    });
    _exit(run_and_check(gpu) == Reason::always ? 0 : 1);
  };
  EXPECT_EXIT(call_and_stop(), ::testing::ExitedWithCode(0), "");
}

TEST_F(Waiting, TheFullCheckRunsWithSignalsOpen) {
  options_.settings.verify = Verify::full;
  Rig gpu(options_);
  static int open_calls;
  open_calls = 0;
  CpuBlas blas = netlib();
  // It computes nothing, which is right for a product of zeros.
  blas.entries[index_of(Family::gemm, Type::d)] = reinterpret_cast<void*>(+[] {
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
    open_calls += sigismember(&blocked, SIGINT) == 0 ? 1 : 0;
  });
  std::array<double, 3> zeros{};
  const Call call{.m = 1, .n = 1, .k = 1, .beta = one, .a = zeros.data(), .b = &zeros[1], .c = &zeros[2]};
  Decision decision;
  EXPECT_TRUE(offload(gpu, Level3(call, blas), describe_host({}, blas, 1), {.mode = LIFTBLAS_GPU_ALWAYS}, decision));
  EXPECT_EQ(open_calls, 1);
}

TEST_F(Waiting, GivingMemoryBackKeepsNoCallerFromTheGpu) {
  options_.gpu.idle_seconds = 0.02;
  Rig gpu(options_);
  ASSERT_EQ(run_and_check(gpu), Reason::always);
  ASSERT_TRUE(comes_true([&] { return device->allocated_bytes == 0; }));
  device->block_release = -1;
  ASSERT_EQ(run_and_check(gpu), Reason::always);
  EXPECT_TRUE(comes_true([&] { return device->blocked_threads == 1; }));
  EXPECT_EQ(gpu.busy_seconds(), 0);
  const Timer timer([](int) { end_hangs(); });
  EXPECT_EQ(run_and_check(gpu), Reason::always);
}

TEST_F(Waiting, MemoryThatHasJustBeenUsedIsKept) {
  constexpr double idle_seconds = 0.1;
  options_.gpu.idle_seconds = idle_seconds;
  Rig gpu(options_);
  for (const double end = now() + 4 * idle_seconds; now() < end;) {
    const double started = now();
    ASSERT_EQ(run_and_check(gpu), Reason::always);
    nap(0.02);
    const bool is_kept = device->allocated_bytes > 0;
    EXPECT_TRUE(is_kept || now() - started >= idle_seconds);
  }
}

// For ThreadSanitizer above all.
TEST_F(Waiting, SeveralCallersShareTheStartTheTurnAndTheMemory) {
  options_.gpu.idle_seconds = 0;
  options_.settings.verify = Verify::quick;
  Rig gpu(options_);
  std::array<std::jthread, 4> callers;
  for (std::uint64_t seed = 0; std::jthread & caller : callers) {
    caller = std::jthread([&gpu, random = Random(++seed)]() mutable {
      for (const Routine routine : all_routines) {
        const Problem problem(random_call(random, routine, 30), random());
        EXPECT_EQ(run(gpu, problem.call(), 1 + static_cast<int>(random() % 3)), Reason::always) << gpu.state_text();
        EXPECT_EQ(problem.mistake(), "");
        if (random() % 4 == 0) gpu.release_memory(0.01);
      }
    });
  }
}

}  // namespace
}  // namespace liftblas::testing
