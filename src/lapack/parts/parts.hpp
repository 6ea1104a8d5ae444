// A LAPACK call as a series of smaller calls on the caller's own matrices, from the caller's thread. Each is routed and
// completed by itself, so the series needs no copy, uses every card, and gets past any failure. Without an offloader
// all of them run on the CPU, and nothing is allocated.
#pragma once

#include "blas/cpu_blas.hpp"
#include "blas/planner/tiling.hpp"
#include "lapack/cost.hpp"
#include "lapack/solver.hpp"

namespace liftblas::lapack {

// The libraries that would have served the caller.
struct CpuSide {
  const CpuBlas* blas = nullptr;
  CpuLapack lapack;
};

// A triangle is a block with a mask, which also says whether its diagonal is ones.
class Parts {
 public:
  Parts(const Arguments& call, const CpuSide& cpu, std::optional<Offloader> offloader = {}, TilingLimits limits = {})
      : type_(call.type), cpu_(cpu), offloader_(offloader), limits_(limits) {}

  [[nodiscard]] Type type() const { return type_; }
  // Whether so many elements can be one call's on the card.
  [[nodiscard]] bool fits(double elements) const;
  [[nodiscard]] static Index half_of(Index size) { return round_up(size / 2, size > 2048 ? 256 : 8); }

  void multiply(Op op_a, const HostBlock& a, Op op_b, const HostBlock& b, const HostBlock& c, Scalar alpha,
                Scalar beta) const;
  // triangle = alpha op(a) op(a)^H + beta triangle
  void add_gram(Op op, const HostBlock& a, const HostBlock& triangle, Scalar alpha, Scalar beta = one) const;
  void multiply(Side side, const HostBlock& triangle, Op op, const HostBlock& b) const {
    in_place(Family::trmm, side, triangle, op, b, one);
  }
  void solve(Side side, const HostBlock& triangle, Op op, const HostBlock& b, Scalar alpha = one) const {
    in_place(Family::trsm, side, triangle, op, b, alpha);
  }

  // A row of the table, with its arguments but INFO, which it returns. A block stands for its leading dimension too.
  template <class... Values>
  Index call(std::size_t row, Values... values) const {  // NOLINT(modernize-use-nodiscard): some cannot fail
    Index info = 0;
    const Addresses all(values..., info);
    run({row, type_}, all.list());
    return cpu_.blas->is_ilp64 ? info : static_cast<std::int32_t>(info);
  }

  // The caller's integers.
  [[nodiscard]] std::byte* after(void* integers, Index count) const;
  [[nodiscard]] Index integer_at(void* integers, Index index) const;
  void set_integer(void* integers, Index index, Index value) const;
  // By the pivots of `steps`, or to undo that.
  void swap_rows(const HostBlock& matrix, void* pivots, Range steps, bool undoes = false) const;

  [[nodiscard]] Number element(const HostBlock& matrix, Index row, Index col) const;
  void set_element(const HostBlock& matrix, Index row, Index col, Number value) const;
  // Within its mask.
  void clear(const HostBlock& matrix) const;

  // Before anything is written, since it throws std::bad_alloc.
  [[nodiscard]] HostBuffer allocate(Index elements) const;
  [[nodiscard]] HostBlock matrix_in(const HostBuffer& buffer, Extent extent) const {
    return {{buffer.data(), std::max<Index>(extent.rows, 1), element_size(type_)}, extent};
  }

 private:
  // An integer of 64 bits serves as one of 32 too.
  class Addresses {
   public:
    template <class... Values>
    explicit Addresses(Values&... values) {
      (add(values), ...);
    }
    [[nodiscard]] std::span<void* const> list() const { return std::span(all_).first(count_); }

   private:
    void add(void* address) { all_[count_++] = address; }
    void add(Index& value) { add(&value); }
    void add(char& letter) { add(&letter); }
    void add(Uplo& letter) { add(&letter); }
    void add(Diag& letter) { add(&letter); }
    void add(HostBlock& matrix) {
      add(matrix.data);
      add(matrix.ld);
    }

    std::array<void*, most_arguments> all_{};
    std::size_t count_ = 0;
  };

  void run(Symbol symbol, std::span<void* const> addresses) const;
  void run(const Call& call) const;
  void in_place(Family family, Side side, const HostBlock& triangle, Op op, const HostBlock& b, Scalar alpha) const;
  [[nodiscard]] Op for_type(Op op) const { return op == Op::adjoint && !is_complex(type_) ? Op::transpose : op; }

  Type type_;
  const CpuSide& cpu_;
  std::optional<Offloader> offloader_;
  TilingLimits limits_;
};

// The algorithms. Those that return a number return INFO. The ones that go on are given how many columns are final.

Index factor_lu(const Parts& parts, const HostBlock& a, void* pivots);
Index continue_lu(const Parts& parts, const HostBlock& a, void* pivots, Index done);
// After a commit that broke off, whose columns have had all the pivots' swaps.
Index resume_lu(const Parts& parts, const HostBlock& a, void* pivots, Index done);
void solve_lu(const Parts& parts, const HostBlock& a, void* pivots, Op op, const HostBlock& b);
Index invert_lu(const Parts& parts, const HostBlock& a, void* pivots);

Index factor_cholesky(const Parts& parts, const HostBlock& triangle);
Index continue_cholesky(const Parts& parts, const HostBlock& triangle, Index done);
void solve_cholesky(const Parts& parts, const HostBlock& factor, const HostBlock& b);
Index invert_cholesky(const Parts& parts, const HostBlock& factor);

Index solve_triangle(const Parts& parts, const HostBlock& triangle, Op op, const HostBlock& b);
Index invert_triangle(const Parts& parts, const HostBlock& triangle);

// `tau` is a column.
void factor_qr(const Parts& parts, const HostBlock& a, const HostBlock& tau);
void apply_q(const Parts& parts, const HostBlock& reflectors, const HostBlock& tau, Side side, Op op,
             const HostBlock& c);
void form_q(const Parts& parts, const HostBlock& a, const HostBlock& tau);
// For a tall matrix. It fails, with nothing written, where LAPACK would scale the problem.
std::optional<Index> solve_least_squares(const Parts& parts, const HostBlock& a, const HostBlock& b);

}  // namespace liftblas::lapack
