// One client's requests and their answers. It has no thread, so that a fuzzer can drive it.
#pragma once

#include <functional>
#include <memory>

#include "device/shared_memory.hpp"
#include "server/client_device.hpp"

namespace liftblas::server {

// What a session has of the server. Its functions are for any thread.
struct Surroundings {
  CardPool& pool;
  std::function<bool()> expects_more_clients;
  std::function<void()> note_leave;
  std::function<void()> note_change;
  std::atomic<std::uint64_t> progress{0};
};

class Interpreter {
 public:
  Interpreter(Surroundings& server, SharedMemory& memory)
      : server_(server), memory_(memory), channel_(memory.channel()) {}
  ~Interpreter();
  Interpreter(const Interpreter&) = delete;
  Interpreter& operator=(const Interpreter&) = delete;

  // Opens a card and pins the ring before any client asks.
  void open_ahead(int ordinal);
  // `request` is our own copy. Throws Malformed.
  void serve(const DeviceRequest& request);
  [[nodiscard]] bool awaits_events() const;
  bool publish_events();

 private:
  void answer(const DeviceRequest& request, Answer& answer);
  void open(const DeviceRequest& request);
  void close(std::unique_ptr<ClientDevice>& device);
  void note_failure(const DeviceError& error);

  Surroundings& server_;
  SharedMemory& memory_;
  Channel& channel_;
  std::array<std::unique_ptr<ClientDevice>, most_devices_a_client> devices_;
  std::unique_ptr<ClientDevice> opened_ahead_;
  std::uint64_t failures_ = 0;
};

}  // namespace liftblas::server
