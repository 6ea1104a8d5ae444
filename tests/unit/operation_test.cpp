// An operation that is neither level 3 nor LAPACK, and of which the product knows nothing.
#include <gtest/gtest.h>

#include <numeric>

#include "blas/kernel.hpp"
#include "core/runtime.hpp"
#include "gpu/script.hpp"
#include "tests/unit/rig.hpp"
#include "workload/call_text.hpp"

namespace liftblas::testing {
namespace {

// The square matrix `a` is replaced by its transpose, and `gram` gets a^T a.
struct Flip {
  explicit Flip(Index order) : order(order), a(order * order), gram(a.size(), -1) { std::iota(a.begin(), a.end(), 1); }

  HostBlock block(std::vector<double>& matrix) const {
    return {{reinterpret_cast<std::byte*>(matrix.data()), order, sizeof(double)}, {order, order}};
  }

  void run_by_hand() {
    const std::vector<double> old = a;
    trace = 0;
    for (Index i = 0; i < order * order; ++i) {
      const auto row = old.begin() + i % order * order, col = old.begin() + i / order * order;
      a[i] = row[i / order];
      gram[i] = std::inner_product(row, row + order, col, 0.0);
      if (row == col) trace += gram[i];
    }
  }

  bool operator==(const Flip&) const = default;

  Index order;
  std::vector<double> a;
  std::vector<double> gram;
  double trace = -1;  // of `gram`
  const std::function<void()>* in_host_step = nullptr;
};

class FlipPlan final : public Plan {
 public:
  FlipPlan(Flip& flip, Index budget) : flip_(flip), budget_(budget) {}

  [[nodiscard]] std::string_view name() const override { return "dflip"; }

  void run(Run& run) override {
    const Index n = flip_.order;
    Script script(run, rollback_, Type::d, budget_, {});
    script.keep(flip_.block(flip_.a));
    const DeviceMatrix a = script.upload(flip_.block(flip_.a));
    const DeviceMatrix flipped = script.scratch(n, n), gram = script.scratch(n, n);
    // Its numbers are small integers, which single precision holds.
    const DeviceMatrix single = script.scratch(n, n, Type::s), flipped_single = script.scratch(n, n, Type::s);
    script.step(steps::Convert{a, single}, Type::s);
    script.step(steps::Copy{Op::transpose, single, flipped_single}, Type::s);
    script.step(steps::Convert{flipped_single, flipped});
    script.compute(kernel_steps({.m = n, .n = n, .k = n}, flipped, a, gram, run.options()).at(0));
    std::vector<double> diagonal(n);
    script.fetch(gram.diagonal(), diagonal.data());
    double trace = 0;
    script.on_host([&] {
      trace = std::reduce(diagonal.begin(), diagonal.end());
      if (flip_.in_host_step != nullptr) (*flip_.in_host_step)();
    });
    script.commit(flip_.block(flip_.a), flipped);
    script.commit(flip_.block(flip_.gram), gram);
    script.deliver(&flip_.trace, &trace, sizeof trace);
    script.finish_commits();
    rollback_.end(run);
  }

  bool recover() override {
    rollback_.has_ended() ? rollback_.write_deferred() : rollback_.restore_inputs();
    return rollback_.has_ended();
  }

  bool conclude(Line& /*complaint*/) override { return recover(); }

 private:
  Flip& flip_;
  Index budget_;
  Rollback rollback_;
};

bool passes_self_test(int /*variant*/, Engine& engine, Access& access, const RunOptions& options) {
  Flip sample(3), expected(3);
  expected.run_by_hand();
  FlipPlan plan(sample, 1 << 20);
  Run run(engine, access, options);
  plan.run(run);
  return plan.recover() && sample == expected;
}

class FlipCall final : public Operation {
 public:
  explicit FlipCall(Flip& flip) : flip_(flip) {}

  [[nodiscard]] bool has_work() const override { return flip_.order > 0; }
  [[nodiscard]] bool is_tiny() const override { return flip_.order < 4; }
  // The GPU pays from order 15 on.
  [[nodiscard]] double cpu_seconds(const Host& /*host*/) const override { return 0.1 * flops(); }
  [[nodiscard]] std::optional<double> gpu_seconds(const Machine& /*machine*/, int /*cards*/) const override {
    return 1;
  }

  [[nodiscard]] std::string_view name() const override { return "dflip"; }
  void describe(Line& line) const override { line << " n=" << flip_.order; }
  [[nodiscard]] double flops() const override { return static_cast<double>(flip_.order); }
  [[nodiscard]] SelfTest self_test() const override { return {passes_self_test}; }
  [[nodiscard]] std::unique_ptr<Plan> plan(const Route& route) const override {
    return std::make_unique<FlipPlan>(flip_, route.cards[0].memory_bytes);
  }

 private:
  Flip& flip_;
};

Flip flipped_by_hand(Index order) {
  Flip flip(order);
  flip.run_by_hand();
  return flip;
}

Reason flip_and_check(Rig& gpu) {
  Flip flip(24);
  Decision decision;
  if (!offload(gpu, FlipCall(flip), describe_host({.threads = 2}, {}, 2), {.mode = LIFTBLAS_GPU_EAGER}, decision))
    flip.run_by_hand();
  EXPECT_TRUE(flip == flipped_by_hand(24));
  return decision.reason;
}

// The last downloads fail after earlier ones have overwritten the input.
TEST(AnotherOperation, SurvivesTheFailureOfAnyDeviceOperation) {
  Rig gpu(small_blocks());
  sim::Controls& device = simulated();
  device.delay = -1;
  ASSERT_EQ(flip_and_check(gpu), Reason::faster);
  long operation = 0;
  for (Reason reason = Reason::device_error; reason == Reason::device_error && !HasFailure();) {
    SCOPED_TRACE("operation " + std::to_string(++operation));
    device.fail_at = device.operations + operation;
    reason = flip_and_check(gpu);
    EXPECT_EQ(reason, device.operations >= device.fail_at ? Reason::device_error : Reason::faster);
    device.fail_at = 0;
    EXPECT_EQ(flip_and_check(gpu), Reason::faster);
  }
  EXPECT_GT(operation, 30);
}

TEST(AnotherOperation, HasItsHostStepOnTheCallersThreadWhoseCallsStayOnTheCpu) {
  Rig gpu(small_blocks());
  const Problem product(parse_call("dgemm 9"), 1);
  std::vector<std::pair<pthread_t, Reason>> seen;
  const std::function<void()> multiply = [&] { seen.emplace_back(pthread_self(), run(gpu, product.call())); };
  Flip flip(24);
  flip.in_host_step = &multiply;
  Decision decision;
  EXPECT_TRUE(
      offload(gpu, FlipCall(flip), describe_host({.threads = 2}, {}, 2), {.mode = LIFTBLAS_GPU_EAGER}, decision));
  EXPECT_EQ(product.mistake(), "");
  multiply();
  EXPECT_EQ(seen, (decltype(seen){{pthread_self(), Reason::busy}, {pthread_self(), Reason::always}}));
}

TEST(AnotherOperation, IsGivenUpWhileItsStepHangs) {
  RigOptions options = small_blocks();
  options.gpu.hang_seconds = 0.2;
  options.gpu.hang_estimates = 0;
  Rig gpu(options);
  simulated().compute_delay = -1;
  ::testing::internal::CaptureStderr();
  EXPECT_EQ(flip_and_check(gpu), Reason::device_error);
  EXPECT_NE(::testing::internal::GetCapturedStderr().find("stopped answering"), std::string::npos);
  simulated().compute_delay = 0;
}

TEST(AnotherOperation, HasItsOwnSelfTest) {
  Rig gpu(small_blocks());
  simulated().corrupt_at = 1;
  ::testing::internal::CaptureStderr();
  EXPECT_EQ(flip_and_check(gpu), Reason::no_gpu);
  EXPECT_NE(::testing::internal::GetCapturedStderr().find("the self-test got a wrong result"), std::string::npos);
}

// In a process of its own, since a process has one runtime for good.
TEST(AnotherOperation, IsRoutedCountedAndLogged) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto serve_calls = [] {
    setenv("LIFTBLAS_DEVICE_MODULE", simulated_module().c_str(), 1);
    setenv("LIFTBLAS_GPU", "eager", 1);
    setenv("LIFTBLAS_LOG", "calls", 1);
    Runtime& runtime = *Runtime::if_possible();
    bool is_right = true;
    for (const Index order : {2, 8, 24, 25}) {
      if (order == 25) simulated().fail_at = simulated().operations + 5;
      Flip flip(order);
      runtime.serve(FlipCall(flip), {}, nullptr, nullptr, [&](const Decision& /*decision*/) { flip.run_by_hand(); });
      is_right &= flip == flipped_by_hand(order);
    }
    const liftblas_counters counters = runtime.counters();
    _exit(is_right && counters.gpu_calls == 1 && counters.gpu_flops == 24 && counters.cpu_calls == 3 ? 0 : 1);
  };
  EXPECT_EXIT(serve_calls(), ::testing::ExitedWithCode(0),
              "liftblas: dflip n=2 route=cpu reason=small .*"
              "liftblas: dflip n=8 route=cpu reason=cpu-faster .*"
              "liftblas: dflip n=24 route=gpu reason=faster .*"
              "liftblas: dflip n=25 route=cpu reason=device-error ");
}

}  // namespace
}  // namespace liftblas::testing
