#include "blas/verify/full_check.hpp"

#include <algorithm>
#include <limits>

#include "blas/verify/element_check.hpp"
#include "blas/verify/suspects.hpp"

namespace liftblas {
namespace {

// A solver may invert diagonal blocks up to about this order, and its residual is then small only by norms.
constexpr Index inverted_block = 128;

template <class T>
void find_norms(const Multiplicand& matrix, bool of_rows, std::vector<Big>& norms) {
  const bool by_stored_row = of_rows == (matrix.op == Op::none);
  std::ranges::fill(norms, matrix.has_unit_diagonal() ? 1 : 0);
  for (Index col = 0; col < matrix.stored.cols; ++col) {
    const Range rows = matrix.matrix.mask.rows_in({{0, matrix.stored.rows}, {col, col + 1}});
    for (Index row = rows.begin; row < rows.end; ++row) {
      const Big size = size_of(matrix.at<T>(row, col));
      norms[by_stored_row ? row : col] += size * size;
      if (matrix.mirror != Op::none && row != col) norms[by_stored_row ? col : row] += size * size;
    }
  }
  for (Big& norm : norms) norm = std::sqrt(norm);
}

template <class T>
class FullCheck {
 public:
  FullCheck(const Call& call, const Relation& relation, const Precision& precision, FullCheckMemory& memory)
      : call_(call),
        relation_(relation),
        precision_(precision),
        memory_(memory),
        result_(matrix_of(call, Operand::c)),
        expected_(memory.expected.matrix()),
        root_of_depth_(std::sqrt(static_cast<Big>(call.k))) {
    for (std::size_t i = 0; i < relation.terms.size(); ++i) {
      find_norms<T>(relation.terms[i].left, true, memory.norms[i].rows);
      find_norms<T>(relation.terms[i].right, false, memory.norms[i].cols);
    }
  }

  std::optional<Mismatch> of_product() {
    for_each_element(
        [&](Index row, Index col) { consider(row, col, difference_at(row, col), size_of(at(expected_, row, col))); });
    for (const auto& [difference, row, col] : suspects_.sorted()) {
      if (!holds(row, col, 0)) return mismatch_at(row, col);
    }
    return {};
  }

  std::optional<Mismatch> of_solve(const CpuBlas& blas, Residual& residual) {
    std::ranges::fill(memory_.systems, FullCheckMemory::System{});
    for_each_element([&](Index row, Index col) {
      FullCheckMemory::System& system = memory_.systems[system_of(row, col)];
      system.differs |= difference_at(row, col) != 0;
      system.is_finite &= std::isfinite(size_of(at(result_, row, col)));
      system.is_safe_on_cpu &= is_in_safe_range(size_of(at(expected_, row, col)));
    });
    const auto lost = std::ranges::find_if(
        memory_.systems, [](const auto& system) { return system.is_safe_on_cpu && !system.is_finite; });
    if (lost != memory_.systems.end() && is_safe_triangle()) return mismatch_in(lost - memory_.systems.begin());

    const HostMatrix& residuals = residual.compute(blas, relation_.result.matrix);
    for_each_element([&](Index row, Index col) {
      const FullCheckMemory::System& system = memory_.systems[system_of(row, col)];
      if (!system.differs || !system.is_finite || !system.is_safe_on_cpu) return;
      consider(row, col, size_of(at(residuals, row, col)),
               size_of(call_.alpha) * size_of(relation_.result.at<T>(row, col)));
    });
    for (const auto& [difference, row, col] : suspects_.sorted()) {
      if (!holds(row, col, slack_of_solve(row, col))) return mismatch_in(system_of(row, col));
    }
    return {};
  }

 private:
  using Limits = std::numeric_limits<RealOf<T>>;

  struct Scales {
    Big by_norms = 0;  // no partial sum is larger
    Big underflow = 0;
    bool is_safe = false;  // otherwise an input is not finite or a sum may overflow, and BLASes differ there
  };

  static T at(const HostMatrix& matrix, Index row, Index col) {
    return *reinterpret_cast<const T*>(matrix.at(row, col));
  }

  [[nodiscard]] Scales scales_at(Index row, Index col) const {
    Big size = relation_.beta == zero ? 0 : size_of(relation_.beta) * size_of(relation_.old.at<T>(row, col));
    Big reach = size;  // of any intermediate value, wherever alpha is applied
    Big gain = 0;      // of a value that has underflowed
    for (std::size_t i = 0; i < relation_.terms.size(); ++i) {
      const Big alpha = size_of(relation_.terms[i].alpha);
      const Big left = memory_.norms[i].rows[row];
      const Big right = memory_.norms[i].cols[col];
      size += alpha * left * right;
      reach += (1 + alpha) * (1 + left) * (1 + right);
      gain += (1 + alpha) * (1 + left + right);
    }
    if (call_.family == Family::trsm) gain += size_of(call_.alpha);
    return {size, 4 * static_cast<Big>(call_.k + 8) * Limits::min() * (gain + size_of(relation_.beta) + size),
            reach < Limits::max() / 4};
  }

  void consider(Index row, Index col, Big difference, Big wanted) {
    if (difference == 0) return;
    const Scales scales = scales_at(row, col);
    if (!scales.is_safe || difference <= scales.underflow) return;
    if (!std::isfinite(difference)) difference = Limits::max();
    if (!std::isfinite(wanted)) return;
    const Big typical = wanted + scales.by_norms / root_of_depth_;
    suspects_.consider({difference, row, col},
                       {typical + scales.underflow, scales.by_norms + scales.underflow, wanted + scales.underflow});
  }

  [[nodiscard]] bool holds(Index row, Index col, Big slack) const {
    const Scales scales = scales_at(row, col);
    if (precision_.is_fixed_point) slack += 8 * root_of_depth_ * precision_.roundoff * scales.by_norms;
    return rounding_explains(call_.type, relation_, precision_, row, col, slack + scales.underflow);
  }

  // TF32's share is by the norms near the diagonal: by the whole ones it would hide any element of a long solution.
  [[nodiscard]] Big slack_of_solve(Index row, Index col) const {
    const Term& term = relation_.terms.front();
    const Index pivot = call_.side == Side::left ? row : col;
    const Range near{pivot - inverted_block, pivot + inverted_block};
    const auto norm_near = [&](const Multiplicand& matrix, Index line, bool is_row) {
      const Range span = matrix.span_of(line, is_row).within(near);
      Big squares = 0;
      for (Index i = span.begin; i < span.end; ++i) {
        const Big size = size_of(is_row ? matrix.element<T>(line, i) : matrix.element<T>(i, line));
        squares += size * size;
      }
      return std::sqrt(squares);
    };
    const auto depth = static_cast<Big>(std::min(call_.k, 4 * inverted_block));
    return 4 * (depth + 8) * precision_.roundoff * scales_at(row, col).by_norms +
           16 * precision_.input_roundoff * norm_near(term.left, row, true) * norm_near(term.right, col, false);
  }

  // Far from overflow, even when multiplied by its like.
  static bool is_in_safe_range(Big size) { return size * size * size < Limits::max(); }

  // Netlib skips the zeros of a right-hand side, so it may not meet a NaN or a zero pivot that the GPU does.
  [[nodiscard]] bool is_safe_triangle() const {
    const Multiplicand a{matrix_of(call_, Operand::a), extent_of(call_, Operand::a)};
    for (Index i = 0; i < call_.k; ++i) {
      if (!is_in_safe_range(1 / size_of(a.element<T>(i, i)))) return false;
    }
    const FullCheckMemory::Norms& norms = memory_.norms.front();
    return std::ranges::all_of(call_.side == Side::left ? norms.rows : norms.cols, is_in_safe_range);
  }

  [[nodiscard]] Index system_of(Index row, Index col) const { return call_.side == Side::left ? col : row; }

  template <class Visit>
  void for_each_element(const Visit& visit) const {
    for (Index col = 0; col < call_.n; ++col) {
      const Range rows = result_.mask.rows_in({{0, call_.m}, {col, col + 1}});
      for (Index row = rows.begin; row < rows.end; ++row) visit(row, col);
    }
  }

  [[nodiscard]] Big difference_at(Index row, Index col) const {
    const Big difference = size_of(at(result_, row, col) - at(expected_, row, col));
    return std::isnan(difference) ? std::numeric_limits<Big>::infinity() : difference;
  }

  [[nodiscard]] Mismatch mismatch_at(Index row, Index col) const {
    const Big difference = difference_at(row, col);
    return {row, col, static_cast<double>(difference),
            static_cast<double>(difference / size_of(at(expected_, row, col)))};
  }

  [[nodiscard]] Mismatch mismatch_in(Index system) const {
    Mismatch worst;
    for (Index i = 0; i < call_.k; ++i) {
      const Mismatch next = call_.side == Side::left ? mismatch_at(i, system) : mismatch_at(system, i);
      if (next.absolute > worst.absolute) worst = next;
    }
    return worst;
  }

  const Call& call_;
  const Relation& relation_;
  const Precision& precision_;
  FullCheckMemory& memory_;
  HostMatrix result_;
  HostMatrix expected_;
  Big root_of_depth_;
  Suspects suspects_;
};

}  // namespace

FullCheckMemory::FullCheckMemory(const Call& call) : expected(call), norms(is_rank_2k(call.family) ? 2 : 1) {
  for (Norms& term : norms) {
    term.rows.resize(static_cast<std::size_t>(call.m));
    term.cols.resize(static_cast<std::size_t>(call.n));
  }
  if (call.family != Family::trsm) return;
  residual.emplace(call);
  systems.resize(static_cast<std::size_t>(call.side == Side::left ? call.n : call.m));
}

std::optional<Mismatch> find_mismatch(const CpuBlas& blas, const Call& call, const Relation& relation,
                                      const Precision& precision, FullCheckMemory& memory) {
  return with_type(call.type, [&]<class T>(T) {
    FullCheck<T> check(call, relation, precision, memory);
    return memory.residual ? check.of_solve(blas, *memory.residual) : check.of_product();
  });
}

}  // namespace liftblas
