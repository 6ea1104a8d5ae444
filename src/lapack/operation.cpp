#include "lapack/operation.hpp"

#include "blas/spread.hpp"
#include "gpu/route.hpp"
#include "lapack/sample.hpp"
#include "system/signal_block.hpp"

namespace liftblas::lapack {
namespace {

// Large enough for the card's blocked kernels to show a fault, and done in a moment.
constexpr Index order_of_self_test = 40;

double elements_in(const HostBlock& matrix) {
  const double rows = to_double(matrix.rows), cols = to_double(matrix.cols);
  return cols * (matrix.mask.part == Uplo::full ? rows : rows - cols / 2);
}

// Of the matrices that are read, or of those that are written.
double elements_moved(const Arguments& call, HostBlock (Arguments::*side)(Name) const) {
  double elements = 0;
  call.for_each([&](const Parameter& parameter) {
    if (parameter.kind == Kind::matrix) elements += elements_in((call.*side)(parameter.name));
  });
  return elements;
}

// Judged by a block beside the diagonal, which is like the factors of the largest product.
bool seems_to_defeat_emulation(Run& run, const Arguments& call) {
  const HostBlock a = call.input(A);
  const Index half = std::min(a.rows, a.cols) / 2;
  const std::byte* const block = a.mask.part == Uplo::upper ? a.at(0, half) : a.at(half, 0);
  return defeats_emulation(
      {.type = call.type, .m = half, .n = half, .k = half, .a = block, .lda = a.ld, .b = block, .ldb = a.ld},
      [&](std::size_t pieces, FunctionRef<void(std::size_t)> piece) { run.for_each(pieces, piece); });
}

class RoutinePlan final : public Plan {
 public:
  RoutinePlan(const Arguments& arguments, Index budget, Trust trust, const CpuSide& cpu, bool needs_emulation = false)
      : arguments_(arguments), budget_(budget), trust_(trust), cpu_(cpu), needs_emulation_(needs_emulation) {}

  [[nodiscard]] std::string_view name() const override { return arguments_.symbol().name(); }

  void run(Run& run) override {
    if (needs_emulation_ && seems_to_defeat_emulation(run, arguments_)) throw Declined{Reason::unfit_input};
    const auto bytes = [&](auto side) {
      return static_cast<Index>(elements_moved(arguments_, side)) * element_size(arguments_.type);
    };
    Solver solver(run, rollback_, arguments_, budget_, {bytes(&Arguments::input), bytes(&Arguments::output)}, trust_,
                  cpu_.lapack);
    if (!arguments_.symbol().is_of_r()) solver.deliver_integer(INFO, 0);
    try {
      with_routine(arguments_, [&](const Routine& routine) { routine.run(solver); });
    } catch (const WrongResult& wrong) {
      // Only those who have asked for verification are told that the card is at fault.
      if (!trust_.verifies_all) throw Declined{Reason::inaccurate};
      excess_ = wrong.excess;
      return;
    }
    solver.finish_commits();
    solver.leave_copies_in_store();
    redone_ = solver.redone();
    rollback_.end(run);
  }

  bool recover() override {
    const Index columns = rollback_.has_ended() ? 0 : rollback_.restore_columns();
    if (!rollback_.has_ended() && columns == 0) {
      rollback_.restore_inputs();
      return false;
    }
    rollback_.write_deferred();
    const Parts on_cpu(arguments_, cpu_);
    if (columns > 0)
      with_routine(arguments_, [&](const Routine& routine) {
        on_cpu.set_integer(arguments_.address(INFO), 0, routine.resume(on_cpu, columns));
      });
    return true;
  }

  bool conclude(Line& complaint) override {
    if (rollback_.has_ended()) return recover();
    const QuietArithmetic arithmetic;
    complaint << name() << " (its residual is " << static_cast<Index>(std::min(1e18, excess_))
              << " times what rounding explains)";
    return false;
  }

  [[nodiscard]] std::optional<Reason> redone() const override { return redone_; }

 private:
  Arguments arguments_;
  Index budget_;
  Trust trust_;
  // It refers to the caller's stack, but only the caller calls it.
  CpuSide cpu_;
  bool needs_emulation_;
  Rollback rollback_;
  double excess_ = 0;
  std::optional<Reason> redone_;
};

// The routine itself, on a well-conditioned problem, and judged by its residual.
bool passes_self_test(int variant, Engine& engine, Access& access, const RunOptions& options) {
  const Sample sample({Symbol::numbered(variant), std::array{order_of_self_test}});
  RoutinePlan plan(sample.arguments(), INT64_MAX, {.verifies_all = true}, {});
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

bool is_valid(const Arguments& call) {
  bool is_valid = call.symbol().is_offloaded() && call.is_valid();
  if (is_valid) with_routine(call, [&](const Routine& routine) { is_valid = routine.is_valid(); });
  return is_valid;
}

void describe_sizes(const Arguments& call, Line& line) {
  const std::array<const char*, 3> labels =
      call.has_size(M) ? std::array{" m=", " n=", " k="} : std::array{" n=", " nrhs=", ""};
  std::size_t count = 0;
  call.for_each([&](const Parameter& parameter) {
    if (parameter.kind == Kind::size) line << labels[count++] << call[parameter.name];
  });
}

EffortCosts::EffortCosts(const Arguments& call) : type_(call.type) {
  with_routine(call, [&](const Routine& routine) {
    has_work_ = routine.has_work();
    if (has_work_) effort_ = routine.effort();
  });
  effort_.up = elements_moved(call, &Arguments::input);
  effort_.down = elements_moved(call, &Arguments::output);
  effort_.longest_side = to_double(terms::longer(call));
}

double EffortCosts::cpu_seconds(const Host& host) const { return lapack::cpu_seconds(effort_, type_, host); }

std::optional<double> EffortCosts::gpu_seconds(const Machine& machine, int cards) const {
  return cards == 1 ? lapack::gpu_seconds(effort_, type_, machine.host, machine.cards[0]) : std::nullopt;
}

LapackCall::LapackCall(const Arguments& arguments, const CpuSide& cpu, Limits limits)
    : arguments_(arguments), cpu_(cpu), limits_(limits), costs_(arguments) {
  // Vectors have signs, and pivots that are chosen among all columns have ties.
  const auto leaves_choice = [](const Parameter& each) { return each.kind == Kind::job || each.name == JPVT; };
  if (std::ranges::none_of(arguments.symbol().description().parameters, leaves_choice)) return;
  without_vectors_.emplace(arguments.with_vectors(false));
  with_vectors_.emplace(arguments.with_vectors(true));
}

bool LapackCall::is_tiny() const {
  return TinyTest(arguments_.symbol()).holds([&](Name size, std::size_t /*place*/) { return arguments_[size]; });
}

std::optional<HostBlock> LapackCall::largest_input() const {
  std::optional<HostBlock> largest;
  arguments_.for_each([&](const Parameter& parameter) {
    if (parameter.kind != Kind::matrix || parameter.is_destroyed || parameter.written.rows(arguments_) > 0) return;
    const HostBlock input = arguments_.input(parameter.name);
    if (!largest || bytes_of(input) > bytes_of(*largest)) largest = input;
  });
  return largest;
}

// The script works on a copy of it.
std::optional<double> LapackCall::gpu_seconds_if_kept(const Machine& machine) const {
  const HostBlock input = largest_input().value_or(HostBlock{});
  const double elements = to_double(whole(input).area());
  Effort rest = effort();
  rest.up = std::max(rest.up - elements_in(input), 0.0);
  rest.on_card += elements;
  if (!rest.fits(arguments_.type, machine.cards[0])) return {};
  const std::optional<double> seconds = lapack::gpu_seconds(rest, arguments_.type, machine.host, machine.cards[0]);
  return seconds ? *seconds + 3 * to_double(bytes_of(input)) / machine.cards[0].memory_rate : seconds;
}

void LapackCall::describe(Line& line) const {
  describe_sizes(arguments_, line);
  Line options;
  arguments_.for_each([&](const Parameter& parameter) {
    if (parameter.is_option()) options << arguments_.letter(parameter.name);
  });
  if (!options.text().empty()) line << " options=" << options.text();
}

std::optional<Reason> LapackCall::objection() const {
  std::optional<Reason> reason;
  with_routine(arguments_, [&](const Routine& routine) { reason = routine.objection(); });
  return reason;
}

SelfTest LapackCall::self_test() const { return {passes_self_test, static_cast<int>(arguments_.symbol().number())}; }

bool LapackCall::has_cpu_side() const {
  const Type type = arguments_.type;
  const auto has = [&](Family family) { return cpu_.blas->can_finish({family, type}); };
  return cpu_.blas != nullptr && cpu_.lapack && has(Family::trsm) && has(Family::trmm) &&
         has(is_complex(type) ? Family::herk : Family::syrk);
}

std::unique_ptr<Plan> LapackCall::plan(const Route& route) const {
  Trust trust{route.verify != Verify::off, limits_.most_trusted_elements};
  // Verifying needs the copy.
  const Index largest = leading_dimension(arguments_.input(A).rows) * std::max(arguments_[N], arguments_[NRHS]);
  trust.resumes_on_cpu =
      effort().can_resume && is_large() && has_cpu_side() && !trust.verifies_all && largest <= trust.most_elements;
  Card native = route.cards[0];
  const bool emulates =
      std::exchange(native.emulated_flops, 0) > 0 && effort().is_of_products && !is_single(arguments_.type);
  return std::make_unique<RoutinePlan>(arguments_, native.memory_bytes, trust, cpu_,
                                       emulates && !still_pays(*this, route, {&native, 1}));
}

bool LapackCall::run_in_parts(const Card& card, Offloader offloader) const try {
  if (!can_go_in_parts() || !(needs_parts(card) || is_large())) return false;
  // One that should have fitted has found less room than that.
  TilingLimits limits = limits_.of_parts;
  limits.memory_bytes = needs_parts(card) ? card.memory_bytes : bytes_of(arguments_.input(A)) / 4;
  const Parts parts(arguments_, cpu_, offloader, limits);
  std::optional<Index> info;
  with_routine(arguments_, [&](const Routine& routine) { info = routine.run_in_parts(parts); });
  if (info) parts.set_integer(arguments_.address(INFO), 0, *info);
  return info.has_value();
} catch (const std::bad_alloc&) {
  return false;
}

}  // namespace liftblas::lapack
