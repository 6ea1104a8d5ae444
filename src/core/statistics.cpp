#include "core/statistics.hpp"

#include <initializer_list>

#include "system/text.hpp"

namespace liftblas {
namespace {

std::string row(std::string_view name, std::initializer_list<std::string> cells) {
  constexpr std::size_t width = 12;
  std::string line = "\n  " + std::string(name) + std::string(8 - name.size(), ' ');
  for (const std::string& cell : cells) line.append(cell.size() < width ? width - cell.size() : 1, ' ').append(cell);
  return line;
}

}  // namespace

void Statistics::add(const Call& call, Reason reason, double seconds) {
  Sides& sides = routines_[slot_of(call.family, call.type)];
  Tally& tally = means_gpu(reason) ? sides.gpu : sides.cpu;
  ++tally.calls;
  if (has_work(call)) tally.flops += flops(call);
  if (seconds == 0) return;
  tally.seconds += seconds;
  ++reasons_[static_cast<std::size_t>(reason)];
}

void Statistics::clear() {
  for (Sides& sides : routines_) {
    for (Tally* tally : {&sides.gpu, &sides.cpu}) {
      tally->calls = 0;
      tally->flops = tally->seconds = 0;
    }
  }
  for (std::atomic<std::uint64_t>& count : reasons_) count = 0;
}

liftblas_counters Statistics::counters() const {
  liftblas_counters counters{};
  for (const auto& [gpu, cpu] : routines_) {
    counters.gpu_calls += gpu.calls;
    counters.cpu_calls += cpu.calls;
    counters.gpu_flops += gpu.flops;
    counters.cpu_flops += cpu.flops;
  }
  return counters;
}

std::string Statistics::summary() const {
  std::string text;
  for (const Routine routine : all_routines) {
    const auto& [gpu, cpu] = routines_[slot_of(routine.family, routine.type)];
    if (gpu.calls + cpu.calls == 0) continue;
    text += row(name_of(routine.family, routine.type).c_str(),
                {std::to_string(gpu.calls), fixed(gpu.seconds, 3), fixed(gpu.flops * 1e-9, 1),
                 std::to_string(cpu.calls), fixed(cpu.seconds, 3), fixed(cpu.flops * 1e-9, 1)});
  }
  if (text.empty()) return text;
  text = row("routine", {"GPU calls", "GPU seconds", "GPU Gflop", "CPU calls", "CPU seconds", "CPU Gflop"}) + text;
  for (std::size_t index = 0; index < reasons_.size(); ++index) {
    const auto reason = static_cast<Reason>(index);
    if (reasons_[index] == 0 || means_gpu(reason)) continue;
    text +=
        "\n  " + std::to_string(reasons_[index]) + " on the CPU, " + name_of(reason) + ": " + explanation_of(reason);
  }
  return text;
}

}  // namespace liftblas
