#include "blas/level3.hpp"

#include <algorithm>
#include <cstdio>

#include "blas/cost.hpp"
#include "blas/emulation.hpp"
#include "blas/kernel.hpp"
#include "blas/planner/holding.hpp"
#include "blas/self_test.hpp"
#include "blas/spread.hpp"
#include "blas/verify/verifier.hpp"
#include "gpu/route.hpp"
#include "system/signal_block.hpp"

namespace liftblas {

class Level3::TiledPlan final : public Plan {
 public:
  TiledPlan(const Level3& operation, const Route& route)
      : operation_(operation), call_(operation_.call_), route_(route), committed_(route.cards.size()) {}

  [[nodiscard]] std::string_view name() const override { return operation_.name(); }

  void run(Run& run) override {
    const auto for_each = [&](std::size_t pieces, FunctionRef<void(std::size_t)> piece) {
      run.for_each(pieces, piece);
    };
    if (gains_only_by_emulation() && defeats_emulation(call_, for_each)) throw Declined{Reason::unfit_input};
    // The second round follows a copy that has turned out to be stale.
    for (const bool takes_copies : {true, false}) {
      TiledCall::Memory memory{.held = held_operands(run)};
      memory.is_one_block = route_.counts_on_keeping && memory.held[largest_input_of(call_)] && is_thin_product(call_);
      std::vector<Candidate> doubted;
      if (takes_copies) doubted = take_kept_operands(run, call_, begun_, route_.cards[0].memory_bytes, memory);
      const Moment read_after = next_moment();
      if (!fit(run, memory)) throw Declined{Reason::no_memory};
      if (std::ranges::count(memory.is_filled, true) == 0) doubted.clear();
      if (route_.verify != Verify::off && !verifier_) verifier_.emplace(call_, run.options().math, for_each);
      if (!tiled_->run(run, memory, committed_, doubted)) continue;
      keep_operands(run, call_, read_after, memory);
      break;
    }
    needs_full_check_ = verifier_ && (route_.verify == Verify::full || !verifier_->passes_quick_check(for_each));
    if (needs_full_check_) verifier_->prepare_full_check();
  }

  bool recover() override {
    if (is_repaired_) return true;
    if (std::ranges::all_of(committed_, &Rect::empty, &Committed::rect)) return false;
    // A result that has not been checked is not handed out.
    verifier_ ? verifier_->restore() : tiled_->finish_on_cpu(operation_.blas_, committed_);
    return !verifier_;
  }

  bool conclude(Line& complaint) override {
    const std::optional<Mismatch> mismatch =
        needs_full_check_ ? verifier_->check_and_repair(operation_.blas_) : std::nullopt;
    if (!mismatch) return true;
    const SignalBlock signal_block;
    std::array<char, 96> differences{};
    std::snprintf(differences.data(), differences.size(), "absolute %.3g, relative %.3g", mismatch->absolute,
                  mismatch->relative);
    complaint << name_and_sizes(call_).text() << " at row " << mismatch->row + 1 << ", column " << mismatch->col + 1
              << " (largest difference: " << differences.data() << ")";
    is_repaired_ = true;
    return false;
  }

 private:
  [[nodiscard]] bool gains_only_by_emulation() const {
    if (route_.cards.front().emulated_flops == 0 || !has_emulated_part(call_)) return false;
    std::vector<Card> native(route_.cards.begin(), route_.cards.end());
    for (Card& card : native) card.emulated_flops = 0;
    return !still_pays(operation_, route_, native);
  }

  [[nodiscard]] OperandSet held_operands(const Run& run) const {
    if (route_.cards.size() > 1) return {};
    const Index memory_bytes = route_.cards[0].memory_bytes;
    const Keeper* const keeper = run.options().keeper;
    OperandSet held = operands_to_hold(call_, memory_bytes, keeper == nullptr ? INT64_MAX : keeper->least_bytes());
    // Those who wait may want the same factor, however small.
    if (const Operand larger = largest_input_of(call_); run.options().has_waiters && call_.family == Family::gemm)
      held[larger] = operands_to_hold(call_, memory_bytes, 0)[larger];
    return held;
  }

  bool fit(const Run& run, TiledCall::Memory& memory) {
    std::vector<DeviceBudget> budgets;
    for (const Card& card : route_.cards)
      budgets.push_back(budget_on(card, call_, route_.host, std::ssize(route_.cards), operation_.limits_));
    tiled_ = TiledCall::fit(call_, run.engine(), budgets, memory);
    // On a card that others have filled, small blocks may cost more than they gain.
    std::vector<Card> as_found(route_.cards.begin(), route_.cards.end());
    bool is_cramped = false;
    for (std::size_t card = 0; card < as_found.size(); ++card) {
      is_cramped |= budgets[card].limits.memory_bytes < as_found[card].memory_bytes / 2;
      as_found[card].memory_bytes = budgets[card].limits.memory_bytes;
    }
    return tiled_ && (!is_cramped || still_pays(operation_, route_, as_found));
  }

  Level3 operation_;
  const Call& call_;
  Route route_;
  Moment begun_ = next_moment();
  std::vector<Committed> committed_;
  // Both are complete before anything is committed.
  std::optional<TiledCall> tiled_;
  std::optional<Verifier> verifier_;
  bool needs_full_check_ = false;
  bool is_repaired_ = false;
};

double Level3::cpu_seconds(const Host& host) const { return liftblas::cpu_seconds(call_, host); }

std::optional<double> Level3::gpu_seconds(const Machine& machine, int cards) const {
  return liftblas::gpu_seconds(call_, machine, cards, limits_);
}

std::optional<HostBlock> Level3::largest_input() const { return block_of(call_, largest_input_of(call_)); }

std::optional<double> Level3::gpu_seconds_if_kept(const Machine& machine) const {
  const Operand largest = largest_input_of(call_);
  if (!operands_to_hold(call_, machine.cards[0].memory_bytes, 0)[largest]) return {};
  return liftblas::gpu_seconds(call_, machine, 1, limits_, {}, bytes_of(call_, largest));
}

void Level3::describe(Line& line) const {
  const auto add = [&](const char* key, auto letter) { line << key << static_cast<char>(letter); };
  const Family family = call_.family;
  line << " m=" << call_.m << " n=" << call_.n << " k=" << call_.k;
  if (has_side(family)) add(" side=", call_.side);
  if (family != Family::gemm) add(" uplo=", call_.uplo);
  if (!is_symmetric_product(family)) add(" trans=", call_.trans_a);
  if (family == Family::gemm || family == Family::gemmtr) add("", call_.trans_b);
  if (is_in_place(family)) add(" diag=", call_.diag);
}

SelfTest Level3::self_test() const { return product_self_test(call_.type); }

std::unique_ptr<Plan> Level3::plan(const Route& route) const { return std::make_unique<TiledPlan>(*this, route); }

Decision decide(const Call& call, const Machine& machine, const Situation& situation) {
  return decide(Level3(call, CpuBlas{}), machine, situation);
}

}  // namespace liftblas
