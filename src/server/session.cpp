#include "server/session.hpp"

#include <fcntl.h>

#include <cstring>

#include "engine/host_memory.hpp"
#include "system/thread.hpp"

namespace liftblas::server {
namespace {

// A client that has not taken its bell by then has died without one.
constexpr double seconds_to_arrive = 10;
// As long as the client's own worker spins, and a little more.
constexpr double seconds_of_spinning = 1.2e-3;
// For the card, until the time that a wake-up takes no longer shows.
constexpr double seconds_of_polling = 4e-3;

// A client that could shrink it would make us fault.
Descriptor sealed_file(Index ring_bytes) {
  require_host_memory(ring_bytes);
  Descriptor file(memfd_create("liftblas-ring", MFD_CLOEXEC | MFD_ALLOW_SEALING));
  if (ftruncate(*file, static_cast<off_t>(SharedMemory::bytes_for(ring_bytes))) != 0 ||
      fcntl(*file, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) != 0)
    throw std::bad_alloc();
  return file;
}

}  // namespace

Session::Session(Surroundings& server, Index ring_bytes, std::optional<int> ordinal)
    : server_(server),
      file_(sealed_file(ring_bytes)),
      memory_(*file_, ring_bytes),
      thread_(&Session::run, this, ordinal) {
  while (has_bell_ == 0) wait_while(has_bell_, 0);
}

Descriptor Session::admit(pid_t thread) {
  admitted_at_ = now();
  if (cpu_set_t cores; thread > 0 && sched_getaffinity(thread, sizeof cores, &cores) == 0)
    pthread_setaffinity_np(thread_.native_handle(), sizeof cores, &cores);
  return std::move(file_);
}

bool Session::has_client() const {
  const Doorbell& bell = memory_.channel().client_bell;
  return admitted_at_ > 0 && !has_ended_ && !bell.is_abandoned() &&
         (bell.is_owned() || now() < admitted_at_ + seconds_to_arrive);
}

bool Session::may_hold_up(const Session& other) const {
  // Its client may be stopped.
  constexpr double longest_step = 3600;
  const double began = step_began_at_, others = other.step_began_at_;
  return began > 0 && has_client() && (others == 0 || began < others) && now() < began + longest_step;
}

void Session::close_if_vacant() {
  if (!is_vacant()) return;
  has_ended_ = true;
  memory_.channel().client_bell.ring();
}

void Session::run(std::optional<int> ordinal) {
  ask_for_short_turns();
  {
    Interpreter interpreter(server_, memory_);
    {
      const Doorbell::Owner owner(memory_.channel().server_bell);
      has_bell_ = 1;
      wake(has_bell_);
      try {
        if (ordinal) interpreter.open_ahead(*ordinal);
      } catch (const std::exception&) {
        // The client will meet the same failure, and hear of it.
      }
      is_ready_ahead_ = ordinal.has_value();
      try {
        serve(interpreter);
      } catch (const Malformed&) {
        // The bell tells the client.
      }
      has_ended_ = true;
    }
    server_.note_change();
  }
  is_over_ = true;
  server_.note_change();
}

void Session::serve(Interpreter& interpreter) {
  Channel& channel = memory_.channel();
  std::uint64_t served = 0;
  const auto has_request = [&] { return channel.posted != served; };
  for (double last_move = 0;;) {
    bool has_moved = false;
    while (has_request() && !channel.client_bell.is_abandoned()) {
      require_well_formed(channel.posted - served <= channel.requests.size());
      DeviceRequest request;
      std::memcpy(&request, &channel.requests[served % channel.requests.size()], sizeof request);
      if (request.verb == Verb::run_step) step_began_at_ = now();
      interpreter.serve(request);
      step_began_at_.store(0, std::memory_order_relaxed);
      channel.served = ++served;
      channel.server_bell.ring();
      has_moved = true;
      // A launch is slow enough for the bus to run dry behind several.
      if (request.verb == Verb::compute) break;
    }
    has_moved |= interpreter.publish_events();
    // In this order, since a client may be admitted between the two.
    if (!is_vacant() && !has_client()) return;
    const double idle = now() - last_move;
    if (has_moved) {
      server_.progress.fetch_add(1, std::memory_order_relaxed);
      last_move = now();
    } else if (idle < (interpreter.awaits_events() ? seconds_of_polling : seconds_of_spinning) &&
               !core_contention.is_present(now())) {
      for (int spin = 0; spin < 16 && !has_request(); ++spin) __builtin_ia32_pause();
      if (idle > 20e-6) yield_core();
    } else if (interpreter.awaits_events()) {
      channel.client_bell.wait(has_request, std::clamp(idle / 32, 10e-6, 1e-3));
    } else {
      const double asleep_at = now(), longest = channel.client_bell.is_owned() ? 3600 : 1;
      channel.client_bell.wait([&] { return has_request() || has_ended_; }, longest);
      // The client rings ahead of its first request.
      if (now() < asleep_at + longest) last_move = now();
    }
  }
}

}  // namespace liftblas::server
