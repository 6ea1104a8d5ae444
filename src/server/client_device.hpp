// One client's queues and memory on one card. Failures are thrown as DeviceError, and a request that no client of ours
// would make as Malformed.
#pragma once

#include <bitset>
#include <deque>
#include <span>

#include "server/card_pool.hpp"
#include "server/validation.hpp"

namespace liftblas::server {

struct Malformed {};

inline void require_well_formed(bool holds) {
  if (!holds) throw Malformed{};
}

class ClientDevice {
 public:
  ClientDevice(CardPool& pool, int ordinal, std::byte* ring, Range staging);
  ~ClientDevice();
  ClientDevice(const ClientDevice&) = delete;
  ClientDevice& operator=(const ClientDevice&) = delete;

  [[nodiscard]] int ordinal() const { return ordinal_; }
  [[nodiscard]] Range staging() const { return own_.staging; }
  [[nodiscard]] bool should_yield_memory() const { return pool_.should_yield(ordinal_, own_.bytes()); }
  // When it is closed, it then stays open for the next client.
  void keep_as_spare() { is_kept_ = true; }

  void serve(const DeviceRequest& request, Answer& answer);

  [[nodiscard]] bool awaits_events() const;
  // Writes the serials of the events that have happened. True if there were any.
  bool publish_events(std::span<Channel::Counter> happened);
  void forget_events() { awaited_ = {}; }

 private:
  void check(liftblas_device_status status);
  void copy(const DeviceRequest::Copy& copy, bool is_upload);
  void release(Index address);
  void give_back(const Range& block);

  CardPool& pool_;
  const liftblas_device_table& module_;
  int ordinal_;
  std::byte* ring_;
  Holdings own_;
  liftblas_device* device_;
  std::array<std::deque<DeviceRequest::Event>, 3> awaited_;
  std::bitset<LIFTBLAS_DEVICE_EVENTS> recorded_;
  bool is_kept_ = false;
  bool is_lost_ = false;
};

}  // namespace liftblas::server
