// Callers that wait for the card together, with one large factor in common.
#include <gtest/gtest.h>

#include <deque>
#include <thread>

#include "blas/decompose.hpp"
#include "tests/unit/rig.hpp"
#include "workload/call_text.hpp"

namespace liftblas::testing {
namespace {

// Plans are made as calls begin, and run in their turn. Here the test is the worker.
class Callers {
 public:
  explicit Callers(Index memory_bytes = 64 << 20) { card_.memory_bytes = memory_bytes; }

  void begin(const Call& call) {
    const Route route{describe_host({.threads = 2}, netlib(), 2), {&card_, 1}, LIFTBLAS_GPU_ALWAYS};
    waiting_.push_back(Level3(call, netlib(), options_.tiling).plan(route));
  }

  // Returns the bytes that went up to the simulated device.
  Index run_next(bool has_waiters = true) {
    const std::unique_ptr<Plan> plan = std::move(waiting_.front());
    waiting_.pop_front();
    engine_.clear_leftovers([] { return false; });
    simulated().uploaded_bytes = 0;
    Access access;
    Run run(engine_, access, {.threads = 2, .has_waiters = has_waiters});
    plan->run(run);
    return simulated().uploaded_bytes;
  }

  Engine& engine() { return engine_; }

 private:
  RigOptions options_ = small_blocks();
  Card card_ = presumed_card();
  Heartbeat heartbeat_;
  Connection server_{ServerAddress(options_.gpu.module_folder, options_.settings.device_module), heartbeat_,
                     options_.gpu.ring_bytes};
  CopyPool pool_;
  Engine engine_{server_, pool_, std::array{0}};
  std::deque<std::unique_ptr<Plan>> waiting_;
};

// One of `count` strips of the result's rows or columns.
Call strip_of(const Call& call, bool by_rows, Index index, Index count) {
  const Index extent = by_rows ? call.m : call.n;
  const Range own{extent * index / count, extent * (index + 1) / count};
  const Rect out = by_rows ? Rect{own, {0, call.n}} : Rect{{0, call.m}, own};
  return in_host_memory(call, *exact_calls(call, out).begin());
}

TEST(Engine, AProductThatCallersHaveSplitIsRight) {
  Random random(6);
  for (const Index memory_bytes : {64 << 20, 96 << 10, 24 << 10}) {
    Callers callers(memory_bytes);
    for (int round = 0; round < 40; ++round) {
      const Call shape = random_call(random, {Family::gemm, static_cast<Type>(round % type_count)}, 70);
      if (!has_work(shape) || std::min(shape.m, shape.n) < 4) continue;
      const Problem problem(shape, random());
      const bool by_rows = random() % 2 == 0;
      for (Index strip = 0; strip < 4; ++strip) callers.begin(strip_of(problem.call(), by_rows, strip, 4));
      for (Index strip = 0; strip < 4; ++strip) callers.run_next();
      ASSERT_EQ(problem.mistake(), "") << describe(shape);
    }
  }
}

class HeldFactor : public ::testing::Test {
 protected:
  static constexpr Index order = 64;
  static constexpr Index factor_bytes = 8 * order * order;
  static constexpr Index strip_bytes = factor_bytes / 4;

  [[nodiscard]] Call strip(Index index) const { return strip_of(problem_.call(), false, index, 4); }

  Problem problem_{parse_call("dgemm 64"), 1};
};

TEST_F(HeldFactor, GoesUpOnceForAllWhoWereWaiting) {
  Callers callers;
  for (const bool by_rows : {false, true}) {
    for (Index index = 0; index < 4; ++index) callers.begin(strip_of(problem_.call(), by_rows, index, 4));
    EXPECT_EQ(callers.run_next(), factor_bytes + strip_bytes);
    for (int later = 0; later < 3; ++later) EXPECT_EQ(callers.run_next(), strip_bytes);
    EXPECT_EQ(problem_.mistake(), "");
    problem_.reset();
  }
}

// Even if the calls overlap without a gap, as those of threads that update a model without locks do.
TEST_F(HeldFactor, IsReadAgainForACallThatBeganLater) {
  Callers callers;
  std::vector<double> factor(order * order, 1), thin(order, 1), result(order);
  Call call = parse_call("dgemm 64x1x64");
  std::tie(call.a, call.b, call.c) = std::tuple(factor.data(), thin.data(), result.data());
  callers.begin(call);
  callers.begin(call);
  callers.run_next();
  std::ranges::fill(factor, 2);
  callers.begin(call);
  EXPECT_EQ(callers.run_next(), 8 * order);
  callers.run_next();
  EXPECT_EQ(result, std::vector<double>(order, 2 * order));
}

TEST_F(HeldFactor, ServesNoOtherViewOfTheSameMemory) {
  Callers callers;
  Call base = strip(0);
  base.m = base.k = order / 2;
  for (const auto change : {+[](Call& call) { call.lda -= 1; }, +[](Call& call) { call.k -= 1; },
                            +[](Call& call) { call.m -= 1; }, +[](Call& call) { call.type = Type::s; },
                            +[](Call& call) { call.a = static_cast<const double*>(call.a) + 1; }}) {
    Call other = base;
    change(other);
    callers.begin(base);
    callers.begin(other);
    callers.run_next();
    EXPECT_EQ(callers.run_next(), element_size(other.type) * (other.m + other.n) * other.k);
  }
}

TEST_F(HeldFactor, OutlastsOtherCallsUntilItsMemoryIsNeeded) {
  for (const Index order_of_other : {8, 600}) {
    Callers callers;
    const Problem solve(parse_call("dtrsm " + std::to_string(order_of_other)), 2);
    for (const Call& call : {strip(0), solve.call(), strip(1)}) callers.begin(call);
    callers.run_next();
    callers.run_next();
    EXPECT_EQ(callers.run_next(), (order_of_other == 8 ? 0 : factor_bytes) + strip_bytes);
    EXPECT_EQ(solve.mistake(), "");
  }
}

TEST_F(HeldFactor, IsLostToAReleaseOrAFailure) {
  Callers callers;
  for (const Call& call : {strip(0), strip(1), strip(2), strip(3), strip(3)}) callers.begin(call);
  callers.run_next();
  EXPECT_EQ(callers.run_next(), strip_bytes);
  callers.engine().release_memory();
  EXPECT_EQ(callers.run_next(), factor_bytes + strip_bytes);
  simulated().fail_at = simulated().operations + 5;
  EXPECT_THROW(callers.run_next(), DeviceError);
  EXPECT_EQ(callers.run_next(), factor_bytes + strip_bytes);
  EXPECT_EQ(problem_.mistake(), "");
}

TEST_F(HeldFactor, TakesNoMemoryWithoutWaitersOrWithoutRoom) {
  for (const bool has_waiters : {false, true}) {
    Callers callers(has_waiters ? factor_bytes : 64 << 20);
    callers.begin(strip(0));
    callers.run_next(has_waiters);
    EXPECT_FALSE(callers.engine().device(0).store().evict_oldest());
  }
}

TEST(MemoryPool, BuffersNeverOverlapNorPassTheBudget) {
  Callers callers;
  Device& device = callers.engine().device(0);
  constexpr Index cap = 1 << 20;
  Random random(1);
  std::vector<std::pair<DeviceBuffer, Index>> buffers;
  int refusals = 0;
  for (int round = 0; round < 3000; ++round) {
    if (!buffers.empty() && random() % 2 == 0)
      buffers.erase(buffers.begin() + pick(random, 0, std::ssize(buffers) - 1));
    if (round % 100 == 0) buffers.clear();
    if (round % 10 == 0) device.memory().note_end_of_run();
    Index budget = cap;
    const Index bytes = device_alignment * pick(random, 2, 400);
    DeviceBuffer buffer = device.allocate(bytes, budget);
    ASSERT_LE(simulated().allocated_bytes, cap);
    if (!buffer) {
      ASSERT_LT(budget, bytes);
      ++refusals;
      continue;
    }
    for (const auto& [other, size] : buffers)
      ASSERT_TRUE(buffer.address() + bytes <= other.address() || other.address() + size <= buffer.address());
    buffers.emplace_back(buffer.split(device_alignment), bytes - device_alignment);
    buffers.emplace_back(std::move(buffer), device_alignment);
  }
  EXPECT_GT(refusals, 100);
  EXPECT_LT(refusals, 2000);
  buffers.clear();
  device.release_memory();
  EXPECT_EQ(simulated().allocated_bytes, 0);
}

TEST_F(HeldFactor, IsSharedByThreadsThatQueueForTheGpu) {
  Rig gpu(small_blocks());
  gpu.start_now();
  simulated().uploaded_bytes = 0;
  simulated().block_at = simulated().operations + 1;
  {
    std::vector<std::jthread> threads;
    for (Index index = 0; index < 4; ++index) {
      threads.emplace_back([&, index] { EXPECT_EQ(run(gpu, strip(index)), Reason::always); });
      while (simulated().blocked_threads == 0) nap(1e-3);
    }
    // That counts the one who asks.
    while (gpu.count_caller_in() < 5) nap(1e-3);
    simulated().block_for = 0;
  }
  EXPECT_LT(simulated().uploaded_bytes, 4 * (factor_bytes + strip_bytes));
  EXPECT_EQ(problem_.mistake(), "");
}

}  // namespace
}  // namespace liftblas::testing
