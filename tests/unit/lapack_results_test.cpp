// Each LAPACK routine against Netlib's, on any device.
#include <gtest/gtest.h>

#include <cmath>

#include "lapack/sample.hpp"
#include "system/files.hpp"
#include "system/text.hpp"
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
    const std::size_t stride =
        std::ranges::count_if(options, [&](const std::string& each) { return each[0] == options[0][0]; });
    for (std::size_t index = 0; index < options.size(); index += stride) {
      LapackProblem problem(GetParam(), {type, options[index], {27, 21, 18}}, 1, change);
      EXPECT_EQ(problem.run(gpu_), expected) << problem.text();
      EXPECT_EQ(expected == Reason::always ? "" : problem.mistake(), "");
    }
  }

  static bool applies_reflectors() { return GetParam().name().starts_with("or") || GetParam().name() == "gemqrt"; }

  Rig gpu_{verifying()};
};

TEST_P(LapackResults, AreNetlibsWithEveryOptionAndType) {
  std::uint64_t seed = 0;
  for (const Type type : GetParam().types()) {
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
  LapackProblem problem(GetParam(), {GetParam().double_type(), GetParam().all_options(Type::d).back(), {261, 90, 36}},
                        2);
  ASSERT_EQ(problem.run(gpu), Reason::always);
  EXPECT_EQ(problem.mistake(), "");
  const std::vector<std::byte> first = problem.result_bytes();
  ASSERT_EQ(problem.run(gpu), Reason::always);
  EXPECT_TRUE(problem.result_bytes() == first);
}

TEST_P(LapackResults, AreTheCpusForInputThatIsNotFinite) {
  const LapackProblem plain(GetParam(), {GetParam().double_type(), GetParam().all_options(Type::d)[0], {27, 21, 18}},
                            1);
  for (const Name target : plain.inputs()) {
    for (const Type type : GetParam().types()) {
      const double bad = type == Type::s || type == Type::z ? NAN : -INFINITY;
      expect_route(Reason::unfit_input, type, [&](Name operand, Index row, Index col, Number value) {
        // One in each triangle, or one in a vector.
        const bool is_hit = operand == target && ((row == 16 && col == 0) || (row == 0 && col == 16));
        return !is_hit ? value : is_complex(type) ? Number(value.real(), bad) : bad;
      });
    }
  }
}

TEST_P(LapackResults, AreTheCpusNearOverflowAndUnderflow) {
  for (const Type type : GetParam().types()) {
    for (const int sign : {1, -1}) {
      const double scale = std::ldexp(1, sign * (is_single(type) ? 70 : 540));
      // Small reflectors do no harm.
      const bool is_harmless = sign < 0 && applies_reflectors();
      if (is_harmless) continue;
      expect_route(Reason::unfit_input, type, [&](Name operand, Index, Index, Number value) {
        return operand == lapack::A ? value * scale : value;
      });
    }
  }
}

TEST_P(LapackResults, AreTheCpusForASingularMatrixIfThatMatters) {
  for (const Type type : GetParam().types()) {
    const std::string_view name = GetParam().name();
    const bool matters = name.find('q') == std::string::npos && name != "pstrf" && name != "trsyl" && name != "gelsy";
    expect_route(matters ? Reason::singular : Reason::always, type,
                 [](Name operand, Index row, Index col, Number value) {
                   const bool is_of_reflector = applies_reflectors();
                   return (col == 17 || (row == 17 && !is_of_reflector)) && operand == lapack::A ? 0 : value;
                 });
  }
}

// Rows and columns are graded alike, which keeps a matrix definite.
TEST_P(LapackResults, RaiseNoFalseAlarmWhenIllConditioned) {
  for (const Type type : GetParam().types()) {
    const double step = GetParam().name() == "gels" ? 0.2 : 0.5;
    expect_route(Reason::always, type, [&](Name operand, Index row, Index col, Number value) {
      // R's QR leaves graded rows to R, and the rows of a block stay alike.
      const Index place = GetParam().name() == "qrdc2"   ? 2 * col
                          : GetParam().name() == "trsyl" ? row / 3 * 3 + col / 3 * 3
                                                         : row + col;
      return operand == lapack::A ? value * std::exp2(-step * (is_single(type) ? 1 : 2.5) * to_double(place)) : value;
    });
  }
}

// tests/python has the others, whose results are not unique.
INSTANTIATE_TEST_SUITE_P(Each, LapackResults, ::testing::ValuesIn(lapack_routines([](const LapackRoutine& routine) {
                           return !routine.is_spectral();
                         })),
                         ::testing::PrintToStringParamName());

// Also for the routines that we only watch. A wrong count or order of arguments ends in a crash or an INFO.
TEST(LapackTable, DescribesCallsThatNetlibAccepts) {
  for (std::size_t number = 0; number < lapack::row_count * type_count; ++number) {
    const lapack::Symbol symbol = lapack::Symbol::numbered(number);
    const auto& parameters = symbol.description().parameters;
    if (!symbol.exists() || std::ranges::count(parameters, lapack::Kind::others, &lapack::Parameter::kind) > 0)
      continue;
    const lapack::Sample sample({symbol, std::array<Index, 1>{9}});
    *static_cast<int*>(sample.arguments().address(lapack::INFO)) = -99;
    call_netlib(sample.arguments());
    EXPECT_TRUE(sample.arguments().has_succeeded() && sample.arguments().is_valid()) << symbol.name();
  }
}

// The names of a routine's arguments, in lower case.
std::vector<std::string> declared_arguments(const std::string& header, const std::string& routine) {
  const std::string start = "void LAPACK_" + routine;
  const std::size_t begin = header.find('(', std::min(header.find(start + "("), header.find(start + "_base(")));
  if (begin == std::string::npos) return {};
  std::vector<std::string> names;
  for (const std::string_view argument :
       split(std::string_view(header).substr(begin, header.find_first_of("#)", begin) - begin), ","))
    names.push_back(lower_case(split(argument, " *\n").back()));
  return names;
}

// No call can be made from a row with `others`.
TEST(LapackTable, HasTheOrdersAndWorkspacesWhereLapacksHeaderHasThem) {
  const std::string header = read_file("/usr/include/lapack.h", 1 << 22).value_or("");
  for (std::size_t number = 0; number < lapack::row_count * type_count; ++number) {
    const lapack::Symbol symbol = lapack::Symbol::numbered(number);
    if (!symbol.exists() || symbol.is_of_r()) continue;
    const std::vector<std::string> names = declared_arguments(header, std::string(symbol.name()));
    ASSERT_EQ(names.size(), symbol.argument_count()) << symbol.name();
    ASSERT_LE(names.size(), lapack::most_arguments) << symbol.name();
    symbol.for_each_parameter([&](const lapack::Parameter& parameter, std::size_t place) {
      const bool is_work = parameter.kind == lapack::Kind::workspace && parameter.name == lapack::WORK;
      if (!is_work && parameter.name != lapack::M && parameter.name != lapack::N) return;
      EXPECT_EQ(names[place + (is_work ? 1 : 0)], is_work                       ? "lwork"
                                                  : parameter.name == lapack::M ? "m"
                                                                                : "n")
          << symbol.name();
    });
  }
}

class LapackCases : public ::testing::Test {
 protected:
  Reason run(std::string_view name, const LapackShape& shape, const LapackProblem::Change& change = {}) {
    problem_ = std::make_unique<LapackProblem>(lapack_routine(name), shape, 4, change);
    const Reason reason = problem_->run(gpu_);
    EXPECT_EQ(problem_->mistake(), "");
    return reason;
  }

  Rig gpu_{verifying()};
  std::unique_ptr<LapackProblem> problem_;
};

TEST_F(LapackCases, AnIndefiniteMatrixHasItsInfoWhereverThatShows) {
  for (const Type type : types) {
    for (const char* const name : {"potrf", "posv"}) {
      for (const Index place : {1, 30}) {
        const auto couple = [&](Name operand, Index row, Index col, Number value) {
          return operand == lapack::A && std::max(row, col) == place && std::min(row, col) == place - 1 ? 9 : value;
        };
        EXPECT_EQ(run(name, {type, place == 1 ? "L" : "U", {33, 2}}, couple), Reason::singular);
        EXPECT_EQ(problem_->info(), place + 1);
      }
    }
  }
}

TEST_F(LapackCases, PivotedCholeskyHasLapacksTiesAndLeavesALowRankToTheCpu) {
  const auto tied = [](Name, Index row, Index col, Number) {
    return Number(row == col ? 1 + to_double(row * 7 % 5) : 0);
  };
  EXPECT_EQ(run("pstrf", {Type::d, "L", {330}}, tied), Reason::always);
  EXPECT_EQ(run("pstrf", {Type::z, "U", {330}}), Reason::always);
  const auto low = [](Name, Index row, Index col, Number) { return Number(row % 50 == col % 50 ? 1 : 0); };
  EXPECT_EQ(run("pstrf", {Type::d, "U", {330}}, low), Reason::cpu_faster);
  EXPECT_EQ(run("pstrf", {Type::d, "U", {30}}, [](Name, Index, Index, Number value) { return -value; }),
            Reason::singular);
}

TEST_F(LapackCases, PivotedQrHasLapacksTiesAndStartsItsSearchAfreshForSmallColumns) {
  const auto tied = [](Name operand, Index row, Index col, Number) {
    return Number(operand == lapack::A && row == col ? 1 + to_double(row * 7 % 5) : 0);
  };
  EXPECT_EQ(run("geqp3", {Type::d, "", {150, 140}}, tied), Reason::always);
  const auto graded = [](Name operand, Index row, Index, Number value) {
    return operand == lapack::A ? value * std::exp2(-to_double(row)) : value;
  };
  EXPECT_EQ(run("geqp3", {Type::z, "", {40, 40}}, graded), Reason::always);
  for (Index i = 0; i < 3; ++i) EXPECT_NE(problem_->result(lapack::JPVT, i, 0), Number(to_double(i + 1)));
}

// The columns repeat after the seventh, but for the eleventh, which is zero.
Number aliased(Name operand, Index row, Index col, Number value) {
  if (operand != lapack::A) return value;
  return col == 10 ? 0
                   : to_double(1 + col / 7) * lapack::noise(static_cast<std::uint64_t>(1 + row + 99 * (col % 7)) << 32);
}

TEST_F(LapackCases, RsQrMovesAliasedColumnsToTheEndAndReflectsThoseOfATriangle) {
  for (const Index rows : {30, 12, 5}) {
    LapackProblem problem(
        lapack_routine("qrdc2"), {Type::d, "", {rows, 12}}, 1, [](Name operand, Index row, Index col, Number value) {
          return aliased(operand, row, operand == lapack::A && col % 2 == 1 && col < 4 ? col - 1 : col, value);
        });
    ASSERT_EQ(problem.run(gpu_), Reason::always);
    const std::vector<double> order = rows == 5 ? std::vector<double>{1, 3, 5, 6, 7, 8, 9, 10, 11, 12, 2, 4}
                                                : std::vector<double>{1, 3, 5, 6, 7, 9, 2, 4, 8, 10, 11, 12};
    for (Index i = 0; i < 12; ++i) EXPECT_EQ(problem.result(lapack::JPVT, i, 0), order[i]);
    EXPECT_EQ(problem.result(lapack::RANK, 0, 0), rows == 5 ? 5.0 : 6.0);
  }
  const auto upper = [](Name operand, Index row, Index col, Number value) {
    return operand == lapack::A && row >= col ? Number(row == col ? 2 : 0) : value;
  };
  EXPECT_EQ(run("qrdc2", {Type::d, "", {9, 9}}, upper), Reason::always);
}

TEST_F(LapackCases, SylvestersEquationIsTheCpusWhereLapackPerturbsOrScalesIt) {
  const auto opposite = [](Name operand, Index row, Index col, Number value) {
    return operand == lapack::C || row != col ? value : operand == lapack::A ? 3 : -3;
  };
  for (const Type type : types) {
    EXPECT_EQ(run("trsyl", {type, "NN", {8, 7}}, opposite), Reason::singular);
    EXPECT_EQ(problem_->info(), 1);
  }
  const auto growing = [](Name operand, Index row, Index col, Number value) {
    return operand == lapack::C ? value : Number(row == col ? 1e-2 : row + 1 == col ? 1 : 0);
  };
  EXPECT_EQ(run("trsyl", {Type::s, "NN", {14, 14}}, growing), Reason::unfit_input);
  EXPECT_LT(problem_->result(lapack::SCALE, 0, 0).real(), 1);
}

TEST_F(LapackCases, LongSylvesterEquationsAndIndefiniteMatricesGoInParts) {
  for (const std::array<Index, 3> sizes : {std::array<Index, 3>{1040, 4}, {4, 1040}})
    EXPECT_EQ(run("trsyl", {Type::s, "NT", sizes}), Reason::always);
  for (const char* const name : {"sysv", "hesv"}) EXPECT_EQ(run(name, {Type::z, "L", {150, 3}}), Reason::always);
}

TEST_F(LapackCases, QrRefusesOneTinyColumnButNotTinyElements) {
  for (const Type type : types) {
    const double tiny = is_single(type) ? 1e-25 : 1e-170;
    for (const char* const name : {"geqrf", "geqrt"}) {
      EXPECT_EQ(run(name, {type, "", {30, 20, 8}},
                    [&](Name, Index, Index col, Number value) { return col == 7 ? value * tiny : value; }),
                Reason::unfit_input);
      const auto gaussian = [](Name, Index row, Index col, Number) {
        return Number(std::exp(-static_cast<double>((row - col) * (row - col))));
      };
      EXPECT_EQ(run(name, {type, "", {40, 30, 8}}, gaussian), Reason::always);
    }
  }
}

TEST_F(LapackCases, TinyReflectorsAndNoneAtAllAreFine) {
  EXPECT_EQ(run("orgqr", {Type::d, "", {9, 5, 0}}), Reason::always);
  EXPECT_EQ(run("orgqr", {Type::d, "", {50, 45, 40}},
                [](Name operand, Index, Index, Number value) { return operand == lapack::A ? value * 1e-200 : 2; }),
            Reason::always);
}

TEST_F(LapackCases, AnEstimateThatNearsOverflowIsTheCpus) {
  const auto bidiagonal = [](Name, Index row, Index col, Number) { return Number(row + 1 == col ? 1e3 : 0); };
  for (const Index order : {12, 20})
    EXPECT_EQ(run("trcon", {Type::s, "1UU", {order}}, bidiagonal), Reason::unfit_input);
}

TEST_F(LapackCases, ASolutionThatVerifyingCannotJudgeIsTheCpusAndTheGpuStays) {
  for (const double scale : {0x1p300, 0x1p-300}) {
    const auto apart = [&](Name operand, Index, Index, Number value) {
      return operand == lapack::A ? value * scale : value / scale;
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
                    [&](Name operand, Index row, Index col, Number) { return factors->result(operand, row, col); }),
                Reason::always);
    }
  }
}

}  // namespace
}  // namespace liftblas::testing
