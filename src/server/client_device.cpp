#include "server/client_device.hpp"

#include <algorithm>

namespace liftblas::server {
namespace {

void* pointer_to(Index address) { return reinterpret_cast<void*>(address); }  // NOLINT(performance-no-int-to-ptr)

}  // namespace

ClientDevice::ClientDevice(CardPool& pool, int ordinal, std::byte* ring, Range staging)
    : pool_(pool),
      module_(pool.module()),
      ordinal_(ordinal),
      ring_(ring),
      own_{.staging = staging},
      device_(pool.open(ordinal)) {
  try {
    check(module_.pin(device_, ring_ + staging.begin, static_cast<std::size_t>(staging.size())));
  } catch (const DeviceError&) {
    pool_.close(ordinal_, device_, false);
    throw;
  }
}

ClientDevice::~ClientDevice() {
  for (const Range& block : own_.blocks) give_back(block);
  module_.unpin(device_, ring_ + own_.staging.begin);
  pool_.close(ordinal_, device_, is_kept_ && !is_lost_);
}

void ClientDevice::check(liftblas_device_status status) {
  is_lost_ |= status == LIFTBLAS_DEVICE_LOST;
  liftblas::check(module_, status);
}

void ClientDevice::serve(const DeviceRequest& request, Answer& answer) {
  std::size_t bytes = 0;
  void* memory = nullptr;
  switch (request.verb) {
    case Verb::upload:
    case Verb::download: return copy(request.copy, request.verb == Verb::upload);
    case Verb::compute:
      require_well_formed(is_valid(request.operation, own_));
      return check(module_.compute(device_, &request.operation));
    case Verb::record:
      require_well_formed(is_valid(request.event) && awaited_[request.event.queue].size() < 4 * recorded_.size());
      check(module_.record(device_, request.event.queue, request.event.event));
      recorded_.set(request.event.event);
      return awaited_[request.event.queue].push_back(request.event);
    case Verb::wait:
      require_well_formed(is_valid(request.event) && recorded_[request.event.event]);
      return check(module_.wait(device_, request.event.queue, request.event.event));
    case Verb::measure:
      check(module_.free_memory(device_, &bytes));
      answer.free_bytes = static_cast<Index>(bytes);
      answer.number = pool_.allowance(ordinal_, own_.bytes(), request.number, answer.free_bytes);
      return;
    case Verb::allocate:
      require_well_formed(request.number >= 0);
      own_.blocks.reserve(own_.blocks.size() + 1);
      check(module_.allocate(device_, static_cast<std::size_t>(std::max<Index>(request.number, 1)), &memory));
      answer.number = reinterpret_cast<Index>(memory);
      own_.blocks.push_back({answer.number, answer.number + request.number});
      return pool_.note_held(ordinal_, request.number);
    case Verb::release: return release(request.number);
    case Verb::prepare_step:
      require_well_formed(is_well_formed(request.step) && request.step.needs() >= steps::Needs::solver);
      check(module_.prepare_step(device_, &request.step, &bytes));
      answer.number = static_cast<Index>(bytes);
      return;
    case Verb::queue_step:
    case Verb::run_step:
      require_well_formed(is_valid(request.step, own_));
      return check(module_.run_step(device_, &request.step, &answer.step));
    default: throw Malformed{};
  }
}

void ClientDevice::copy(const DeviceRequest::Copy& copy, bool is_upload) {
  require_well_formed(is_valid(copy, own_));
  const auto run = static_cast<std::size_t>(copy.run_bytes), runs = static_cast<std::size_t>(copy.runs);
  const auto pitch = std::max(static_cast<std::size_t>(copy.pitch), run);
  void *const host = ring_ + copy.ring_offset, *const card = pointer_to(copy.address);
  const liftblas_copy up{card, pitch, host, run, run, runs}, down{host, run, card, pitch, run, runs};
  check(is_upload ? module_.upload(device_, &up) : module_.download(device_, &down));
}

void ClientDevice::release(Index address) {
  const auto block = std::ranges::find(own_.blocks, address, &Range::begin);
  require_well_formed(block != own_.blocks.end());
  give_back(*block);
  own_.blocks.erase(block);
}

void ClientDevice::give_back(const Range& block) {
  module_.release(device_, pointer_to(block.begin));
  pool_.note_held(ordinal_, -block.size());
}

bool ClientDevice::awaits_events() const {
  return std::ranges::any_of(awaited_, [](const auto& queue) { return !queue.empty(); });
}

bool ClientDevice::publish_events(std::span<Channel::Counter> happened) {
  bool has_news = false;
  for (std::deque<DeviceRequest::Event>& queue : awaited_) {
    for (; !queue.empty(); queue.pop_front(), has_news = true) {
      const auto [unused, event, serial] = queue.front();
      const liftblas_device_status status = module_.query(device_, event);
      if (status == LIFTBLAS_DEVICE_PENDING) break;
      check(status);
      if (happened[event] < serial) happened[event] = serial;
    }
  }
  return has_news;
}

}  // namespace liftblas::server
