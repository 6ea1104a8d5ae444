#include "server/lobby.hpp"

#include <poll.h>
#include <sys/eventfd.h>

#include <algorithm>

#include "device/socket.hpp"
#include "server/warm_up.hpp"

namespace liftblas::server {
namespace {

constexpr int milliseconds_between_looks = 100;
// For a client that is stopped just after it has connected.
constexpr double seconds_to_say_hello = 1;
// Whoever has started the server without a patron connects at once.
constexpr double seconds_for_first_client = 2;

}  // namespace

Lobby::Lobby(CardPool& pool, std::optional<Process> patron, double idle_seconds)
    : server_{pool, [this] { return expects_more_clients(); }, [this] { note_leave(); },
              [this] { eventfd_write(*changes_, 1); }},
      patron_(std::move(patron)),
      idle_seconds_(idle_seconds),
      is_wanted_(patron_.has_value()),
      changes_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {}

void Lobby::warm_up(int ordinal) {
  warm_up_ = std::jthread([this, ordinal](const std::stop_token& stop) {
    try {
      prepare(ordinal, stop);
    } catch (const std::exception&) {
      // A client will meet the same failure, and hear of it.
    }
  });
}

void Lobby::prepare(int ordinal, const std::stop_token& stop) {
  CardPool& pool = server_.pool;
  std::jthread solver_loader([&module = pool.module()] { module.load_solver(); });
  ordinal %= std::max(pool.count(), 1);
  // It may show that the server is not to stay.
  pool.describe(ordinal);
  for (const double start = now(); !patron_ || !has_loaded_blas(*patron_);
       nap(std::min(0.01 + (now() - start) / 20, 0.25))) {
    if (stop.stop_requested()) return;
  }
  if (!can_spare_context(pool, ordinal)) return;
  {
    const std::lock_guard lock(mutex_);
    if (sessions_.empty()) sessions_.emplace_back(server_, usual_ring_bytes, ordinal);
  }
  load_usual_kernels(pool, ordinal, stop);
}

long Lobby::count_clients() const { return std::ranges::count_if(sessions_, &Session::has_client); }

// On the thread of a client that has closed its devices. If it is the only one, nothing stays on the card.
void Lobby::note_leave() {
  const auto all_sessions = [&](const auto& test) {
    const std::lock_guard lock(mutex_);
    return std::ranges::all_of(sessions_, test);
  };
  if (const std::lock_guard lock(mutex_); count_clients() > 1) return;
  is_wanted_ = false;
  {
    const std::lock_guard lock(warm_up_mutex_);
    warm_up_ = {};
  }
  const auto is_settled = [](Session& session) {
    session.close_if_vacant();
    return session.is_over() || session.has_client();
  };
  while (!all_sessions(is_settled)) nap(1e-3);
  server_.pool.close_spares();
}

void Lobby::admit(int socket) {
  Hello hello;
  const long bytes = trusted_peer(socket)
                         ? receive_message(socket, std::as_writable_bytes(std::span(&hello, 1)), seconds_to_say_hello)
                         : 0;
  if (bytes <= 0) return;
  Welcome welcome;
  Descriptor file;
  if (bytes != sizeof hello || hello.build != build_name || hello.ring_bytes < 0 ||
      hello.ring_bytes > 16 * usual_ring_bytes) {
    welcome.outcome =
        Outcome::of({LIFTBLAS_DEVICE_LOST, "liftblas-server cannot read the greeting", GpuFault::no_server});
  } else if (hello.ring_bytes == 0) {
    is_wanted_ = false;
  } else
    try {
      const std::lock_guard lock(mutex_);
      const auto vacant = std::ranges::find_if(sessions_, &Session::is_vacant);
      Session& session = vacant != sessions_.end() && hello.ring_bytes == usual_ring_bytes
                             ? *vacant
                             : sessions_.emplace_back(server_, hello.ring_bytes);
      welcome.has_filled_ring = session.is_ready_ahead();
      file = session.admit(hello.thread);
    } catch (const std::exception&) {
      welcome.outcome = Outcome::of(
          {LIFTBLAS_DEVICE_OUT_OF_MEMORY, "liftblas-server has no memory or thread for a client", GpuFault::no_server});
    }
  send_message(socket, std::as_bytes(std::span(&welcome, 1)), *file);
}

void Lobby::run() {
  double attended_at = now(), awaits_first_until = warm_up_.joinable() ? 0 : now() + seconds_for_first_client;
  for (;;) {
    std::array<pollfd, 2> wanted{{{listening_descriptor, POLLIN}, {*changes_, POLLIN}}};
    poll(wanted.data(), wanted.size(), milliseconds_between_looks);
    eventfd_t unused = 0;
    eventfd_read(*changes_, &unused);
    if (const Descriptor socket{accept4(listening_descriptor, nullptr, nullptr, SOCK_CLOEXEC)}) {
      admit(*socket);
      awaits_first_until = 0;
    }
    // A patron that has adopted us might wait for our end.
    if (is_wanted_ && (!Process::named(patron_->name()) || getppid() == patron_->id)) is_wanted_ = false;

    const std::lock_guard lock(mutex_);
    sessions_.remove_if([](const Session& session) { return session.is_over(); });
    for (Session& session : sessions_)
      session.tell_progress(
          std::ranges::any_of(sessions_, [&](const Session& other) { return other.may_hold_up(session); }));
    if (count_clients() > 0) {
      attended_at = now();
    } else if (now() > awaits_first_until && (!expects_more_clients() || now() > attended_at + idle_seconds_)) {
      return;
    }
  }
}

}  // namespace liftblas::server
