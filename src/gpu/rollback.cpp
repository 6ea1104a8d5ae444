#include "gpu/rollback.hpp"

#include <cstring>
#include <utility>

namespace liftblas {
namespace {

template <class Change>
void inside_access(Run& run, const Change& change) {
  run.enter_access();
  change();
  run.access().leave();
}

}  // namespace

Rollback::Copy::Copy(Access& access, const HostBlock& input, HostBuffer buffer)
    : access(access), input(input), buffer(std::move(buffer)), copy(input) {
  copy.data = this->buffer.data();
  copy.ld = input.rows;
  // Pieces are about a huge page, so that two threads seldom clear the same one, unless there would be too many.
  const Index elements = std::max((2 << 20) / input.element_size,
                                  ceil_div(input.rows * input.cols, static_cast<Index>(CopyPool::most_pieces / 2)));
  rows_a_piece = std::min(input.rows, elements);
  cols_a_piece = ceil_div(elements, input.rows);
  is_made = std::vector<std::atomic<bool>>(ceil_div(input.rows, rows_a_piece) * ceil_div(input.cols, cols_a_piece));
}

void Rollback::Copy::run(std::size_t piece) const noexcept {
  if (!access.try_enter()) return;
  make(piece);
  access.leave();
}

void Rollback::Copy::make(std::size_t piece) const {
  if (is_made[piece].exchange(true)) return;
  const Index bands = ceil_div(input.rows, rows_a_piece);
  const Index row = static_cast<Index>(piece) % bands * rows_a_piece;
  const Index col = static_cast<Index>(piece) / bands * cols_a_piece;
  copy_referenced(input, copy, whole(input).within({{row, row + rows_a_piece}, {col, col + cols_a_piece}}));
}

HostBlock Rollback::keep(Run& run, const HostBlock& input) {
  if (whole(input).empty()) return input;
  const auto for_each = [&](std::size_t pieces, FunctionRef<void(std::size_t)> piece) { run.for_each(pieces, piece); };
  HostBuffer buffer = run.engine().host_buffers().take(whole(input).area() * input.element_size, for_each);
  return copies_.emplace_back(run.access(), input, std::move(buffer)).copy;
}

void Rollback::copy_meanwhile(Run& run) {
  for (Copy& copy : copies_) {
    if (!std::exchange(copy.is_offered, true)) run.engine().pool().offer(copy, copy.is_made.size());
  }
}

void Rollback::defer(void* place, const void* value, std::size_t bytes) {
  const auto* const first = static_cast<const std::byte*>(value);
  deferred_.push_back({place, {first, first + bytes}});
}

void Rollback::begin(Run& run) {
  if (stage_ != untouched) return;
  for (Copy& copy : copies_) {
    run.engine().pool().withdraw(copy);
    copy.is_offered = true;
    std::vector<std::size_t> left;
    for (std::size_t piece = 0; piece < copy.is_made.size(); ++piece) {
      if (!copy.is_made[piece]) left.push_back(piece);
    }
    run.for_each(left.size(), [&](std::size_t index) { copy.make(left[index]); });
  }
  enter_stage(run, writing);
}

void Rollback::end(Run& run) { enter_stage(run, ended); }

void Rollback::enter_stage(Run& run, Stage stage) {
  inside_access(run, [&] { stage_ = stage; });
}

void Rollback::begin_columns(Run& run, const HostBlock& output) {
  inside_access(run, [&] { std::tie(by_columns_, progress_) = std::pair(output, Committed{}); });
}

HostMatrix Rollback::saved_from(Index col) const {
  return {of_saved_.data() - col * by_columns_.rows * by_columns_.element_size, by_columns_.rows,
          by_columns_.element_size, by_columns_.mask};
}

// No later range is longer than the first.
void Rollback::save_columns(Run& run, Range cols) {
  const Index rows = by_columns_.rows,
              rows_a_piece = std::max<Index>((2 << 20) / by_columns_.element_size / cols.size(), 1);
  if (!saved_cols_) of_saved_ = HostBuffer(static_cast<std::size_t>(rows * cols.size() * by_columns_.element_size));
  inside_access(run, [&] { saved_cols_ = cols.before(cols.begin); });
  run.for_each(static_cast<std::size_t>(ceil_div(rows, rows_a_piece)), [&](std::size_t piece) {
    const Index first = static_cast<Index>(piece) * rows_a_piece;
    copy_referenced(by_columns_, saved_from(cols.begin), {Range{first, rows}.before(first + rows_a_piece), cols});
  });
  inside_access(run, [&] { saved_cols_ = cols; });
}

Index Rollback::restore_columns() const {
  if (!saved_cols_) return by_columns_.rows == 0 ? 0 : progress_.elements / by_columns_.rows;
  copy_referenced(saved_from(saved_cols_->begin), by_columns_, {{0, by_columns_.rows}, *saved_cols_});
  return saved_cols_->begin;
}

void Rollback::leave(Run& run) {
  for (const Copy& copy : copies_) run.engine().pool().withdraw(copy);
  if (stage_ == writing) return;
  for (Copy& copy : copies_) run.engine().host_buffers().give_back(std::move(copy.buffer));
}

void Rollback::write_deferred() const {
  for (const auto& [place, value] : deferred_) std::ranges::copy(value, static_cast<std::byte*>(place));
}

void Rollback::restore_inputs() const {
  if (stage_ != writing) return;
  for (const Copy& kept : copies_) copy_referenced(kept.copy, kept.input, whole(kept.input));
}

}  // namespace liftblas
