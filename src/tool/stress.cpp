// Drives the engine itself, where the library would hide a failure behind the CPU.
#include <cmath>
#include <iostream>

#include "blas/planner/tiled_call.hpp"
#include "system/text.hpp"
#include "tool/commands.hpp"
#include "tool/installation.hpp"
#include "tool/output.hpp"
#include "tool/residual_check.hpp"
#include "workload/call_text.hpp"
#include "workload/lapack_text.hpp"
#include "workload/workload.hpp"

namespace liftblas::tool {
namespace {

// Each product works in the next stretch of a large allocation. LAPACK's routines take turns between them.
class Stress {
 public:
  Stress(const Cards& cards, const StressOptions& options) : engine_(server(), pool_, cards.ordinals) {
    // The module's libraries need some room of their own.
    double free = INFINITY;
    for (std::size_t i = 0; i < engine_.size(); ++i)
      free = std::min(free, static_cast<double>(engine_.device(i).free_bytes()));
    memory_ = static_cast<Index>(std::min(free * options.memory_percent / 100, free - std::min(free / 4, 512e6)));
    size_ = std::clamp(static_cast<Index>(std::sqrt(static_cast<double>(memory_) / 64)), Index{1}, options.size);
    memory_ = memory_ / device_alignment * device_alignment;
  }

  void step() {
    const Type type = calls % 2 == 0 ? Type::d : Type::s;
    workload_.set(make_call({Family::gemm, type}, std::array{size_}));
    if (!workload_.run_checked([this](const Call& call) { run(call); }, LIFTBLAS_MATH_EMULATED)) ++mismatches;
    if (++calls % products_a_solve == 0) solve(calls / products_a_solve - 1);
  }

  [[nodiscard]] Index memory() const { return memory_; }
  [[nodiscard]] Index covered() const { return covered_; }

  Index calls = 0;
  Index lapack_calls = 0;
  Index mismatches = 0;

 private:
  static constexpr Index products_a_solve = 4;

  void solve(Index turn) {
    const std::size_t row = turn % lapack::offloaded_rows, round = turn / lapack::offloaded_rows;
    lapack::Symbol symbol{row, static_cast<Type>((row + round) % type_count)};
    while (!symbol.exists()) symbol.type = static_cast<Type>((static_cast<int>(symbol.type) + 1) % type_count);
    // They need several matrices of workspace, and some take seconds at a product's size.
    const Index order = std::clamp<Index>(size_ / 2, 1, 1024);
    const lapack::Sample sample(make_lapack_call(symbol, std::array{order}));
    const Verdict verdict = check_residual(engine_, sample, memory_, {.threads = threads_});
    if (verdict != Verdict::not_run) ++lapack_calls;
    if (verdict == Verdict::wrong) ++mismatches;
  }

  // The first `bytes` of each card's allocation.
  std::vector<DeviceBuffer> take(Index bytes) {
    std::vector<DeviceBuffer> buffers;
    for (std::size_t i = 0; i < engine_.size() && bytes > 0; ++i) {
      Index budget = memory_;
      if (!buffers.emplace_back(engine_.device(i).allocate(bytes, budget)))
        throw Failure(no_gpu, "too little of the card's memory is free");
    }
    return buffers;
  }

  TiledCall fit(const Call& call, TiledCall::Memory& memory) {
    std::vector<DeviceBudget> budgets(engine_.size(), {{.memory_bytes = memory_}, {}});
    return TiledCall::fit(call, engine_, budgets, memory).value();
  }

  void run(const Call& call) {
    Access access;
    Run run(engine_, access, {.threads = threads_});
    take(memory_);
    TiledCall::Memory memory;
    const Index needed = fit(call, memory).memory_bytes();
    memory = {};
    const Index offset = std::min(next_offset_, memory_ - needed);
    next_offset_ = offset < next_offset_ ? 0 : offset + needed;
    covered_ = std::max(covered_, offset + needed);
    const std::vector<DeviceBuffer> passed_over = take(offset);
    std::vector<Committed> committed(engine_.size());
    fit(call, memory).run(run, memory, committed);
  }

  CopyPool pool_;
  Engine engine_;
  int threads_ = describe_this_host(nullptr).copy_threads;
  Workload workload_{cpu_library().blas};
  Index memory_ = 0;
  Index size_ = 0;
  Index next_offset_ = 0;
  Index covered_ = 0;
};

Cards usable_cards() {
  try {
    return choose_cards(server().cards(), load_settings().settings, nullptr, {});
  } catch (const DeviceError& error) {
    throw Failure(no_gpu, std::string("there is no GPU to stress: ") + error.what());
  }
}

}  // namespace

int stress(const StressOptions& options, bool as_json) {
  const Cards cards = usable_cards();
  Stress load(cards, options);
  const double start = now();
  {
    const Progress progress;
    do {
      load.step();
      progress.show((now() - start) / options.seconds,
                    std::to_string(load.calls) + " products, " + std::to_string(load.mismatches) + " mismatches");
    } while (now() - start < options.seconds && !Progress::is_interrupted());
  }
  const double seconds = now() - start;
  if (as_json) {
    print_json({{"gpu", cards.description()},
                {"seconds", seconds},
                {"calls", load.calls},
                {"lapack_calls", load.lapack_calls},
                {"mismatches", load.mismatches},
                {"memory_bytes", load.memory()},
                {"covered_bytes", load.covered()},
                {"interrupted", Progress::is_interrupted()}});
  } else {
    print_table(std::cout, {{"GPU", cards.description()},
                            {"products", std::to_string(load.calls) + " in " + duration(seconds)},
                            {"LAPACK calls", std::to_string(load.lapack_calls)},
                            {"memory", "went through " + std::to_string(load.covered() >> 20) + " of " +
                                           std::to_string(load.memory() >> 20) + " MiB"},
                            {"mismatches", std::to_string(load.mismatches)}});
  }
  return load.mismatches > 0 ? found_problem : Progress::is_interrupted() ? interrupted : success;
}

}  // namespace liftblas::tool
