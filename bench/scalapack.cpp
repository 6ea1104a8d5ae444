// Times ScaLAPACK's routines on a square grid of ranks, and checks them. bench/run starts it.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <numbers>
#include <string>
#include <vector>

#include "system/clock.hpp"

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
void Cblacs_pinfo(int* rank, int* ranks);
void Cblacs_get(int context, int what, int* value);
void Cblacs_gridinit(int* context, const char* order, int rows, int columns);
void Cblacs_gridinfo(int context, int* rows, int* columns, int* row, int* column);
void Cblacs_barrier(int context, const char* scope);
void Cblacs_exit(int keep_mpi);
void pdgemm_(...);
void pdpotrf_(...);
void pdgesv_(...);
void pdsyevd_(...);
}
// NOLINTEND(readability-identifier-naming)

namespace {

const int one = 1;
const std::size_t letter = 1;

// Triangles of ones: their product, and its factors, are exact in floating point.
double lower_at(int row, int column) { return row >= column ? 1 : 0; }
double upper_at(int row, int column) { return row <= column ? 1 : 0; }
double product_at(int row, int column) { return std::min(row, column) + 1; }

class Problems {
 public:
  Problems(int context, int order, int block) : context_(context), order_(order) {
    int side = 0, row = 0, column = 0;
    Cblacs_gridinfo(context, &side, &side, &row, &column);
    for (int index = 0; index < order; ++index) {
      if (index / block % side == row) rows_.push_back(index);
      if (index / block % side == column) columns_.push_back(index);
    }
    descriptor_ = {1, context, order, order, block, block, 0, 0, std::max(1, static_cast<int>(rows_.size()))};
  }

  // Whether its result is right.
  bool solve(const std::string& routine) {
    return routine == "pdgemm"    ? multiply()
           : routine == "pdpotrf" ? factor()
           : routine == "pdgesv"  ? divide()
                                  : routine == "pdsyevd" && decompose();
  }

  double seconds = 0;

 private:
  [[nodiscard]] std::vector<double> matrix(double (*element_at)(int, int)) const {
    std::vector<double> elements;
    elements.reserve(rows_.size() * columns_.size());
    for (const int column : columns_) {
      for (const int row : rows_) elements.push_back(element_at(row, column));
    }
    return elements;
  }

  template <class... Arguments>
  void time(void (*routine)(...), Arguments... arguments) {
    Cblacs_barrier(context_, "All");
    const double start = liftblas::now();
    routine(arguments...);
    Cblacs_barrier(context_, "All");
    seconds = liftblas::now() - start;
  }

  bool multiply() {
    std::vector<double> a = matrix(lower_at), b = matrix(upper_at), c(a.size());
    const double alpha = 1, beta = 0;
    time(pdgemm_, "N", "N", &order_, &order_, &order_, &alpha, a.data(), &one, &one, &descriptor_, b.data(), &one, &one,
         &descriptor_, &beta, c.data(), &one, &one, &descriptor_);
    return c == matrix(product_at);
  }

  bool factor() {
    std::vector<double> a = matrix(product_at);
    time(pdpotrf_, "L", &order_, a.data(), &one, &one, &descriptor_, &info_, letter);
    return info_ == 0 && a == matrix([](int row, int column) { return row >= column ? 1 : product_at(row, column); });
  }

  // For the matrix's own first column.
  bool divide() {
    std::vector<double> a = matrix(product_at), b = a;
    std::vector<int> pivots(2 * static_cast<std::size_t>(order_));
    time(pdgesv_, &order_, &one, a.data(), &one, &one, &descriptor_, pivots.data(), b.data(), &one, &one, &descriptor_,
         &info_);
    return info_ == 0 && b == matrix([](int row, int column) {
                           return column > 0 ? product_at(row, column) : row == 0 ? 1 : 0;
                         });
  }

  bool decompose() {
    std::vector<double> a = matrix(product_at), z(a.size()), values(static_cast<std::size_t>(order_));
    const int reals = 3 * static_cast<int>(a.size()) + 1024 * order_, integers = 8 * order_ + 1024;
    std::vector<double> work(static_cast<std::size_t>(reals));
    std::vector<int> integer_work(static_cast<std::size_t>(integers));
    time(pdsyevd_, "V", "L", &order_, a.data(), &one, &one, &descriptor_, values.data(), z.data(), &one, &one,
         &descriptor_, work.data(), &reals, integer_work.data(), &integers, &info_, letter, letter);
    int place = order_;
    return info_ == 0 && std::ranges::all_of(values, [&](double value) {
             const double exact = std::pow(2 * std::sin((2 * place-- - 1) * std::numbers::pi / (4 * order_ + 2)), -2);
             return std::abs(value - exact) < 1e-12 * values.back();
           });
  }

  int context_, order_, info_ = -1;
  std::array<int, 9> descriptor_{};
  // Those of the whole matrix that this rank holds.
  std::vector<int> rows_, columns_;
};

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  int rank = 0, ranks = 0, context = 0;
  Cblacs_pinfo(&rank, &ranks);
  const int side = static_cast<int>(std::lround(std::sqrt(ranks)));
  if (argc < 3 || std::stoi(argv[1]) < 1 || side * side != ranks) {
    std::fputs("usage: mpirun -n SQUARE bench-scalapack BLOCK ROUTINE-ORDER...\n", stderr);
    return 2;
  }
  Cblacs_get(0, 0, &context);
  Cblacs_gridinit(&context, "R", side, side);
  for (const std::string& name : std::vector<std::string>(argv + 2, argv + argc)) {
    const std::size_t dash = name.find('-');
    Problems problems(context, std::stoi(name.substr(dash + 1)), std::stoi(argv[1]));
    if (!problems.solve(name.substr(0, dash))) {
      std::fprintf(stderr, "%s: unknown routine, or wrong result\n", name.c_str());
      return 1;
    }
    if (rank == 0) std::printf("%s\t%.4g\n", name.c_str(), problems.seconds);
    std::fflush(stdout);
  }
  Cblacs_exit(0);
}
