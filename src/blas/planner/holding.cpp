#include "blas/planner/holding.hpp"

#include "gpu/script.hpp"

namespace liftblas {
namespace {

bool has_own_b(const Call& call) { return !is_in_place(call.family) && !shares_factor(call); }

}  // namespace

Operand largest_input_of(const Call& call) {
  return has_own_b(call) && bytes_of(call, Operand::b) > bytes_of(call, Operand::a) ? Operand::b : Operand::a;
}

bool is_thin_product(const Call& call) {
  const double all = bytes_of(call, Operand::a) + bytes_of(call, Operand::b) + bytes_of(call, Operand::c);
  const double rest = all - bytes_of(call, largest_input_of(call));
  return call.family == Family::gemm && rest < std::min(all / 16, 16e6);
}

OperandSet operands_to_hold(const Call& call, Index memory_bytes, Index least_bytes) {
  const Operand largest = largest_input_of(call);
  OperandSet held{};
  Index room = memory_bytes / 2;
  for (const Operand operand : {largest, largest == Operand::a ? Operand::b : Operand::a, Operand::c}) {
    const HostBlock matrix = block_of(call, operand);
    held[operand] = (operand != Operand::b || has_own_b(call)) &&
                    std::max(matrix.rows, matrix.cols) <= largest_extent && bytes_of(matrix) >= least_bytes &&
                    held_bytes(call, operand) <= room;
    if (held[operand]) room -= held_bytes(call, operand);
  }
  return held;
}

std::vector<Candidate> take_kept_operands(Run& run, const Call& call, Moment begun, Index memory_bytes,
                                          TiledCall::Memory& memory) {
  Keeper* const keeper = run.options().keeper;
  OperandSet is_expected{};
  for (const Operand operand : all_operands) {
    if (!memory.held[operand] || (operand == Operand::c && !reads_result(call))) continue;
    const HostBlock input = block_of(call, operand);
    const auto is_as_good_as_read = [&](const Store::Entry& entry) {
      return operand != Operand::c && begun < entry.read_after && is_same_view(entry.block, input);
    };
    memory.entries[operand] = run.engine().device(0).store().take(is_as_good_as_read);
    memory.is_filled[operand] = memory.entries[operand].has_value();
    is_expected[operand] = !memory.is_filled[operand] && keeper != nullptr && keeper->expect(run, input);
  }
  std::vector<Candidate> doubted;
  if (std::ranges::count(is_expected, true) == 0) return doubted;
  Rollback unused;
  Script script(run, unused, call.type, memory_bytes, {});
  for (const Operand operand : all_operands) {
    std::optional<Candidate> found =
        is_expected[operand] ? keeper->find(script, block_of(call, operand), nullptr) : std::nullopt;
    if (!found) continue;
    memory.entries[operand] = std::move(found->entry);
    memory.is_filled[operand] = true;
    doubted.push_back(std::move(*found));
  }
  return doubted;
}

void keep_operands(Run& run, const Call& call, Moment read_after, TiledCall::Memory& memory) {
  const Keeper* const keeper = run.options().keeper;
  for (const Operand operand : all_operands) {
    std::optional<Store::Entry>& entry = memory.entries[operand];
    if (!entry) continue;
    const HostBlock matrix = block_of(call, operand);
    if (operand == Operand::c) {
      entry = {matrix, {}, std::move(entry->buffer)};
    } else if (!memory.is_filled[operand] && call.family == Family::gemm) {
      entry->read_after = read_after;
    }
    if (keeper == nullptr) {
      run.engine().device(0).store().put(std::move(*entry));
      continue;
    }
    if (memory.is_filled[operand]) keeper->note_use(matrix);
    keeper->keep(run, matrix, std::move(*entry), operand == Operand::c);
  }
}

}  // namespace liftblas
