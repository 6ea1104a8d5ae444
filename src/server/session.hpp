// One client's channel, and the thread that serves it.
#pragma once

#include <thread>

#include "server/interpreter.hpp"
#include "system/descriptor.hpp"

namespace liftblas::server {

class Session {
 public:
  // Throws std::exception if the host has no room for it. With `ordinal`, it opens that card while it awaits a client.
  Session(Surroundings& server, Index ring_bytes, std::optional<int> ordinal = {});
  // Only once is_over().
  ~Session() { thread_.join(); }
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

  // Returns the shared memory's file. The session's thread gets the cores of the client's `thread`.
  Descriptor admit(pid_t thread);
  [[nodiscard]] bool is_vacant() const { return admitted_at_ == 0 && !has_ended_; }
  [[nodiscard]] bool is_ready_ahead() const { return is_ready_ahead_; }
  [[nodiscard]] bool has_client() const;
  [[nodiscard]] bool is_over() const { return is_over_; }
  // Ends it if it is vacant.
  void close_if_vacant();
  // A long step can hold up all others, and only its own client knows how long it may take.
  [[nodiscard]] bool may_hold_up(const Session& other) const;
  void tell_progress(bool is_held_up) {
    memory_.channel().progress = server_.progress + (excuses_ += is_held_up ? 1 : 0);
  }

 private:
  void run(std::optional<int> ordinal);
  void serve(Interpreter& interpreter);

  Surroundings& server_;
  Descriptor file_;
  SharedMemory memory_;
  std::atomic<double> admitted_at_ = 0;
  std::atomic<double> step_began_at_ = 0;
  std::uint64_t excuses_ = 0;
  Futex has_bell_{0};
  std::atomic<bool> is_ready_ahead_ = false;
  std::atomic<bool> has_ended_ = false;
  std::atomic<bool> is_over_ = false;
  std::thread thread_;
};

}  // namespace liftblas::server
