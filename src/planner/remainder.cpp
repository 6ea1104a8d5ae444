#include "planner/remainder.hpp"

#include <algorithm>

#include "blas/decompose.hpp"

namespace liftblas {
namespace {

// What is left of `rect` after `done` elements, in commit order: the rest of one column, then whole columns.
std::array<Rect, 2> uncommitted(const Rect& rect, Index done, bool backward) {
  const Index whole_cols = done / rect.rows.size();
  const Index rows = done % rect.rows.size();
  const Index begun_cols = whole_cols + (rows > 0 ? 1 : 0);
  if (backward) {
    const Index edge = rect.cols.end - begun_cols;
    return {{{rect.rows.before(rect.rows.end - rows), {edge, rect.cols.end - whole_cols}},
             {rect.rows, rect.cols.before(edge)}}};
  }
  const Index edge = rect.cols.begin + begun_cols;
  return {{{rect.rows.from(rect.rows.begin + rows), {rect.cols.begin + whole_cols, edge}},
           {rect.rows, rect.cols.from(edge)}}};
}

}  // namespace

void finish_on_cpu(const CpuBlas& blas, const Call& call, const Plan& plan, std::span<const Progress> progress) {
  const auto is_untouched = [](const Progress& share) { return share.transfers == 0 && share.elements == 0; };
  if (std::all_of(progress.begin(), progress.end(), is_untouched)) return run_on_cpu(blas, call);

  for (std::size_t share = 0; share < plan.shares.size(); ++share) {
    const std::vector<Transfer>& downloads = plan.shares[share].downloads;
    for (std::size_t step = progress[share].transfers; step < downloads.size(); ++step) {
      const Index done = step == progress[share].transfers ? progress[share].elements : 0;
      for (const Rect& rect : uncommitted(downloads[step].rect, done, plan.commits_backward)) {
        for (const BlockCall& part : exact_calls(call, rect)) run_on_cpu(blas, in_host_memory(call, part));
      }
    }
  }
}

}  // namespace liftblas
