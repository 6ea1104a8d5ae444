#include "core/summary.hpp"

#include <atomic>
#include <map>

#include "system/text.hpp"

namespace liftblas {
namespace {

// Other threads may be adding to it.
template <class Number>
Number current(const Number& sum) {
  return std::atomic_ref(const_cast<Number&>(sum)).load(std::memory_order_acquire);
}

std::string table_row(std::string_view name, const std::array<std::string, 6>& cells) {
  constexpr std::size_t width = 12;
  std::string line = "\n  " + std::string(name) + std::string(8 - name.size(), ' ');
  for (const std::string& cell : cells) line.append(cell.size() < width ? width - cell.size() : 1, ' ').append(cell);
  return line;
}

}  // namespace

void CallTotals::add(const Operation& operation, Reason reason, double seconds) {
  by_reason_[static_cast<std::size_t>(reason)].add_call(seconds, operation.flops());
  // Only a summary shows the routines, and calls are timed for it.
  if (seconds == 0) return;
  if (RoutineTally* const row = row_in(by_routine_, operation.name(), "", [](RoutineTally& /*row*/) {}))
    (means_gpu(reason) ? row->gpu : row->cpu).add_call(seconds, operation.flops());
}

void CallTotals::after_fork_in_child() {
  by_reason_ = {};
  // A free row is left alone, which spares the child the copy of its page.
  for (RoutineTally& row : by_routine_) {
    if (row.key != 0) row = {};
  }
}

liftblas_counters CallTotals::counters() const {
  liftblas_counters counters{};
  for (int index = 0; index < reason_count; ++index) {
    const bool took_gpu = means_gpu(static_cast<Reason>(index));
    (took_gpu ? counters.gpu_calls : counters.cpu_calls) += current(by_reason_[index].calls);
    (took_gpu ? counters.gpu_flops : counters.cpu_flops) += current(by_reason_[index].flops);
  }
  return counters;
}

std::string CallTotals::summary() const {
  std::map<std::string, std::string> rows;
  for (const auto& [key, routine, gpu, cpu] : by_routine_) {
    if (current(gpu.calls) + current(cpu.calls) == 0) continue;
    const std::string name = routine.data();
    // The types of one routine stand together.
    rows[name.substr(std::min<std::size_t>(name.size(), 1)) + " " + name] =
        table_row(name, {std::to_string(current(gpu.calls)), fixed(current(gpu.seconds), 3),
                         fixed(current(gpu.flops) * 1e-9, 1), std::to_string(current(cpu.calls)),
                         fixed(current(cpu.seconds), 3), fixed(current(cpu.flops) * 1e-9, 1)});
  }
  if (rows.empty()) return "";
  std::string text =
      table_row("routine", {"GPU calls", "GPU seconds", "GPU Gflop", "CPU calls", "CPU seconds", "CPU Gflop"});
  for (const auto& [order, row] : rows) text += row;
  for (int index = 0; index < reason_count; ++index) {
    const auto reason = static_cast<Reason>(index);
    const std::int64_t calls = current(by_reason_[index].calls);
    if (calls > 0 && !means_gpu(reason))
      text += "\n  " + std::to_string(calls) + " on the CPU, " + name_of(reason) + ": " + explanation_of(reason);
  }
  return text;
}

}  // namespace liftblas
