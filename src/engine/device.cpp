#include "engine/device.hpp"

namespace liftblas {

Device::Device(Connection& server, std::uint32_t number, int ordinal, Index slot_bytes)
    : server_(server), number_(number), slot_bytes_(slot_bytes) {
  server_.ask({.verb = Verb::open,
               .device = number_,
               .number = ordinal,
               .staging = {number_ * staging_bytes(), staging_bytes()}});
}

// The memory goes with it.
Device::~Device() { server_.tell({Verb::close, number_}); }

std::byte* Device::slot(liftblas_queue queue, std::size_t sequence) const {
  const std::size_t index = sequence % slot_count + (queue == LIFTBLAS_QUEUE_UP ? 0 : slot_count);
  return server_.ring() + number_ * staging_bytes() + static_cast<Index>(index) * slot_bytes_;
}

Index Device::free_bytes() const { return server_.ask({Verb::measure, number_}).free_bytes; }

Index Device::reserved_bytes() const {
  Index bytes = 0;
  for (const Range block : blocks_) bytes += block.size();
  return bytes;
}

Index Device::most_bytes(Index wanted) const {
  return server_.ask({.verb = Verb::measure, .device = number_, .number = wanted}).number;
}

void Device::allocate(Index bytes) {
  blocks_.reserve(blocks_.size() + 1);
  const Index address = server_.ask({.verb = Verb::allocate, .device = number_, .number = bytes}).number;
  blocks_.push_back({address, address + bytes});
}

void Device::reserve(Index bytes) {
  release();
  allocate(bytes);
}

bool Device::make_room(Index bytes, Index& budget) {
  if (!blocks_.empty() && bytes <= blocks_.front().size()) return true;
  try {
    budget = std::min(budget, most_bytes(bytes));
    if (bytes > budget) return false;
    // A little extra spares a program whose matrices grow an allocation on every call.
    reserve(std::min(budget, bytes + std::min<Index>(bytes / 2, 256 << 20)));
    return true;
  } catch (const DeviceError& error) {
    if (error.status() != LIFTBLAS_DEVICE_OUT_OF_MEMORY) throw;
    budget = bytes / 2;
    return false;
  }
}

bool Device::add_block(std::size_t kept, Index bytes, Index budget) {
  release(kept);
  const Index room = std::min(budget, most_bytes(reserved_bytes() + bytes)) - reserved_bytes();
  if (bytes > room) return false;
  // Small buffers share a block.
  allocate(std::max(bytes, std::min<Index>(room / 8, 2 << 20)));
  return true;
}

void Device::release(std::size_t kept) {
  held_input_.reset();
  for (; blocks_.size() > kept; blocks_.pop_back())
    server_.tell({.verb = Verb::release, .device = number_, .number = blocks_.back().begin});
}

void Device::copy(Verb verb, const std::byte* slot, const Rect& rect, DeviceView view, Index element_size) {
  server_.post({.verb = verb,
                .device = number_,
                .copy = {slot - server_.ring(), reinterpret_cast<Index>(view.data()), view.ld * element_size,
                         rect.rows.size() * element_size, rect.cols.size()}});
}

void Device::compute(const liftblas_operation& operation) {
  server_.post({.verb = Verb::compute, .device = number_, .operation = operation});
}

std::optional<Index> Device::prepare_step(const AnyStep& step, std::string* objection) {
  const Answer answer = server_.try_asking({.verb = Verb::prepare_step, .device = number_, .step = step});
  if (answer.outcome.status == LIFTBLAS_DEVICE_OK) return answer.number;
  if (answer.outcome.status != LIFTBLAS_DEVICE_UNSUPPORTED) throw answer.outcome.error();
  if (objection != nullptr) *objection = answer.outcome.error().what();
  return {};
}

liftblas_step_outcome Device::run_step(const AnyStep& step) {
  const Answer answer = server_.try_asking({.verb = Verb::run_step, .device = number_, .step = step});
  if (answer.outcome.status == LIFTBLAS_DEVICE_FAILED && step.needs() == steps::Needs::iteration) return {.info = -1};
  if (answer.outcome.status != LIFTBLAS_DEVICE_OK) throw answer.outcome.error();
  return answer.step;
}

void Device::record(liftblas_queue queue, int event) {
  serials_[event] = server_.next_serial();
  server_.post({.verb = Verb::record, .device = number_, .event = {queue, event, serials_[event]}});
}

void Device::wait(liftblas_queue queue, int event) {
  server_.post({.verb = Verb::wait, .device = number_, .event = {queue, event}});
}

bool Device::has_happened(int event) const { return server_.has_happened(number_, event, serials_[event]); }

}  // namespace liftblas
