#include "gpu/script.hpp"

#include <cmath>
#include <cstring>
#include <utility>

#include "gpu/keeping/keeper.hpp"

namespace liftblas {
namespace {

HostBlock packed_like(const DeviceMatrix& matrix, const void* data) {
  return {{static_cast<std::byte*>(const_cast<void*>(data)), matrix.rows, matrix.element_size}, matrix};
}

}  // namespace

Script::Script(Run& run, Rollback& rollback, Type type, Index budget, Volume volume)
    : run_(run),
      rollback_(rollback),
      type_(type),
      budget_(budget),
      outputs_(type),
      pipeline_(run.open(0, {.up = volume.up, .down = volume.down, .overlaps = false}, rollback.progress())) {}

Script::~Script() {
  // Copies that are under way refer to the scans.
  pipeline_.finish_copies();
  rollback_.leave(run_);
}

DeviceMatrix Script::scratch(Index rows, Index cols, Type type) {
  DeviceMatrix matrix = allocate({rows, cols}, element_size(type));
  matrix.type = type;
  most_elements_ = std::max(most_elements_, matrix.ld * cols);
  return matrix;
}

DeviceMatrix Script::allocate(Extent extent, Index size) {
  const auto [rows, cols] = extent;
  const Index ld = cols == 1 ? std::max<Index>(rows, 1) : leading_dimension(std::max<Index>(rows, 1));
  const Index bytes = round_up(ld * std::max<Index>(cols, 1) * size, device_alignment);
  Index budget = budget_;
  // Small buffers share a block.
  const Index spare = std::max<Index>(0, std::min<Index>(budget / 8, 2 << 20) - bytes);
  if (!buffers_.emplace_back(device().allocate(bytes, budget, spare))) throw Declined{Reason::no_memory};
  return {{buffers_.back().address(), ld}, {rows, cols}, size};
}

DeviceBuffer Script::take_last_buffer() {
  DeviceBuffer buffer = std::move(buffers_.back());
  buffers_.pop_back();
  return buffer;
}

void Script::expect_input(const HostBlock& input) {
  if (const Keeper* const keeper = run_.options().keeper) keeper->expect(run_, input);
}

std::optional<Store::Entry> Script::find_kept(const HostBlock& input, Scan* scan) {
  Keeper* const keeper = run_.options().keeper;
  std::optional<Candidate> candidate = keeper == nullptr ? std::nullopt : keeper->find(*this, input, scan);
  if (!candidate || !candidate->proves_same(run_)) return {};
  keeper->note_use(input);
  return std::move(candidate->entry);
}

void Script::note_copy(const HostBlock& matrix, const DeviceView& on_card, bool is_result) {
  const Keeper* const keeper = run_.options().keeper;
  std::erase_if(copies_,
                [&](const Copy& old) { return old.address == on_card.address || old.matrix.data == matrix.data; });
  if (keeper != nullptr && keeper->is_worth_keeping(matrix) && on_card.ld == leading_dimension(matrix.rows))
    copies_.push_back({matrix, on_card.address, is_result});
}

// A step may have overwritten one. Its hash will show that.
void Script::leave_copies_in_store() {
  for (auto& [input, entry] : borrowed_) run_.options().keeper->keep(run_, input, std::move(entry));
  for (const auto& [matrix, address, is_result] : copies_) {
    const auto buffer = std::ranges::find_if(
        buffers_, [address = address](const DeviceBuffer& each) { return each && each.address() == address; });
    if (buffer != buffers_.end())
      run_.options().keeper->keep(run_, matrix, {matrix, {}, std::move(*buffer)}, is_result);
  }
}

DeviceMatrix Script::borrow(const HostBlock& input) {
  expect_input(input);
  if (std::optional<Store::Entry> kept = find_kept(input, nullptr))
    return {borrowed_.emplace_back(input, std::move(*kept)).second.view(), input, input.element_size, type_};
  const DeviceMatrix matrix = scratch(input.rows, input.cols);
  pipeline_.upload({input, whole(input), matrix, pipeline_.added()});
  note_copy(input, matrix, false);
  return matrix;
}

DeviceMatrix Script::upload(const HostBlock& input) {
  const DeviceMatrix matrix = scratch(input.rows, input.cols);
  upload(input, matrix);
  return matrix;
}

void Script::upload(const HostBlock& input, const DeviceMatrix& into) { upload_scanned(input, into, tiny()); }

void Script::upload_however_small(const HostBlock& input, const DeviceMatrix& into) { upload_scanned(input, into, 0); }

void Script::upload_scanned(const HostBlock& input, const DeviceMatrix& into, double least) {
  if (whole(input).empty()) return;
  Scan scan(type_);
  if (std::optional<Store::Entry> kept = find_kept(input, &scan)) {
    step(steps::Copy{Op::none, DeviceMatrix{kept->view(), input}, into.top_left(input.rows, input.cols)});
    run_.options().keeper->keep(run_, input, std::move(*kept));
    return inputs_.emplace_back(type_, into.address, least).scan.add(scan.all());
  }
  pipeline_.upload(
      {input, whole(input), into, pipeline_.added(), false, &inputs_.emplace_back(type_, into.address, least).scan});
  note_copy(input, into, false);
}

void Script::check_inputs() {
  if (checked_inputs_ == inputs_.size()) return;
  wait();
  for (; checked_inputs_ < inputs_.size(); ++checked_inputs_) {
    const Input& input = inputs_[checked_inputs_];
    const double largest = input.scan.largest();
    if (!(largest <= huge()) || (largest > 0 && largest < input.least)) throw Declined{Reason::unfit_input};
  }
}

double Script::largest_in(const DeviceMatrix& matrix) {
  check_inputs();
  const auto input = std::ranges::find(inputs_, matrix.address, &Input::address);
  return input == inputs_.end() ? 0 : input->scan.largest();
}

double Script::smallest_input() {
  check_inputs();
  double smallest = 0;
  for (const auto& [scan, address, least] : inputs_) {
    if (scan.smallest() > 0 && (smallest == 0 || scan.smallest() < smallest)) smallest = scan.smallest();
  }
  return smallest;
}

void Script::read(void* to, const void* from, std::size_t bytes) {
  if (bytes == 0) return;
  run_.enter_access();
  std::memcpy(to, from, bytes);
  run_.access().leave();
}

void Script::put(const void* from, const DeviceMatrix& into) {
  if (whole(into).empty()) return;
  const auto* const first = static_cast<const std::byte*>(from);
  const void* const copy = in_transit_.emplace_back(first, first + whole(into).area() * into.element_size).data();
  pipeline_.upload({packed_like(into, copy), whole(into), into, pipeline_.added()});
}

void Script::fetch(std::span<const std::pair<DeviceMatrix, void*>> parts) {
  check_inputs();
  // No part waits for another.
  const Prerequisites earlier = pipeline_.added();
  for (const auto& [from, into] : parts) {
    if (!whole(from).empty()) pipeline_.download({packed_like(from, into), whole(from), from, earlier});
  }
  wait();
}

void Script::compute(Compute step) {
  check_inputs();
  rollback_.copy_meanwhile(run_);
  step.after = pipeline_.added();
  pipeline_.compute(std::move(step));
}

liftblas_step_outcome Script::add_step(AnyStep step) {
  bool has_work = true;
  step.for_each_operand([&](const steps::Operand& operand) {
    has_work &= operand.place.rows > 0 && operand.place.cols > 0;
    if (operand.form == steps::matrix && operand.place.ld > INT32_MAX) throw Declined{Reason::no_solver};
  });
  if (!has_work) return {};
  const std::optional<Index> bytes = step.needs() == steps::Needs::nothing ? 0 : device().prepare_step(step);
  if (!bytes) throw Declined{Reason::no_solver};
  const Temporaries temporaries(*this);
  step.workspace = *bytes == 0 ? nullptr : allocate({*bytes, 1}, 1).data();
  step.workspace_bytes = static_cast<std::size_t>(*bytes);
  Line label;
  step.visit([&](const auto& own) {
    label << letter_of(step.type) << own.traits.name << " m=" << own.a.rows << " n=" << own.a.cols;
  });
  liftblas_step_outcome outcome{};
  if (step.needs() < steps::Needs::answer) {
    compute({.launch = [step](Device& device) { device.queue_step(step); }, .label = std::string(label.text())});
  } else {
    compute({.launch = [&](Device& device) { outcome = device.run_step(step); }, .label = std::string(label.text())});
    wait();
  }
  return outcome;
}

void Script::wait() {
  try {
    run_.finish();
    in_transit_.clear();
  } catch (...) {
    // They may refer to memory that the unwinding frees.
    pipeline_.finish_copies();
    throw;
  }
}

void Script::on_host(FunctionRef<void()> step) {
  while (pipeline_.advance()) run_.engine().heartbeat().beat();
  run_.options().on_callers_thread(step);
}

void Script::expect_output(const HostBlock& output) {
  if (!whole(output).empty()) run_.prefault(output, output, false);
}

void Script::commit(const HostBlock& output, const DeviceMatrix& from) {
  check_inputs();
  // The steps go first, so that the inputs are copied while the card works.
  while (pipeline_.advance()) run_.engine().heartbeat().beat();
  rollback_.begin(run_);
  if (!whole(output).empty()) pipeline_.download({output, whole(output), from, pipeline_.added(), false, &outputs_});
  note_copy(output, from, true);
}

void Script::commit_by_columns(const HostBlock& output, const DeviceMatrix& from) {
  finish_commits();
  rollback_.begin_columns(run_, output);
  const Index column_bytes = output.rows * output.element_size, slice_bytes = pipeline_.download_slice_bytes();
  const bool are_long = column_bytes > slice_bytes;
  const Index width = are_long ? ceil_div(8 * slice_bytes, column_bytes) : output.cols;
  for (Index first = 0; first < output.cols; first += width) {
    const Rect part{{0, output.rows}, Range{first, output.cols}.before(first + width)};
    if (are_long) rollback_.save_columns(run_, part.cols);
    pipeline_.download({output, part, from.block(part), pipeline_.added()});
    wait();
  }
  note_copy(output, from, true);
}

void Script::finish_commits() {
  check_inputs();
  wait();
  rollback_.begin(run_);
  if (!std::isfinite(outputs_.largest())) throw Declined{Reason::unfit_input};
}

}  // namespace liftblas
