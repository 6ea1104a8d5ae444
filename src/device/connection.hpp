// A client's end of a channel. One thread makes, uses and destroys it, and has no other meanwhile. Failures are thrown
// as DeviceError.
#pragma once

#include <optional>

#include "device/address.hpp"
#include "device/shared_memory.hpp"

namespace liftblas {

// How other threads tell whether a connection's thread is getting anywhere, and free it if it is not.
class Heartbeat {
 public:
  void beat() { beats_.store(beats() + 1, std::memory_order_relaxed); }
  [[nodiscard]] std::uint64_t beats() const { return beats_.load(std::memory_order_relaxed); }
  // For good.
  void kill_server();

 private:
  friend class Connection;

  std::atomic<std::uint64_t> beats_{0};
  std::atomic<pid_t> server_{0};
  std::atomic<bool> has_given_up_{false};
};

class Connection {
 public:
  // Starts the server if there is none.
  Connection(const ServerAddress& address, Heartbeat& heartbeat, Index ring_bytes = usual_ring_bytes);
  ~Connection() { heartbeat_.server_ = 0; }
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;

  [[nodiscard]] std::byte* ring() const { return memory_->ring(); }
  [[nodiscard]] Index ring_bytes() const { return memory_->ring_bytes(); }
  [[nodiscard]] Heartbeat& heartbeat() const { return heartbeat_; }
  [[nodiscard]] bool should_yield_memory() const { return channel().should_yield_memory != 0; }

  // Each of these three also throws the failure of a request that was posted earlier.
  void post(const DeviceRequest& request);
  // The answer may hold a failure of the request's own.
  Answer try_asking(const DeviceRequest& request);
  [[nodiscard]] bool has_happened(std::uint32_t device, int event, std::uint64_t serial);

  Answer ask(const DeviceRequest& request);
  // For the verbs that are never skipped.
  void tell(const DeviceRequest& request) noexcept;

  [[nodiscard]] std::vector<liftblas_card> cards();
  // Has a sleeping server wake up while the first request is prepared.
  void announce_work() { channel().client_bell.ring(); }
  std::uint64_t next_serial() { return ++serial_; }

 private:
  [[nodiscard]] Channel& channel() const { return memory_->channel(); }
  bool greet(int socket, Index ring_bytes);
  void enqueue(const DeviceRequest& request);
  void wait_until_served(std::uint64_t count);
  void require_server();
  void throw_news();

  Heartbeat& heartbeat_;
  std::optional<SharedMemory> memory_;
  std::optional<Doorbell::Owner> owner_;
  std::uint64_t posted_ = 0;
  std::uint64_t known_served_ = 0;
  std::uint64_t failures_ = 0;
  std::uint64_t progress_ = 0;
  std::uint64_t serial_ = 0;
};

// Has a server that was started ahead end, if it is for other cards than `address` and has no client.
void dismiss_unwanted_server(const ServerAddress& address);

}  // namespace liftblas
