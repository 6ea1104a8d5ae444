#include <gtest/gtest.h>

#include "tests/unit/rig.hpp"
#include "verify/verifier.hpp"
#include "workload/call_text.hpp"

namespace liftblas::testing {
namespace {

class Verifying : public ::testing::TestWithParam<Verify> {
 protected:
  static GpuOptions verifying(GpuOptions options) {
    options.settings.verify = GetParam();
    return options;
  }
};

using SimulatedVerifying = Verifying;

template <class T>
T& element(const Call& call, Operand operand, Index row, Index col) {
  return *reinterpret_cast<T*>(matrix_of(call, operand).at(row, col));
}

// Data on which two right results differ widely, or are not numbers.
template <class T>
void make_awkward(const Call& call, int kind, Random& random) {
  using Limits = std::numeric_limits<RealOf<T>>;
  for (const Operand operand : {Operand::a, Operand::b, Operand::c}) {
    const auto [rows, cols] = extent_of(call, operand);
    std::normal_distribution<double> draw;
    for (Index col = 0; col < cols; ++col) {
      for (Index row = 0; row < rows; ++row) {
        const int range = Limits::max_exponent;
        const int exponent = kind == 1   ? static_cast<int>((row * 7 + col * 3) % 61) - 30
                             : kind == 2 ? range / 2 - 2
                             : kind == 3 ? -range / 2 - 8
                                         : 0;
        element<T>(call, operand, row, col) =
            from_scalar<T>({std::ldexp(draw(random), exponent), std::ldexp(draw(random), exponent)});
      }
    }
    const std::array<RealOf<T>, 3> specials{Limits::quiet_NaN(), Limits::infinity(), 0};
    const Index place = pick(random, 0, std::min(rows, cols) - 1);
    if (kind >= 4 && random() % 2 == 0) element<T>(call, operand, place, place) = specials[kind - 4];
  }
}

TEST_P(Verifying, RaisesNoFalseAlarm) {
  for (const GpuOptions& options : {small_blocks(), real_blocks()}) {
    Gpu gpu(verifying(options));
    Random random(7);
    const Index largest = on_real_gpu() && options.tiling.granule > 4 ? 400 : 50;
    for (int kind = 0; kind < 7; ++kind) {
      for (const Routine routine : all_routines) {
        Call call = random_call(random, routine, largest);
        std::array<std::vector<std::complex<double>>, 3> storage;
        for (auto& matrix : storage) matrix.resize((largest + 9) * largest);
        call.a = storage[0].data();
        call.b = storage[1].data();
        call.c = storage[2].data();
        call = completed(call);
        // A random triangle's condition number grows exponentially with its order.
        with_type(call.type, [&]<class T>(T) { make_awkward<T>(call, kind, random); });
        ASSERT_EQ(run(gpu, call), Reason::always) << describe(call) << ", data of kind " << kind;
      }
    }
  }
}

TEST_P(SimulatedVerifying, CatchesOneWrongElementAndRepairsIt) {
  Random random(8);
  for (const Routine routine : all_routines) {
    Gpu gpu(verifying(real_blocks()));
    Problem problem(random_call(random, routine, 60), random());
    ASSERT_EQ(run(gpu, problem.call()), Reason::always);
    problem.reset();
    simulated().corrupt_at = simulated().computations + 1;
    ::testing::internal::CaptureStderr();
    EXPECT_EQ(run(gpu, problem.call()), Reason::wrong_result) << describe(problem.call());
    const std::string warning = ::testing::internal::GetCapturedStderr();
    EXPECT_EQ(problem.mistake(), "");
    EXPECT_EQ(gpu.state(), LIFTBLAS_UNAVAILABLE);
    EXPECT_NE(warning.find(std::string(name_of(problem.call()).c_str()) + " m=" + std::to_string(problem.call().m)),
              std::string::npos);
    EXPECT_NE(warning.find("at row 1, column 1 (largest difference: absolute 1, relative "), std::string::npos)
        << warning;
  }
}

INSTANTIATE_TEST_SUITE_P(Modes, Verifying, ::testing::Values(Verify::quick, Verify::full));
INSTANTIATE_TEST_SUITE_P(Modes, SimulatedVerifying, ::testing::Values(Verify::quick, Verify::full));

// Otherwise it would be right but cost a product on the CPU.
TEST(QuickCheck, PassesOrdinaryResultsAndFailsAnyElementThatIsOff) {
  CopyPool pool;
  Random random(9);
  for (int round = 0; round < 10; ++round) {
    for (const Routine routine : all_routines) {
      const Problem problem(random_call(random, routine, 90), random());
      const Call& call = problem.call();
      const Verifier verifier(call, LIFTBLAS_MATH_STRICT, pool);
      run_on_cpu(netlib(), call);
      ASSERT_TRUE(verifier.passes_quick_check(pool)) << describe(call);
      const Index col = pick(random, 0, call.n - 1);
      const Range rows = mask_of(call, Operand::c).rows_in({{0, call.m}, {col, col + 1}});
      with_type(call.type, [&]<class T>(T) {
        element<T>(call, Operand::c, pick(random, rows.begin, rows.end - 1), col) += RealOf<T>{0.05F};
      });
      ASSERT_FALSE(verifier.passes_quick_check(pool)) << describe(call);
    }
  }
}

TEST(QuickCheck, PassesTheLongPositiveSumsOnASymmetricDiagonal) {
  CopyPool pool;
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    const Problem problem(parse_call("dsyrk 40x8000"), seed);
    const Verifier verifier(problem.call(), LIFTBLAS_MATH_STRICT, pool);
    run_on_cpu(netlib(), problem.call());
    EXPECT_TRUE(verifier.passes_quick_check(pool));
  }
}

TEST(FullCheck, FindsANanThatTheDataDoNotExplain) {
  CopyPool pool;
  for (const char* text : {"dgemm 9", "dtrsm 9"}) {
    const Problem problem(parse_call(text), 1);
    const Verifier verifier(problem.call(), LIFTBLAS_MATH_STRICT, pool);
    run_on_cpu(netlib(), problem.call());
    element<double>(problem.call(), Operand::c, 4, 7) = NAN;
    const Mismatch mismatch = verifier.check_and_repair(netlib()).value_or(Mismatch{});
    EXPECT_EQ(mismatch.row, 4);
    EXPECT_EQ(mismatch.col, 7);
    EXPECT_EQ(problem.mistake(), "");
  }
}

}  // namespace
}  // namespace liftblas::testing
