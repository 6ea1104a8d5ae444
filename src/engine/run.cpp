#include "engine/run.hpp"

#include <algorithm>

#include "system/core_contention.hpp"
#include "system/text.hpp"

namespace liftblas {
namespace {

// With more helpers than this, the worker does better to keep the device fed than to copy.
constexpr int few_helpers = 3;
// A copy thread may be waiting for the worker's core.
constexpr double polite_seconds = 20e-6;
constexpr double worker_spin_seconds = 1e-3;

}  // namespace

Run::Run(Engine& engine, Access& access, const RunOptions& options)
    : engine_(engine), access_(access), options_(options), prefault_(access) {
  engine_.pool().set_helpers(options.threads - 1);
}

Run::~Run() {
  engine_.pool().withdraw(prefault_);
  for (std::size_t device = 0; device < engine_.size(); ++device) {
    engine_.device(device).memory().note_end_of_run();
    engine_.device(device).store().note_end_of_run();
  }
  if (std::uncaught_exceptions() > 0) engine_.note_unfinished_run();
}

Pipeline& Run::open(std::size_t device, Volume volume, Committed* committed) {
  return *pipelines_.emplace_back(std::make_unique<Pipeline>(engine_.device(device), engine_.pool(), access_, volume,
                                                             committed, options_.keeps_times));
}

void Run::abandon_pipelines() {
  abandoned_bytes_ = uploaded_bytes();
  pipelines_.clear();
  engine_.note_unfinished_run();
  engine_.clear_leftovers([&] { return access_.is_closed(); });
  check_access();
}

Index Run::uploaded_bytes() const {
  Index bytes = abandoned_bytes_;
  for (const auto& pipeline : pipelines_) bytes += pipeline->uploaded_bytes();
  return bytes;
}

void Run::prefault(const HostMatrix& matrix, Extent extent, bool goes_backward) {
  // The first copies go ahead of the page faults.
  for (const auto& pipeline : pipelines_) pipeline->advance();
  if (prefault_.is_done()) prefault_.start(engine_.pool(), matrix, extent, goes_backward);
}

void Run::check_access() {
  if (access_.is_closed()) throw Cancelled{};
}

void Run::finish(FunctionRef<bool()> feed) {
  CopyPool& pool = engine_.pool();
  for (double last_move = now();;) {
    check_access();
    bool is_done = !feed();
    bool moved = false;
    for (const auto& pipeline : pipelines_) {
      moved |= pipeline->advance();
      is_done &= pipeline->is_idle();
    }
    if (is_done) return;
    if (!moved && pool.helpers() <= few_helpers) moved = pool.help();
    if (moved) {
      last_move = now();
      engine_.heartbeat().beat();
    } else if (const double idle = now() - last_move; idle > worker_spin_seconds) {
      if (!pool.help()) nap(std::min(idle / 32, access_.is_paused() ? 5e-3 : 1e-3));
    } else if (idle > polite_seconds) {
      // With contention, the helpers may have no cores.
      if (core_contention.is_present(now()) && pool.help()) last_move = now();
      yield_core();
    }
  }
}

void Run::finish() {
  finish([] { return false; });
}

void Run::enter_access() {
  for (; !access_.try_enter(); nap(1e-3)) check_access();
}

void Run::for_each(std::size_t pieces, FunctionRef<void(std::size_t)> piece) {
  // A pause waits for a whole batch.
  const auto batch = 4 * static_cast<std::size_t>(engine_.pool().helpers() + 1);
  for (std::size_t first = 0; first < pieces; first += batch) {
    enter_access();
    const std::size_t count = std::min(batch, pieces - first);
    access_.admit(count - 1);
    engine_.pool().for_each(
        count, [&](std::size_t index) { piece(first + index); }, &access_);
    engine_.heartbeat().beat();
  }
}

std::string Run::timeline() const {
  std::string text;
  for (const auto& pipeline : pipelines_) text += pipeline->timeline(started_);
  return text + "  done at_ms=" + fixed((now() - started_) * 1e3, 3);
}

}  // namespace liftblas
