// Fails every device operation, host allocation and thread creation of a call in turn.
#include <gtest/gtest.h>

#include "tests/unit/allocations.hpp"
#include "tests/unit/rig.hpp"
#include "workload/call_text.hpp"

namespace {

// The call that makes this 0 fails, on whichever thread.
std::atomic<long> threads_left = -1;

bool allocation_fails() { return --liftblas::testing::allocations_left_to_all == 0; }

}  // namespace

// NOLINTBEGIN(clang-diagnostic-reserved-identifier): the linker's --wrap fixes these names
extern "C" {
void* __real__Znwm(std::size_t bytes);
void* __real__Znam(std::size_t bytes);
int __real_pthread_create(pthread_t* thread, const pthread_attr_t* attributes, void* (*body)(void*), void* argument);

void* __wrap__Znwm(std::size_t bytes) { return allocation_fails() ? throw std::bad_alloc() : __real__Znwm(bytes); }

void* __wrap__Znam(std::size_t bytes) { return allocation_fails() ? throw std::bad_alloc() : __real__Znam(bytes); }

int __wrap_pthread_create(pthread_t* thread, const pthread_attr_t* attributes, void* (*body)(void*), void* argument) {
  return --threads_left == 0 ? EAGAIN : __real_pthread_create(thread, attributes, body, argument);
}
}
// NOLINTEND(clang-diagnostic-reserved-identifier)

namespace liftblas::testing {
namespace {

struct Case {
  const char* call;
  Index memory_bytes;
};

std::ostream& operator<<(std::ostream& stream, const Case& shown) { return stream << shown.call; }

class Faults : public ::testing::TestWithParam<Case> {
 protected:
  Faults() {
    options_.settings.device_memory = GetParam().memory_bytes;
    options_.gpu.ring_bytes = 16 * 512;
    simulated().delay = 0;
  }

  void TearDown() override {
    EXPECT_EQ(simulated().open_devices, 0);
    EXPECT_EQ(simulated().allocated_bytes, 0);
    EXPECT_EQ(simulated().pinned_bytes, 0);
  }

  static Call shape() {
    Call call = parse_call(GetParam().call);
    call.alpha = {-0.75, 0};
    return call;
  }

  Reason run_and_check(Rig& gpu, long allocations = -1) {
    problem_.reset();
    allocations_left_to_all = allocations;
    const Reason reason = run(gpu, problem_.call(), 3);
    allocations_left_after_ = allocations_left_to_all.exchange(-1);
    EXPECT_EQ(problem_.mistake(), "");
    return reason;
  }

  // From the start of the GPU to the last download. Returns the number of operations.
  long sweep_device(liftblas_device_status failure) {
    sim::Controls& device = simulated();
    device.failure = failure;
    for (long operation = 1;; ++operation) {
      SCOPED_TRACE("operation " + std::to_string(operation));
      Rig gpu(options_);
      device.operations = 0;
      device.fail_at = operation;
      ::testing::internal::CaptureStderr();
      const Reason reason = run_and_check(gpu);
      const bool has_failed = device.operations >= operation;
      device.fail_at = 0;
      const bool had_started = gpu.has_started();
      const Reason next = run_and_check(gpu);
      const std::string warnings = ::testing::internal::GetCapturedStderr();
      if (!has_failed || HasFailure()) {
        EXPECT_EQ(reason, Reason::always);
        return operation;
      }
      const bool is_lost = failure == LIFTBLAS_DEVICE_LOST;
      EXPECT_EQ(std::ranges::count(warnings, '\n'), is_lost ? 1 : 0) << warnings;
      if (had_started) {
        EXPECT_EQ(next, is_lost ? Reason::no_gpu : Reason::always);
      }
    }
  }

  RigOptions options_ = with_slow_card(small_blocks());
  ServerKeeper keeper_;
  Problem problem_{shape(), 1};
  long allocations_left_after_ = 0;
};

TEST_P(Faults, AnyDeviceOperationMayFailOnce) { EXPECT_GT(sweep_device(LIFTBLAS_DEVICE_FAILED), 60); }

TEST_P(Faults, AnyDeviceOperationMayRunOutOfMemory) { EXPECT_GT(sweep_device(LIFTBLAS_DEVICE_OUT_OF_MEMORY), 60); }

TEST_P(Faults, AnyDeviceOperationMayKillTheContext) { EXPECT_GT(sweep_device(LIFTBLAS_DEVICE_LOST), 60); }

TEST_P(Faults, AnyHostAllocationMayFail) {
  options_.settings.verify = GetParam().memory_bytes == 0 ? Verify::quick : Verify::full;
  long allocation = 0;
  do {
    SCOPED_TRACE("allocation " + std::to_string(++allocation));
    Rig gpu(options_);
    run_and_check(gpu, allocation);
    const long left = allocations_left_after_;
    ASSERT_EQ(run_and_check(gpu), Reason::always);
    allocations_left_after_ = left;
  } while (allocations_left_after_ <= 0 && !HasFailure());
  EXPECT_GT(allocation, 50);
}

// The first two are the watcher and the worker, without which a call is the CPU's. The others only copy.
TEST_P(Faults, AnyThreadMayFailToStart) {
  for (long thread = 1; thread <= 4; ++thread) {
    Rig gpu(options_);
    threads_left = thread;
    EXPECT_EQ(run_and_check(gpu), thread <= 2 ? Reason::no_memory : Reason::always);
    EXPECT_LE(threads_left.exchange(-1), 0);
    EXPECT_EQ(run_and_check(gpu), Reason::always);
  }
}

constexpr Index tight = 5 << 10;

INSTANTIATE_TEST_SUITE_P(Simulated, Faults,
                         ::testing::Values(Case{"dgemm 22x19x13 NT beta=1.5", 0},
                                           Case{"dgemm 22x19x13 beta=1.5", tight}, Case{"dgemmtr 21x9 UTN beta=1.5", 0},
                                           Case{"dsymm 18x14 LU beta=1.5", 0}, Case{"chemm 13x17 RL beta=1.5", 0},
                                           Case{"dsyrk 21x10 LN beta=1.5", 0}, Case{"cherk 19x9 UC beta=1.5", tight},
                                           Case{"dsyr2k 18x8 UN beta=1.5", 0}, Case{"cher2k 17x7 LC beta=1.5", 0},
                                           Case{"dtrmm 21x14 LLNN", 0}, Case{"dtrmm 13x22 RUTU", tight},
                                           Case{"dtrsm 21x14 LUNN", 0}, Case{"dtrsm 13x22 RUNN", tight}),
                         [](const auto& info) {
                           return name_of(parse_call(info.param.call)).c_str() + std::to_string(info.index);
                         });

TEST(SimulatedFaults, ADeviceThatKeepsFailingIsGivenUp) {
  Rig gpu(small_blocks());
  gpu.start_now();
  simulated().fail_at = 1;
  simulated().fail_count = 1'000'000;
  ::testing::internal::CaptureStderr();
  for (const Reason expected : {Reason::device_error, Reason::device_error, Reason::device_error, Reason::no_gpu}) {
    const Problem problem(parse_call("dgemm 20 beta=2"), 1);
    EXPECT_EQ(run(gpu, problem.call()), expected);
    EXPECT_EQ(problem.mistake(), "");
  }
  EXPECT_EQ(::testing::internal::GetCapturedStderr(),
            "liftblas: warning: an injected fault; using the CPU from now on\n");
}

TEST(SimulatedFaults, AFullCardMeansSmallerBlocksThenTheCpuAndIsTriedAgain) {
  Rig gpu(small_blocks());
  gpu.start_now();
  for (const auto& [memory, expected] :
       {std::pair{20'000, Reason::always}, {100, Reason::no_memory}, {1 << 20, Reason::always}}) {
    gpu.release_memory(1);
    simulated().memory = memory;
    const Problem problem(parse_call("dgemm 60 beta=2"), 1);
    EXPECT_EQ(run(gpu, problem.call()), expected);
    EXPECT_EQ(problem.mistake(), "");
    EXPECT_LE(gpu.reserved_bytes(), memory * 3 / 4);
  }
}

}  // namespace
}  // namespace liftblas::testing
