#include <gtest/gtest.h>
#include <sys/mman.h>

#include <bit>
#include <cfenv>
#include <functional>

#include "blas/verify/verifier.hpp"
#include "tests/unit/rig.hpp"
#include "workload/call_text.hpp"

namespace liftblas::testing {
namespace {

std::optional<Mismatch> check_in_full(Verifier& verifier, const CpuBlas& blas = netlib()) {
  verifier.prepare_full_check();
  return verifier.check_and_repair(blas);
}

class Verifying : public ::testing::TestWithParam<Verify> {
 protected:
  static RigOptions verifying(RigOptions options, liftblas_math math = LIFTBLAS_MATH_STRICT) {
    simulated().math_modes = 7;
    options.settings.math = math;
    // It would take most of the time of the many starts here.
    options.gpu.emulation_test = {[](int, Engine&, Access&, const RunOptions&) { return true; }};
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

enum class Data : std::uint8_t { signs, positive, constant, alternating, rise_and_fall, one_large };

// A product of few, long sums. Its elements are of the order of 1, and its columns differ.
template <class T>
class ThinProduct {
 public:
  ThinProduct(Index m, Index n, Index k, Data data) : a_(m * k), b_(k * n), c_(m * n) {
    Random random(k);
    const auto draw = [&] { return static_cast<double>(random() >> 11) * 0x1p-53; };
    const auto of_a = [&](Index term) {
      switch (data) {
        case Data::signs: return draw() < 0.5 ? -0.5 - draw() : 0.5 + draw();
        case Data::positive: return 0.5 + draw();
        case Data::constant: return 0.9;
        case Data::alternating: return term % 2 == 0 ? 0.7 : -0.71;
        case Data::rise_and_fall: return term < k / 2 ? 0.5 + draw() : -0.5 - draw();
        default: return term == k - 1 ? 1 : 3e-8 * draw();
      }
    };
    for (Index i = 0; i < m * k; ++i) a_[i] = static_cast<T>(of_a(i % k));
    for (Index i = 0; i < k * n; ++i) {
      const Index col = i / k;
      b_[i] = static_cast<T>((data == Data::signs ? of_a(0) : 1.1) * static_cast<double>(1 + col));
    }
    const auto terms = static_cast<double>(k);
    call = make_call({Family::gemm, type_of<T>}, std::array{m, n, k}, "TN");
    call.alpha = to_scalar(static_cast<T>(1 / (data == Data::signs ? std::sqrt(terms) : terms)));
    call.a = a_.data();
    call.b = b_.data();
    call.c = c_.data();
  }

  Call call;

 private:
  std::vector<T> a_;
  std::vector<T> b_;
  std::vector<T> c_;
};

TEST_P(Verifying, RaisesNoFalseAlarmOnLongSums) {
  for (const liftblas_math math : {LIFTBLAS_MATH_STRICT, LIFTBLAS_MATH_TF32}) {
    Rig gpu(verifying(real_blocks(), math));
    const Index order = on_real_gpu() ? 16 : 2;
    for (const Index k : {Index{5000}, on_real_gpu() ? Index{1} << 19 : 50'000}) {
      for (int data = 0; data <= static_cast<int>(Data::one_large); ++data) {
        const ThinProduct<float> product(order, order, k, static_cast<Data>(data));
        ASSERT_EQ(run(gpu, product.call), Reason::always) << "k " << k << ", data " << data << ", math " << math;
      }
    }
  }
}

// `call` passes as the device computes it, and is caught with each corruption.
void expect_each_corruption_caught(const std::function<RigOptions()>& options, const Call& call,
                                   const std::function<void()>& reset) {
  for (const sim::Corruption corruption : sim::corruptions) {
    Rig gpu(options());
    // The self-test must pass, and what is stale must not happen to be right.
    Call other = call;
    other.alpha.re = -other.alpha.re;
    if (corruption != sim::stale_block && call.family == Family::gemm) other.k = 1;
    reset();
    ASSERT_EQ(run(gpu, other), Reason::always) << describe(other);
    reset();
    simulated().corruption = corruption;
    simulated().corrupt_at = simulated().computations + 1;
    simulated().corrupt_count = 1'000'000;
    ::testing::internal::CaptureStderr();
    const Reason reason = run(gpu, call);
    ::testing::internal::GetCapturedStderr();
    EXPECT_EQ(reason, Reason::wrong_result) << describe(call) << ", corruption " << int{corruption};
  }
}

TEST_P(SimulatedVerifying, CatchesEachCorruptionAtAnyDepth) {
  const auto sweep = [&]<class T>(T, liftblas_math math) {
    for (const Index k : {1, 7, 256, 20'000, 1'100'000}) {
      for (const Data data : {Data::signs, Data::positive}) {
        // Double precision has room to spare, and these take the time.
        if (k > 20'000 && sizeof(T) == 8 && (data == Data::positive || math == LIFTBLAS_MATH_STRICT)) continue;
        SCOPED_TRACE("math " + std::to_string(math) + (data == Data::signs ? ", signs" : ", positive"));
        const ThinProduct<T> product(k > 20'000 ? 1 : 6, k > 20'000 ? 2 : 6, k, data);
        expect_each_corruption_caught([&] { return verifying(real_blocks(), math); }, product.call, [] {});
      }
    }
  };
  sweep(float{}, LIFTBLAS_MATH_STRICT);
  sweep(float{}, LIFTBLAS_MATH_TF32);
  sweep(double{}, LIFTBLAS_MATH_STRICT);
  sweep(double{}, LIFTBLAS_MATH_EMULATED);
}

TEST_P(SimulatedVerifying, CatchesEachCorruptionInEachFamily) {
  for (const char* text :
       {"cgemm 9x8x300 CT beta=2", "sgemmtr 9x300 UNN", "ssymm 5x300 RU", "chemm 40x5 LL", "ssyrk 9x300",
        "cherk 9x300 UC", "ssyr2k 9x300", "cher2k 9x300 beta=1", "strmm 12x5 LUTU", "ctrsm 5x12 RLCN"}) {
    Problem problem(parse_call(text), 3);
    for (const liftblas_math math : {LIFTBLAS_MATH_STRICT, LIFTBLAS_MATH_TF32}) {
      SCOPED_TRACE("math " + std::to_string(math));
      expect_each_corruption_caught([&] { return verifying(real_blocks(), math); }, problem.call(),
                                    [&] { problem.reset(); });
      EXPECT_EQ(problem.mistake(), "");
    }
  }
}

TEST_P(Verifying, RaisesNoFalseAlarm) {
  for (const auto& [options, math] : {std::pair{small_blocks(), LIFTBLAS_MATH_STRICT},
                                      {real_blocks(), LIFTBLAS_MATH_STRICT},
                                      {real_blocks(), LIFTBLAS_MATH_TF32},
                                      {real_blocks(), LIFTBLAS_MATH_EMULATED}}) {
    Rig gpu(verifying(options, math));
    Random random(7);
    const Index largest = on_real_gpu() && options.tiling.granule > 4 ? 200 : 50;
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
        ASSERT_EQ(run(gpu, call), Reason::always) << describe(call) << ", data of kind " << kind << ", math " << math;
      }
    }
  }
}

TEST_P(SimulatedVerifying, CatchesOneWrongElementAndRepairsIt) {
  Random random(8);
  for (const Routine routine : all_routines) {
    RigOptions options = verifying(real_blocks());
    // Or the next computation would be a hash.
    options.settings.keep = KeepMode::off;
    Rig gpu(options);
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
  Random random(9);
  for (int round = 0; round < 10; ++round) {
    for (const Routine routine : all_routines) {
      const Problem problem(random_call(random, routine, 90), random());
      const Call& call = problem.call();
      const Verifier verifier(call, LIFTBLAS_MATH_STRICT, in_turn);
      run_on_cpu(netlib(), call);
      ASSERT_TRUE(verifier.passes_quick_check(in_turn)) << describe(call);
      const Index col = pick(random, 0, call.n - 1);
      const Range rows = mask_of(call, Operand::c).rows_in({{0, call.m}, {col, col + 1}});
      with_type(call.type, [&]<class T>(T) {
        element<T>(call, Operand::c, pick(random, rows.begin, rows.end - 1), col) += RealOf<T>{0.05F};
      });
      ASSERT_FALSE(verifier.passes_quick_check(in_turn)) << describe(call);
    }
  }
}

TEST(QuickCheck, PassesTheLongPositiveSumsOnASymmetricDiagonal) {
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    const Problem problem(parse_call("dsyrk 40x8000"), seed);
    const Verifier verifier(problem.call(), LIFTBLAS_MATH_STRICT, in_turn);
    run_on_cpu(netlib(), problem.call());
    EXPECT_TRUE(verifier.passes_quick_check(in_turn));
  }
}

TEST(QuickCheck, TouchesTheCallersMemoryOnlyInPiecesAndFollowsThemAcrossSeams) {
  for (const char* text : {"dgemm 2x2x300000 NN beta=1", "sgemm 70000x2x2 TN beta=1", "dsyrk 3x400000",
                           "dsyrk 4200x1 UN", "ztrsm 300x2"}) {
    Call call = parse_call(text);
    const Problem problem(call, 1);
    const GuardedMemory memory(problem.result_bytes().size());
    std::ranges::copy(problem.result_bytes(), memory.data());
    call = problem.call();
    call.c = memory.data();
    call = completed(call);
    const auto allow = [&](int access) {
      for (const Operand operand : {Operand::a, Operand::b, Operand::c}) {
        const HostMatrix matrix = matrix_of(call, operand);
        std::byte* const page = matrix.data - reinterpret_cast<std::uintptr_t>(matrix.data) % 4096;
        ASSERT_EQ(mprotect(page, matrix.at(0, extent_of(call, operand).cols) - page, access), 0);
      }
    };
    const auto unlocking = [&](std::size_t pieces, FunctionRef<void(std::size_t)> piece) {
      allow(PROT_READ | PROT_WRITE);
      in_turn(pieces, piece);
      allow(PROT_NONE);
    };
    allow(PROT_NONE);
    const Verifier verifier(call, LIFTBLAS_MATH_STRICT, unlocking);
    unlocking(1, [&](std::size_t) { run_on_cpu(netlib(), call); });
    EXPECT_TRUE(verifier.passes_quick_check(unlocking)) << text;
  }
}

TEST(QuickCheck, IsNotBlindedByALargeDiagonal) {
  const Problem problem(parse_call("ssyrk 2x400000"), 1);
  const Verifier verifier(problem.call(), LIFTBLAS_MATH_TF32, in_turn);
  run_on_cpu(netlib(), problem.call());
  element<float>(problem.call(), Operand::c, 1, 0) += 200;  // its typical size
  EXPECT_FALSE(verifier.passes_quick_check(in_turn));
}

// A device that adds up a product of one element in its own way.
struct Adder {
  Index lanes = 1;
  Index panel = 1 << 30;
  bool is_backward = false;
  bool truncates = false;  // its factors to TF32, and every sum

  void multiply(const Call& call) const {
    const auto read = [&](const void* vector, Index i) -> double {
      const float value = static_cast<const float*>(vector)[is_backward ? call.k - 1 - i : i];
      return truncates ? std::bit_cast<float>(std::bit_cast<std::uint32_t>(value) & ~0x1FFFU) : value;
    };
    const auto add = [&](float& sum, double term) {
      const auto bits = std::bit_cast<std::uint64_t>(sum + term);
      sum = static_cast<float>(std::bit_cast<double>(truncates ? bits >> 29 << 29 : bits));
    };
    float& result = *static_cast<float*>(call.c) = 0;
    std::vector<float> sums(lanes);
    for (Index i = 0; i < call.k; ++i) {
      add(sums[i & (lanes - 1)], read(call.a, i) * read(call.b, i));
      if ((i + 1) % panel != 0 && i + 1 < call.k) continue;
      for (float& sum : sums) add(result, call.alpha.re * std::exchange(sum, 0));
    }
  }
};

TEST(FullCheck, AllowsOtherOrdersAndTruncationButNotZeros) {
  for (const Index k : {3, 100, 5000, 100'000, 1 << 22}) {
    for (int data = 0; data <= static_cast<int>(k > 100'000 ? Data::constant : Data::one_large); ++data) {
      const ThinProduct<float> product(1, 1, k, static_cast<Data>(data));
      for (Adder adder :
           {Adder{.is_backward = true}, {}, {.lanes = 2}, {.lanes = 128}, {.panel = 4}, {.lanes = 4, .panel = 4096}}) {
        if (k > 100'000 && !adder.is_backward) break;
        for (const liftblas_math math : {LIFTBLAS_MATH_STRICT, LIFTBLAS_MATH_TF32}) {
          SCOPED_TRACE(::testing::Message() << "k " << k << ", data " << data << ", lanes " << adder.lanes << ", panel "
                                            << adder.panel << ", math " << math);
          Verifier verifier(product.call, math, in_turn);
          adder.truncates = math == LIFTBLAS_MATH_TF32;
          adder.multiply(product.call);
          EXPECT_FALSE(check_in_full(verifier));
          if (!adder.is_backward ||
              (data != static_cast<int>(Data::positive) && data != static_cast<int>(Data::constant)))
            continue;
          element<float>(product.call, Operand::c, 0, 0) = 0;
          EXPECT_TRUE(check_in_full(verifier));
        }
      }
    }
  }
}

TEST(FullCheck, JudgesALongSolveWithoutTrmm) {
  CpuBlas blas = netlib();
  blas.entries[index_of(Family::trmm, Type::s)] = nullptr;
  for (const char* text : {"strsm 600x20 LLNN", "strsm 600x20 LLTU", "strsm 20x600 RUNU", "strsm 20x600 RUTN"}) {
    for (const liftblas_math math : {LIFTBLAS_MATH_STRICT, LIFTBLAS_MATH_TF32}) {
      const Problem problem(parse_call(text), 1);
      const Call& call = problem.call();
      Verifier verifier(call, math, in_turn);
      run_on_cpu(blas, call);
      for (Index i = 0; i < call.m * call.n; ++i) static_cast<float*>(call.c)[i] *= 1 + 0x1p-22F;
      EXPECT_FALSE(check_in_full(verifier, blas)) << text;
      element<float>(call, Operand::c, call.m / 2, call.n / 2) += math == LIFTBLAS_MATH_TF32 ? 0.2F : 0.01F;
      EXPECT_EQ(check_in_full(verifier, blas).value_or(Mismatch{}).row, call.m / 2) << text;
      EXPECT_EQ(problem.mistake(), "");
    }
  }
}

TEST(FullCheck, LeavesTheFloatingPointEnvironmentAlone) {
  const Problem problem(parse_call("dgemm 9"), 1);
  Verifier verifier(problem.call(), LIFTBLAS_MATH_STRICT, in_turn);
  run_on_cpu(netlib(), problem.call());
  element<double>(problem.call(), Operand::c, 4, 7) = NAN;
  verifier.prepare_full_check();
  std::feclearexcept(FE_ALL_EXCEPT);
  feenableexcept(FE_ALL_EXCEPT);
  const bool is_wrong = verifier.check_and_repair(netlib()).has_value();
  const int raised = std::fetestexcept(FE_ALL_EXCEPT);
  EXPECT_EQ(fedisableexcept(FE_ALL_EXCEPT), FE_ALL_EXCEPT);
  EXPECT_EQ(raised, 0);
  EXPECT_TRUE(is_wrong);
}

TEST(FullCheck, FindsANanThatTheDataDoNotExplain) {
  for (const char* text : {"dgemm 9", "dtrsm 9"}) {
    const Problem problem(parse_call(text), 1);
    Verifier verifier(problem.call(), LIFTBLAS_MATH_STRICT, in_turn);
    run_on_cpu(netlib(), problem.call());
    element<double>(problem.call(), Operand::c, 4, 7) = NAN;
    const Mismatch mismatch = check_in_full(verifier).value_or(Mismatch{});
    EXPECT_EQ(mismatch.row, 4);
    EXPECT_EQ(mismatch.col, 7);
    EXPECT_EQ(problem.mistake(), "");
  }
}

}  // namespace
}  // namespace liftblas::testing
