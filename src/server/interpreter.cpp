#include "server/interpreter.hpp"

#include <algorithm>

namespace liftblas::server {

Interpreter::~Interpreter() {
  for (std::unique_ptr<ClientDevice>& device : devices_) close(device);
}

void Interpreter::open_ahead(int ordinal) {
  opened_ahead_ = std::make_unique<ClientDevice>(server_.pool, ordinal, memory_.ring(), Range{0, memory_.ring_bytes()});
  Answer unused;
  opened_ahead_->serve({.verb = Verb::prepare_step, .step = AnyStep::of(steps::Getrf{{nullptr, 1, 1, 1}}, Type::d)},
                       unused);
}

void Interpreter::serve(const DeviceRequest& request) {
  require_well_formed(request.device < devices_.size());
  if (request.verb < Verb::release && request.acknowledged_failures != failures_) return;
  const auto attempt = [&](Answer& own) {
    try {
      answer(request, own);
    } catch (const std::bad_alloc&) {
      throw DeviceError(LIFTBLAS_DEVICE_OUT_OF_MEMORY, "the host is out of memory");
    }
  };
  const bool is_answered = request.verb >= Verb::count;
  Answer own;
  try {
    attempt(own);
  } catch (const DeviceError& error) {
    if (!is_answered) return note_failure(error);
    own.outcome = Outcome::of(error);
  }
  if (is_answered) channel_.answer = own;
}

void Interpreter::answer(const DeviceRequest& request, Answer& answer) {
  std::unique_ptr<ClientDevice>& device = devices_[request.device];
  if (request.verb == Verb::describe || request.verb == Verb::open)
    require_well_formed(server_.pool.has_card(request.number));
  switch (request.verb) {
    case Verb::count: answer.number = server_.pool.count(); return;
    case Verb::describe: answer.card = server_.pool.describe(static_cast<int>(request.number)); return;
    case Verb::open: return open(request);
    case Verb::close: return close(device);
    case Verb::leave: opened_ahead_.reset(); return server_.note_leave();
    default: require_well_formed(device != nullptr);
  }
  device->serve(request, answer);
  if (request.verb == Verb::release || (request.verb == Verb::record && request.event.queue == LIFTBLAS_QUEUE_COMPUTE))
    channel_.should_yield_memory = device->should_yield_memory() ? 1 : 0;
}

void Interpreter::open(const DeviceRequest& request) {
  const auto [offset, bytes] = request.staging;
  require_well_formed(offset >= 0 && bytes > 0 && bytes <= memory_.ring_bytes() - offset && !devices_[request.device]);
  const Range staging{offset, offset + bytes};
  for (const auto& other : devices_) require_well_formed(!other || other->staging().within(staging).empty());
  const auto ordinal = static_cast<int>(request.number);
  if (opened_ahead_ && opened_ahead_->ordinal() == ordinal && opened_ahead_->staging() == staging) {
    devices_[request.device] = std::move(opened_ahead_);
    return;
  }
  if (opened_ahead_ && opened_ahead_->ordinal() == ordinal) opened_ahead_->keep_as_spare();
  opened_ahead_.reset();
  devices_[request.device] = std::make_unique<ClientDevice>(server_.pool, ordinal, memory_.ring(), staging);
}

void Interpreter::close(std::unique_ptr<ClientDevice>& device) {
  if (device && server_.expects_more_clients()) device->keep_as_spare();
  device.reset();
}

// The client gives up the run that they belong to.
void Interpreter::note_failure(const DeviceError& error) {
  for (const auto& device : devices_) {
    if (device) device->forget_events();
  }
  channel_.failure = Outcome::of(error);
  channel_.failures = ++failures_;
}

bool Interpreter::awaits_events() const {
  return std::ranges::any_of(devices_, [](const auto& device) { return device && device->awaits_events(); });
}

bool Interpreter::publish_events() try {
  bool has_news = false;
  for (std::size_t i = 0; i < devices_.size(); ++i)
    has_news |= devices_[i] && devices_[i]->publish_events(channel_.happened[i]);
  return has_news;
} catch (const DeviceError& error) {
  note_failure(error);
  return true;
}

}  // namespace liftblas::server
