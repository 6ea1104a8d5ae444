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

DeviceBuffer Device::allocate(Index bytes, Index& budget, Index spare) {
  do {
    if (DeviceBuffer buffer = memory_.take(bytes)) return buffer;
  } while (store_.evict_unwanted());
  for (const Index first_budget = budget;;) {
    if (DeviceBuffer buffer = memory_.grow(bytes, spare, budget); buffer || !store_.evict_oldest()) return buffer;
    budget = first_budget;
    if (DeviceBuffer buffer = memory_.take(bytes)) return buffer;
  }
}

void Device::release_memory() {
  store_ = {};
  memory_.note_end_of_run();
  memory_.shrink();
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
