#include "verify/full_check.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace liftblas {
namespace {

// Its range holds any product of two or three doubles.
using Big = long double;

template <class T>
Big size_of(T value) {
  return std::abs(Big{std::real(value)}) + std::abs(Big{std::imag(value)});
}

Big size_of(Scalar value) { return size_of(from_scalar<std::complex<double>>(value)); }

// The Euclidean norms of a factor's rows or columns.
template <class T>
std::vector<Big> norms_of(const Factor& factor, bool of_rows) {
  const bool by_stored_row = of_rows == (factor.op == Op::none);
  std::vector<Big> norms(static_cast<std::size_t>(of_rows ? factor.rows() : factor.cols()),
                         factor.has_unit_diagonal() ? 1 : 0);
  for (Index col = 0; col < factor.stored.cols; ++col) {
    const Range rows = factor.matrix.mask.rows_in({{0, factor.stored.rows}, {col, col + 1}});
    for (Index row = rows.begin; row < rows.end; ++row) {
      const Big size = size_of(factor.at<T>(row, col));
      norms[by_stored_row ? row : col] += size * size;
      if (factor.mirror != Op::none && row != col) norms[by_stored_row ? col : row] += size * size;
    }
  }
  for (Big& norm : norms) norm = std::sqrt(norm);
  return norms;
}

// How far the two sides of a relation may differ at each element.
template <class T>
class Bounds {
 public:
  Bounds(const Relation& relation, double roundoff) : relation_(relation) {
    for (const Term& term : relation.terms) {
      terms_.push_back({size_of(term.alpha), norms_of<T>(term.left, true), norms_of<T>(term.right, false)});
    }
    const auto depth = static_cast<Big>(relation.terms.front().left.cols());
    relative_ = 4 * (depth + 8) * roundoff;
    underflow_ = 4 * (depth + 8) * std::numeric_limits<RealOf<T>>::min();
  }

  // Anything goes where an input is not finite or a sum may overflow: BLASes differ there.
  [[nodiscard]] bool allow(Index row, Index col, Big difference) const {
    Big size = relation_.beta == zero ? 0 : size_of(relation_.beta) * size_of(relation_.old.at<T>(row, col));
    Big reach = size;  // of any intermediate value, wherever alpha is applied
    for (const auto& [alpha, left, right] : terms_) {
      size += alpha * left[row] * right[col];
      reach += (1 + alpha) * (1 + left[row]) * (1 + right[col]);
    }
    return !(reach < std::numeric_limits<RealOf<T>>::max() / 4) || difference <= relative_ * size + underflow_ * reach;
  }

 private:
  struct TermNorms {
    Big alpha;
    std::vector<Big> left;
    std::vector<Big> right;
  };

  const Relation& relation_;
  std::vector<TermNorms> terms_;
  Big relative_;
  Big underflow_;
};

template <class T>
class FullCheck {
 public:
  FullCheck(const Call& call, const Relation& relation, const HostMatrix& expected, double roundoff)
      : call_(call),
        relation_(relation),
        result_(matrix_of(call, Operand::c)),
        expected_(expected),
        bounds_(relation, roundoff) {}

  std::optional<Mismatch> of_product() {
    for_each_element([&](Index row, Index col) {
      if (!bounds_.allow(row, col, difference_at(row, col))) note(row, col);
    });
    return mismatch_;
  }

  // Each right-hand side is a system of its own, which is either solved or not.
  std::optional<Mismatch> of_solve(const CpuBlas& blas) {
    const ResultBuffer product(call_);
    copy_referenced(result_, product.matrix(), {{0, call_.m}, {0, call_.n}});
    Call multiply = product.as_result_of(call_);
    multiply.family = Family::trmm;
    multiply.alpha = one;
    run_on_cpu(blas, multiply);

    struct System {
      bool has_residual = false;
      bool is_finite = true;
      bool is_tame_on_cpu = true;
    };
    const bool is_left = call_.side == Side::left;
    std::vector<System> systems(static_cast<std::size_t>(is_left ? call_.n : call_.m));
    for_each_element([&](Index row, Index col) {
      System& system = systems[is_left ? col : row];
      const T wanted = from_scalar<T>(call_.alpha) * relation_.result.at<T>(row, col);
      system.has_residual |= !bounds_.allow(row, col, size_of(at(product.matrix(), row, col) - wanted));
      system.is_finite &= std::isfinite(size_of(at(result_, row, col)));
      system.is_tame_on_cpu &= is_tame(size_of(at(expected_, row, col)));
    });
    const bool has_tame_matrix = is_tame_triangle();
    for_each_element([&](Index row, Index col) {
      const System& system = systems[is_left ? col : row];
      const bool is_wrong = system.is_tame_on_cpu && (system.is_finite ? system.has_residual : has_tame_matrix);
      if (is_wrong && difference_at(row, col) != 0) note(row, col);
    });
    return mismatch_;
  }

 private:
  static T at(const HostMatrix& matrix, Index row, Index col) {
    return *reinterpret_cast<const T*>(matrix.at(row, col));
  }

  // Far from overflow, even when multiplied by its like.
  static bool is_tame(Big size) { return size * size * size < std::numeric_limits<RealOf<T>>::max(); }

  // Netlib skips the zeros of a right-hand side, so it may not meet a NaN or a zero pivot that the GPU does.
  [[nodiscard]] bool is_tame_triangle() const {
    const Factor a{matrix_of(call_, Operand::a), extent_of(call_, Operand::a)};
    for (Index i = 0; i < call_.k && !a.has_unit_diagonal(); ++i) {
      if (!is_tame(1 / size_of(a.at<T>(i, i)))) return false;
    }
    return std::ranges::all_of(norms_of<T>(a, false), is_tame);
  }

  template <class Visit>
  void for_each_element(const Visit& visit) const {
    for (Index col = 0; col < call_.n; ++col) {
      const Range rows = result_.mask.rows_in({{0, call_.m}, {col, col + 1}});
      for (Index row = rows.begin; row < rows.end; ++row) visit(row, col);
    }
  }

  [[nodiscard]] Big difference_at(Index row, Index col) const {
    return size_of(at(result_, row, col) - at(expected_, row, col));
  }

  void note(Index row, Index col) {
    const Big difference = difference_at(row, col);
    const Big absolute = std::isnan(difference) ? std::numeric_limits<Big>::infinity() : difference;
    const double relative =
        std::max(mismatch_ ? mismatch_->relative : 0, static_cast<double>(absolute / size_of(at(expected_, row, col))));
    if (!mismatch_ || absolute > mismatch_->absolute) mismatch_ = {row, col, static_cast<double>(absolute)};
    mismatch_->relative = relative;
  }

  const Call& call_;
  const Relation& relation_;
  HostMatrix result_;
  HostMatrix expected_;
  Bounds<T> bounds_;
  std::optional<Mismatch> mismatch_;
};

}  // namespace

std::optional<Mismatch> find_mismatch(const CpuBlas& blas, const Call& call, const Relation& relation,
                                      const HostMatrix& expected, double roundoff) {
  return with_type(call.type, [&]<class T>(T) {
    FullCheck<T> check(call, relation, expected, roundoff);
    return call.family == Family::trsm ? check.of_solve(blas) : check.of_product();
  });
}

}  // namespace liftblas
