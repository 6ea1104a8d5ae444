#include "engine/engine.hpp"

#include <sched.h>

#include <algorithm>

#include "system/text.hpp"

namespace liftblas {
namespace {

// With more helpers than this, the caller does better to keep the device fed than to copy.
constexpr int few_helpers = 3;
// A copy thread may be waiting for the caller's core.
constexpr double polite_seconds = 20e-6;
constexpr double spin_seconds = 1e-3;
constexpr double pause_check_seconds = 5e-3;

}  // namespace

Engine::Engine(const liftblas_device_table& module, std::span<const int> ordinals, Index slot_bytes) {
  const Index share = round_up(slot_bytes / static_cast<Index>(ordinals.size()), 64);
  for (const int ordinal : ordinals) devices_.push_back(std::make_unique<Device>(module, ordinal, share));
}

std::optional<Job> Engine::prepare(const Call& call, std::vector<DeviceBudget>& budgets) {
  for (;;) {
    std::optional<Plan> plan = make_plan(call, budgets);
    if (!plan) return {};
    if (!reserve(*plan, budgets)) continue;
    std::vector<Progress> progress(plan->shares.size());
    return Job{call, std::move(*plan), std::move(progress), ++jobs_};
  }
}

// Where a card cannot hold its share, lowers its budget and returns false.
bool Engine::reserve(const Plan& plan, std::vector<DeviceBudget>& budgets) {
  for (const DevicePlan& share : plan.shares) {
    Device& device = *devices_[share.device];
    Index& budget = budgets[share.device].limits.memory_bytes;
    if (share.memory_bytes <= device.reserved_bytes()) continue;
    try {
      // A quarter of what is free stays so, for other programs and for cuBLAS.
      budget =
          std::min(budget, std::max(device.reserved_bytes(), (device.free_bytes() + device.reserved_bytes()) / 4 * 3));
      if (share.memory_bytes > budget) return false;
      // A little extra spares a program whose matrices grow an allocation on every call.
      device.reserve(std::min(budget, share.memory_bytes + std::min<Index>(share.memory_bytes / 2, 256 << 20)));
    } catch (const DeviceError& error) {
      if (error.status() != LIFTBLAS_DEVICE_OUT_OF_MEMORY) throw;
      budget = share.memory_bytes / 2;
      return false;
    }
  }
  return true;
}

void Engine::set_threads(int threads) { pool_.set_helpers(threads - 1); }

void Engine::start(const Job& job, const RunOptions& options) {
  options_ = options;
  started_ = now();
  running_ = job.number;
  set_threads(options.threads);
  for (const DevicePlan& share : job.plan.shares) {
    pipelines_.push_back(
        std::make_unique<Pipeline>(job.plan, share, *devices_[share.device], pool_, options.math, options.keeps_times));
  }
}

bool Engine::run(Job& job, FunctionRef<bool()> should_pause) {
  bool done = false;
  try {
    // The first copies go ahead of the page faults.
    for (const auto& pipeline : pipelines_) pipeline->advance();
    prefault_.start(pool_, job.plan, extent_of(job.call, Operand::c));
    done = pump(should_pause);
  } catch (...) {
    settle(job);
    throw;
  }
  settle(job);
  if (!done) return false;
  timeline_.clear();
  if (options_.keeps_times) {
    for (const auto& pipeline : pipelines_) {
      pipeline->advance();
      timeline_ += pipeline->timeline(started_);
    }
    timeline_ += "  done at_ms=" + fixed((now() - started_) * 1e3, 3);
  }
  pipelines_.clear();
  running_ = 0;
  return true;
}

bool Engine::pump(FunctionRef<bool()> should_pause) {
  double last_move = now();
  double last_check = last_move;
  double waited = 0;
  for (;;) {
    bool moved = false;
    Pipeline* unfinished = nullptr;
    for (const auto& pipeline : pipelines_) {
      if (pipeline->is_done()) continue;
      moved |= pipeline->advance();
      unfinished = pipeline.get();
    }
    if (unfinished == nullptr) return true;
    if (!moved && pool_.helpers() <= few_helpers) moved = pool_.help();

    const double time = now();
    if (moved) last_move = time;
    if (time - last_check > pause_check_seconds) {
      // Counted in steps, so that time spent stopped or suspended is not held against the device.
      waited = last_move > last_check ? 0 : waited + std::min(time - last_check, 0.1);
      last_check = time;
      if (waited > options_.patience) unfinished->device().give_up();
      if (should_pause()) return false;
    }
    if (const double idle = time - last_move; idle > spin_seconds) {
      if (!pool_.help()) nap(std::min(idle / 32, 1e-3));
    } else if (idle > polite_seconds) {
      sched_yield();
    }
  }
}

void Engine::settle(Job& job) {
  pool_.withdraw(prefault_);
  for (std::size_t share = 0; share < pipelines_.size(); ++share) {
    pipelines_[share]->settle();
    job.progress[share] = pipelines_[share]->committed();
  }
}

void Engine::abandon() {
  if (running_ == 0) return;
  // A number that no job has: its owner cannot resume it, even if draining fails.
  running_ = ++jobs_;
  pipelines_.clear();
  for (const auto& device : devices_) device->drain(options_.patience);
  running_ = 0;
}

Index Engine::reserved_bytes() const {
  Index bytes = 0;
  for (const auto& device : devices_) bytes += device->reserved_bytes();
  return bytes;
}

Index Engine::free_bytes() const {
  Index bytes = devices_.front()->free_bytes();
  for (const auto& device : devices_) bytes = std::min(bytes, device->free_bytes());
  return bytes;
}

void Engine::reserve_memory(Index bytes) {
  for (const auto& device : devices_) device->reserve(bytes);
}

void Engine::release_memory() {
  for (const auto& device : devices_) device->release();
}

}  // namespace liftblas
