#include "lapack/operation.hpp"

#include "lapack/sample.hpp"

namespace liftblas::lapack {
namespace {

// Large enough for the card's blocked kernels to show a fault, and done in a moment.
constexpr Index order_of_self_test = 40;

class RoutinePlan final : public Plan {
 public:
  RoutinePlan(const Arguments& arguments, Index budget, Trust trust)
      : arguments_(arguments),
        routine_(maker_of(arguments.symbol).on_heap(arguments)),
        name_(arguments.symbol.name()),
        budget_(budget),
        trust_(trust) {}

  [[nodiscard]] std::string_view name() const override { return name_.data(); }

  void run(Run& run) override {
    const Effort effort = routine_->effort();
    const auto bytes = [&](double elements) {
      return static_cast<Index>(elements) * element_size(arguments_.symbol.type);
    };
    Solver solver(run, commitment_, arguments_, budget_, {bytes(effort.up), bytes(effort.down)}, trust_);
    try {
      routine_->run(solver);
    } catch (const WrongResult& wrong) {
      // Only those who have asked for verification are told that the card is at fault.
      if (!trust_.verifies_all) throw Declined{Reason::inaccurate};
      excess_ = wrong.excess;
      return;
    }
    solver.finish_commits();
    solver.deliver_integer(arguments_.position_of_info(), 0);
    redone_ = solver.redone();
    commitment_.end(run);
  }

  bool recover() override {
    commitment_.has_ended() ? commitment_.write_deferred() : commitment_.restore_inputs();
    return commitment_.has_ended();
  }

  bool conclude(Line& complaint) override {
    if (commitment_.has_ended()) return recover();
    const QuietArithmetic arithmetic;
    complaint << name() << " (its residual is " << static_cast<Index>(std::min(1e18, excess_))
              << " times what rounding explains)";
    return false;
  }

  [[nodiscard]] std::optional<Reason> redone() const override { return redone_; }

 private:
  Arguments arguments_;
  std::unique_ptr<Routine> routine_;
  std::array<char, 8> name_;
  Index budget_;
  Trust trust_;
  Commitment commitment_;
  double excess_ = 0;
  std::optional<Reason> redone_;
};

// The routine itself, on a well-conditioned problem, and judged by its residual.
bool passes_self_test(int variant, Engine& engine, Access& access, const RunOptions& options) {
  const Symbol symbol{static_cast<std::size_t>(variant / type_count), static_cast<Type>(variant % type_count)};
  const Sample sample(symbol, std::array{order_of_self_test});
  RoutinePlan plan(sample.arguments(), INT64_MAX, {.verifies_all = true});
  Run run(engine, access, options);
  try {
    plan.run(run);
  } catch (const Declined& declined) {
    if (lies_in_data(declined.reason)) return false;
    throw;
  }
  Line unused;
  return plan.conclude(unused);
}

}  // namespace

const RoutineMaker& maker_of(Symbol symbol) {
  static constexpr std::array makers{
#define ROUTINE(real_name, complex_name, signature) &(real_name),
#include "lapack/routines.inc"
#undef ROUTINE
  };
  return *makers[symbol.stem];
}

double EffortCosts::cpu_seconds(const Host& host) const { return lapack::cpu_seconds(effort_, type_, host); }

std::optional<double> EffortCosts::gpu_seconds(const Machine& machine, int cards) const {
  return cards == 1 ? lapack::gpu_seconds(effort_, type_, machine.host, machine.cards[0]) : std::nullopt;
}

LapackCall::LapackCall(const Arguments& arguments, const Routine& routine, Index most_trusted_elements)
    : arguments_(arguments),
      routine_(routine),
      most_trusted_elements_(most_trusted_elements),
      costs_(routine.effort(), arguments.symbol.type),
      name_(arguments.symbol.name()) {
  if (const std::optional<Effort> least = routine.effort_with(false))
    without_vectors_.emplace(*least, arguments.symbol.type);
  if (const std::optional<Effort> most = routine.effort_with(true)) with_vectors_.emplace(*most, arguments.symbol.type);
}

bool LapackCall::is_tiny() const {
  return lapack::is_tiny(arguments_.symbol.signature().text(), tiny_order_of(arguments_.symbol),
                         [&](std::size_t index) { return arguments_.integer(static_cast<int>(index) + 1); });
}

void LapackCall::describe(Line& line) const {
  const Signature signature = arguments_.symbol.signature();
  const std::string_view letters = signature.text();
  const bool is_square = letters.find('n') != std::string_view::npos;
  constexpr std::array<std::array<const char*, 3>, 2> size_names{{{" m=", " n=", " k="}, {" n=", " nrhs="}}};
  Line options;
  std::size_t sizes = 0;
  for (int position = 1; const char letter : letters) {
    if (is_option(letter)) options << arguments_.letter(position);
    if (letter == 'n' || letter == 'm') line << size_names[is_square ? 1 : 0][sizes++] << arguments_.integer(position);
    ++position;
  }
  if (!options.text().empty()) line << " options=" << options.text();
}

SelfTest LapackCall::self_test() const {
  return {passes_self_test,
          static_cast<int>(arguments_.symbol.stem) * type_count + static_cast<int>(arguments_.symbol.type)};
}

std::unique_ptr<Plan> LapackCall::plan(const Route& route) const {
  return std::make_unique<RoutinePlan>(arguments_, route.cards[0].memory_bytes,
                                       Trust{route.verify != Verify::off, most_trusted_elements_});
}

}  // namespace liftblas::lapack
