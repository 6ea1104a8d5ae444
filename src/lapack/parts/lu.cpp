#include "lapack/parts/parts.hpp"

namespace liftblas::lapack {
namespace {

constexpr Mask of_l{Uplo::lower, true}, of_u{Uplo::upper};

}  // namespace

Index factor_lu(const Parts& parts, const HostBlock& a, void* pivots) {
  if (a.cols <= least_panel_width || parts.fits(to_double(whole(a).area())))
    return parts.call(row_of("getrf"), a.rows, a.cols, a, pivots);
  const Index left = std::min(Parts::half_of(a.cols), a.rows);
  const Index info = factor_lu(parts, a.block({{0, a.rows}, {0, left}}), pivots),
              later = continue_lu(parts, a, pivots, left);
  return info != 0 ? info : later;
}

Index continue_lu(const Parts& parts, const HostBlock& a, void* pivots, Index done) {
  const Range rows{0, a.rows}, head = rows.before(done), tail = rows.from(done), right{done, a.cols};
  parts.swap_rows(a.block({rows, right}), pivots, head);
  parts.solve(Side::left, a.block({head, head}).with(of_l), Op::none, a.block({head, right}));
  if (tail.empty() || right.empty()) return 0;
  parts.multiply(Op::none, a.block({tail, head}), Op::none, a.block({head, right}), a.block({tail, right}), {-1}, one);
  const Index info = factor_lu(parts, a.block({tail, right}), parts.after(pivots, done));
  const Range steps = tail.before(a.cols);
  for (Index step = steps.begin; step < steps.end; ++step)
    parts.set_integer(pivots, step, parts.integer_at(pivots, step) + done);
  parts.swap_rows(a.block({rows, head}), pivots, steps);
  return info == 0 ? 0 : info + done;
}

Index resume_lu(const Parts& parts, const HostBlock& a, void* pivots, Index done) {
  parts.swap_rows(a.block({{0, a.rows}, {0, done}}), pivots, {done, std::min(a.rows, a.cols)}, true);
  return continue_lu(parts, a, pivots, done);
}

void solve_lu(const Parts& parts, const HostBlock& a, void* pivots, Op op, const HostBlock& b) {
  if (op == Op::none) parts.swap_rows(b, pivots, {0, a.rows});
  parts.solve(Side::left, a.with(op == Op::none ? of_l : of_u), op, b);
  parts.solve(Side::left, a.with(op == Op::none ? of_u : of_l), op, b);
  if (op != Op::none) parts.swap_rows(b, pivots, {0, a.rows}, true);
}

// X L = inverse(U), from the last columns on. Each panel of L moves aside for its part of X.
Index invert_lu(const Parts& parts, const HostBlock& a, void* pivots) {
  const Index n = a.rows, width = std::min<Index>(2048, ceil_div(n, 8));
  const HostBuffer room = parts.allocate(n * width);
  if (const Index info = invert_triangle(parts, a.with(of_u)); info != 0) return info;
  const Range all{0, n};
  for (Index first = (n - 1) / width * width; first >= 0; first -= width) {
    const Range cols = all.from(first).before(first + width), later = all.from(cols.end);
    const HostBlock stored = a.block({all.from(first), cols}).with(of_l), panel = parts.matrix_in(room, stored);
    copy_referenced(stored, panel, whole(stored));
    parts.clear(stored);
    const Range own{0, cols.size()};
    parts.multiply(Op::none, a.block({all, later}), Op::none, panel.block({{own.end, panel.rows}, own}),
                   a.block({all, cols}), {-1}, one);
    parts.solve(Side::right, panel.block({own, own}).with(of_l), Op::none, a.block({all, cols}));
  }
  for (Index col = n - 2; col >= 0; --col) {
    const Index partner = parts.integer_at(pivots, col) - 1;
    if (partner != col) std::swap_ranges(a.at(0, col), a.at(n, col), a.at(0, partner));
  }
  return 0;
}

}  // namespace liftblas::lapack
