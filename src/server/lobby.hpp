// The server's main thread: it admits clients, and decides when to end. It never calls the module, so it cannot hang.
#pragma once

#include <list>

#include "server/session.hpp"
#include "system/process.hpp"

namespace liftblas::server {

class Lobby {
 public:
  // While `patron` lives, the server outlasts its clients by `idle_seconds`.
  Lobby(CardPool& pool, std::optional<Process> patron, double idle_seconds);

  void warm_up(int ordinal);
  // Returns when the process is to end. Its threads may still be running.
  void run();

 private:
  void prepare(int ordinal, const std::stop_token& stop);
  void admit(int socket);
  void note_leave();
  [[nodiscard]] bool expects_more_clients() const { return is_wanted_ && server_.pool.is_worth_keeping(); }
  [[nodiscard]] long count_clients() const;

  Surroundings server_;
  std::optional<Process> patron_;
  double idle_seconds_;
  std::atomic<bool> is_wanted_;
  Descriptor changes_;
  std::mutex mutex_;
  std::list<Session> sessions_;
  std::mutex warm_up_mutex_;
  std::jthread warm_up_;
};

}  // namespace liftblas::server
