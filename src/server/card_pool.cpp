#include "server/card_pool.hpp"

#include <algorithm>
#include <utility>

#include "cuda/first_look.hpp"
#include "cuda/module_search.hpp"
#include "engine/host_memory.hpp"
#include "system/clock.hpp"

namespace liftblas::server {
namespace {

// Of the host's, for the driver, a context and the libraries.
constexpr Index bytes_for_cuda = Index{768} << 20;
// Longer than a client keeps memory that it does not use.
constexpr double seconds_of_contention = 10;

}  // namespace

const liftblas_device_table& CardPool::module() {
  if (const liftblas_device_table* const loaded = module_) return *loaded;
  const std::lock_guard lock(loading_);
  try {
    const bool expects_card = module_path_.empty() && take_first_look(folder_, {}).lack == nullptr;
    if (module_ == nullptr && expects_card) require_host_memory(bytes_for_cuda);
    if (module_ == nullptr) module_ = &load_device_module(module_path_, folder_, expects_card);
    return *module_;
  } catch (const std::bad_alloc&) {
    is_worth_keeping_ = false;
    throw DeviceError(LIFTBLAS_DEVICE_OUT_OF_MEMORY, "the host has too little memory for CUDA", GpuFault::no_server);
  } catch (const DeviceError&) {
    is_worth_keeping_ = false;
    throw;
  }
}

int CardPool::count() {
  int count = 0;
  check(module(), module().count(&count));
  return count_ = count;
}

liftblas_card CardPool::describe(int ordinal) {
  liftblas_card card{};
  check(module(), module().describe(ordinal, &card));
  if (card.is_exclusive) is_worth_keeping_ = false;
  return card;
}

liftblas_device* CardPool::open(int ordinal) {
  std::unique_lock lock(mutex_);
  Use& use = uses_[ordinal];
  liftblas_device* device = std::exchange(use.spare, nullptr);
  lock.unlock();
  if (device == nullptr) check(module(), module().open(ordinal, &device));
  lock.lock();
  ++use.clients;
  return device;
}

void CardPool::close(int ordinal, liftblas_device* device, bool keeps) {
  {
    const std::lock_guard lock(mutex_);
    Use& use = uses_[ordinal];
    --use.clients;
    if (keeps) std::swap(use.spare, device);
  }
  if (device != nullptr) module().close(device);
}

void CardPool::close_spares() {
  const std::lock_guard lock(mutex_);
  for (auto& [ordinal, use] : uses_) {
    if (use.spare != nullptr) module().close(std::exchange(use.spare, nullptr));
  }
}

void CardPool::note_held(int ordinal, Index more_bytes) {
  const std::lock_guard lock(mutex_);
  uses_[ordinal].held += more_bytes;
}

Index CardPool::allowance(int ordinal, Index own, Index wanted, Index free) {
  const std::lock_guard lock(mutex_);
  Use& use = uses_[ordinal];
  // A quarter stays free, for other programs and for the module's own libraries.
  use.budget = (free + use.held) / 4 * 3;
  const Index left = use.budget - (use.held - own), share = use.budget / use.clients;
  if (left < std::min(wanted, share)) use.contended_until = now() + seconds_of_contention;
  return std::max(own, now() < use.contended_until ? std::min(left, share) : left);
}

bool CardPool::should_yield(int ordinal, Index own) {
  const std::lock_guard lock(mutex_);
  const Use& use = uses_[ordinal];
  return now() < use.contended_until && own > use.budget / use.clients;
}

}  // namespace liftblas::server
