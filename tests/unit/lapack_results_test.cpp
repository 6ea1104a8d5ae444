// Each LAPACK routine against Netlib's, on any device.
#include <gtest/gtest.h>

#include <cmath>

#include "tests/unit/lapack_problem.hpp"

namespace liftblas::testing {
namespace {

constexpr std::array types{Type::s, Type::d, Type::c, Type::z};

RigOptions verifying(RigOptions options = small_blocks()) {
  simulated().delay = 0;
  options.settings.verify = Verify::quick;
  return options;
}

class LapackResults : public ::testing::TestWithParam<LapackRoutine> {
 protected:
  // With each value of the first option.
  void expect_route(Reason expected, Type type, const LapackProblem::Change& change) {
    const std::vector<std::string> options = GetParam().all_options(type);
    const std::size_t stride = GetParam().options.empty() ? 1 : options.size() / GetParam().options[0].size();
    for (std::size_t index = 0; index < options.size(); index += stride) {
      LapackProblem problem(GetParam(), {type, options[index], {27, 21, 18}}, 1, change);
      EXPECT_EQ(problem.run(gpu_), expected) << problem.text();
      EXPECT_EQ(expected == Reason::always ? "" : problem.mistake(), "");
    }
  }

  Rig gpu_{verifying()};
};

TEST_P(LapackResults, AreNetlibsWithEveryOptionAndType) {
  std::uint64_t seed = 0;
  for (const Type type : types) {
    for (const std::string& options : GetParam().all_options(type)) {
      Random random(++seed);
      const auto any = [&] { return pick(random, 1, 45); };
      for (const std::array<Index, 3> sizes :
           {std::array<Index, 3>{1, 1, 1}, {2, 3, 1}, {19, 19, 19}, {41, 37, 35}, {23, 38, 5}, {any(), any(), any()}}) {
        LapackProblem problem(GetParam(), {type, options, sizes, random() % 2 == 0}, ++seed);
        ASSERT_EQ(problem.run(gpu_), Reason::always) << problem.text();
        ASSERT_EQ(problem.mistake(), "");
      }
    }
  }
}

// Long columns are padded on the card.
TEST_P(LapackResults, AreTheSameBitsTwiceOnALargerMatrix) {
  Rig gpu(real_blocks());
  LapackProblem problem(GetParam(), {Type::d, GetParam().all_options(Type::d).back(), {261, 90, 36}}, 2);
  ASSERT_EQ(problem.run(gpu), Reason::always);
  EXPECT_EQ(problem.mistake(), "");
  const std::vector<std::byte> first = problem.result_bytes();
  ASSERT_EQ(problem.run(gpu), Reason::always);
  EXPECT_TRUE(problem.result_bytes() == first);
}

TEST_P(LapackResults, AreTheCpusForInputThatIsNotFinite) {
  const LapackProblem plain(GetParam(), {Type::d, GetParam().all_options(Type::d)[0], {27, 21, 18}}, 1);
  for (std::size_t target = 0; target < plain.arrays().size(); ++target) {
    if (!plain.arrays()[target].read || plain.arrays()[target].element == Element::integer) continue;
    for (const Type type : types) {
      const double bad = type == Type::s || type == Type::z ? NAN : -INFINITY;
      expect_route(Reason::unfit_input, type, [&](std::size_t array, Index row, Index col, Number value) {
        // One in each triangle, or one in a vector.
        const bool is_hit = array == target && ((row == 16 && col == 0) || (row == 0 && col == 16));
        return !is_hit ? value : is_complex(type) ? Number(value.real(), bad) : bad;
      });
    }
  }
}

TEST_P(LapackResults, AreTheCpusNearOverflowAndUnderflow) {
  for (const Type type : types) {
    for (const int sign : {1, -1}) {
      const double scale = std::ldexp(1, sign * (is_single(type) ? 70 : 540));
      // Small reflectors do no harm.
      const bool is_harmless = sign < 0 && GetParam().stem.starts_with("or");
      if (is_harmless) continue;
      expect_route(Reason::unfit_input, type,
                   [&](std::size_t array, Index, Index, Number value) { return array == 0 ? value * scale : value; });
    }
  }
}

TEST_P(LapackResults, AreTheCpusForASingularMatrixIfThatMatters) {
  for (const Type type : types) {
    expect_route(GetParam().needs_regular ? Reason::singular : Reason::always, type,
                 [](std::size_t array, Index row, Index col, Number value) {
                   const bool is_of_reflector = GetParam().stem.starts_with("or");
                   return (col == 17 || (row == 17 && !is_of_reflector)) && array == 0 ? 0 : value;
                 });
  }
}

// Rows and columns are graded alike, which keeps a matrix definite.
TEST_P(LapackResults, RaiseNoFalseAlarmWhenIllConditioned) {
  for (const Type type : types) {
    const double step = GetParam().stem == "gels" ? 0.2 : 0.5;
    expect_route(Reason::always, type, [&](std::size_t array, Index row, Index col, Number value) {
      return array == 0 ? value * std::exp2(-step * (is_single(type) ? 1 : 2.5) * static_cast<double>(row + col))
                        : value;
    });
  }
}

INSTANTIATE_TEST_SUITE_P(Each, LapackResults, ::testing::ValuesIn(lapack_routines()),
                         ::testing::PrintToStringParamName());

class LapackCases : public ::testing::Test {
 protected:
  Reason run(std::string_view stem, const LapackShape& shape, const LapackProblem::Change& change = {}) {
    problem_ = std::make_unique<LapackProblem>(lapack_routine(stem), shape, 4, change);
    const Reason reason = problem_->run(gpu_);
    EXPECT_EQ(problem_->mistake(), "");
    return reason;
  }

  Rig gpu_{verifying()};
  std::unique_ptr<LapackProblem> problem_;
};

TEST_F(LapackCases, AnIndefiniteMatrixHasItsInfoWhereverThatShows) {
  for (const Type type : types) {
    for (const char* const stem : {"potrf", "posv"}) {
      for (const Index place : {1, 30}) {
        const auto couple = [&](std::size_t array, Index row, Index col, Number value) {
          return array == 0 && std::max(row, col) == place && std::min(row, col) == place - 1 ? 9 : value;
        };
        EXPECT_EQ(run(stem, {type, place == 1 ? "L" : "U", {33, 2}}, couple), Reason::singular);
        EXPECT_EQ(problem_->info(), place + 1);
      }
    }
  }
}

TEST_F(LapackCases, QrRefusesOneTinyColumnButNotTinyElements) {
  for (const Type type : types) {
    const double tiny = is_single(type) ? 1e-25 : 1e-170;
    for (const char* const stem : {"geqrf", "geqrt"}) {
      EXPECT_EQ(run(stem, {type, "", {30, 20, 8}},
                    [&](std::size_t, Index, Index col, Number value) { return col == 7 ? value * tiny : value; }),
                Reason::unfit_input);
      const auto gaussian = [](std::size_t, Index row, Index col, Number) {
        return Number(std::exp(-static_cast<double>((row - col) * (row - col))));
      };
      EXPECT_EQ(run(stem, {type, "", {40, 30, 8}}, gaussian), Reason::always);
    }
  }
}

TEST_F(LapackCases, TinyReflectorsAndNoneAtAllAreFine) {
  EXPECT_EQ(run("orgqr", {Type::d, "", {9, 5, 0}}), Reason::always);
  EXPECT_EQ(run("orgqr", {Type::d, "", {50, 45, 40}},
                [](std::size_t array, Index, Index, Number value) { return array == 0 ? value * 1e-200 : 2; }),
            Reason::always);
}

TEST_F(LapackCases, AnEstimateThatNearsOverflowIsTheCpus) {
  const auto bidiagonal = [](std::size_t, Index row, Index col, Number) { return Number(row + 1 == col ? 1e3 : 0); };
  for (const Index order : {12, 20})
    EXPECT_EQ(run("trcon", {Type::s, "1UU", {order}}, bidiagonal), Reason::unfit_input);
}

TEST_F(LapackCases, ASolutionThatVerifyingCannotJudgeIsTheCpusAndTheGpuStays) {
  for (const double scale : {0x1p300, 0x1p-300}) {
    const auto apart = [&](std::size_t array, Index, Index, Number value) {
      return array == 0 ? value * scale : value / scale;
    };
    EXPECT_EQ(run("trtrs", {Type::d, "UNN", {30, 3}}, apart), Reason::unfit_input);
    EXPECT_EQ(run("trtrs", {Type::d, "UNN", {30, 3}}), Reason::always);
  }
}

// The card's factors go to Netlib's routine and to the card's.
TEST_F(LapackCases, FactorsWorkOnEitherSide) {
  for (const Type type : types) {
    for (const auto& [maker, user, options] :
         {std::tuple{"getrf", "getri", ""}, {"potrf", "potri", "U"}, {"geqrf", "orgqr", ""}}) {
      const LapackShape shape{type, options, {35, 35, 35}};
      ASSERT_EQ(run(maker, shape), Reason::always);
      const std::unique_ptr<LapackProblem> factors = std::move(problem_);
      EXPECT_EQ(run(user, shape,
                    [&](std::size_t array, Index row, Index col, Number) { return factors->result(array, row, col); }),
                Reason::always);
    }
  }
}

}  // namespace
}  // namespace liftblas::testing
