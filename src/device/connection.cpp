#include "device/connection.hpp"

#include <sys/stat.h>

#include <cerrno>
#include <csignal>
#include <cstring>

#include "device/socket.hpp"
#include "device/spawn.hpp"

namespace liftblas {
namespace {

// Beyond this, the time that a wake-up takes no longer shows.
constexpr double seconds_of_spinning = 4e-3;
constexpr double seconds_between_looks = 0.02;

[[noreturn]] void fail_to_start(const ServerAddress& address, const std::string& reason, bool may_pass = false) {
  throw DeviceError(may_pass ? LIFTBLAS_DEVICE_OUT_OF_MEMORY : LIFTBLAS_DEVICE_LOST,
                    (address.program + " cannot be started (" + reason + ")").c_str(), GpuFault::no_server);
}

[[noreturn]] void fail_to_start(const ServerAddress& address, int error) {
  fail_to_start(address, error == EPERM && getuid() != geteuid() ? "the program is setuid" : std::strerror(error),
                error == ENOMEM || error == EAGAIN || error == EMFILE || error == ENFILE);
}

}  // namespace

void Heartbeat::kill_server() {
  has_given_up_ = true;
  if (const pid_t server = server_.exchange(0); server > 0) kill(server, SIGKILL);
}

Connection::Connection(const ServerAddress& address, Heartbeat& heartbeat, Index ring_bytes) : heartbeat_(heartbeat) {
  ServerAddress own = address;
  // A server may be just ending.
  for (int attempt = 0, starts = 0; attempt < 16 && starts < 3; ++attempt) {
    heartbeat_.beat();
    const Descriptor socket = connect_to(SocketName(own.socket));
    if (!socket && errno != ECONNREFUSED && errno != EAGAIN) fail_to_start(own, errno);
    if (!socket) {
      const int error = spawn_server(own);
      if (error != 0 && error != EADDRINUSE) fail_to_start(own, error);
      error == 0 ? static_cast<void>(++starts) : nap(2e-3);
      if (error == 0 || attempt < 8) continue;
    }
    const std::optional<pid_t> server = socket ? trusted_peer(*socket) : std::nullopt;
    heartbeat_.server_ = server.value_or(0);
    try {
      if (server && greet(*socket, ring_bytes)) return;
    } catch (...) {
      heartbeat_.server_ = 0;
      throw;
    }
    heartbeat_.server_ = 0;
    // Somebody else has the name.
    if (!server) own.socket = address.socket + "/" + std::to_string(__builtin_ia32_rdtsc());
  }
  fail_to_start(address, "it ends without an answer");
}

bool Connection::greet(int socket, Index ring_bytes) {
  const Hello hello{.ring_bytes = ring_bytes, .thread = gettid()};
  if (!send_message(socket, std::as_bytes(std::span(&hello, 1)))) return false;
  Welcome welcome;
  Descriptor file;
  long bytes = -1;
  while (bytes < 0 && !heartbeat_.has_given_up_)
    bytes = receive_message(socket, std::as_writable_bytes(std::span(&welcome, 1)), seconds_between_looks, &file);
  if (heartbeat_.has_given_up_) {
    heartbeat_.kill_server();
    throw DeviceError(LIFTBLAS_DEVICE_LOST, "liftblas-server does not answer");
  }
  if (bytes == 0) return false;
  if (bytes != sizeof welcome || welcome.build != build_name)
    throw DeviceError(LIFTBLAS_DEVICE_LOST, "liftblas-server is from another build than the library",
                      GpuFault::no_server);
  if (welcome.outcome.status != LIFTBLAS_DEVICE_OK) throw welcome.outcome.error();
  struct stat facts {};
  if (!file || fstat(*file, &facts) != 0 || facts.st_size < static_cast<off_t>(SharedMemory::bytes_for(ring_bytes)))
    throw std::bad_alloc();
  memory_.emplace(*file, ring_bytes, welcome.has_filled_ring);
  owner_.emplace(channel().client_bell);
  heartbeat_.beat();
  return true;
}

void Connection::require_server() {
  if (const std::uint64_t progress = channel().progress; std::exchange(progress_, progress) != progress)
    heartbeat_.beat();
  if (!channel().server_bell.is_abandoned() && !heartbeat_.has_given_up_) return;
  heartbeat_.server_ = 0;
  throw DeviceError(LIFTBLAS_DEVICE_LOST, "liftblas-server has ended");
}

void Connection::throw_news() {
  const std::uint64_t failures = channel().failures;
  if (std::exchange(failures_, failures) != failures) throw channel().failure.error();
}

void Connection::wait_until_served(std::uint64_t count) {
  const auto is_served = [&] { return (known_served_ = channel().served) >= count; };
  for (const double start = now(); known_served_ < count;) {
    for (int spin = 0; spin < 64 && !is_served(); ++spin) __builtin_ia32_pause();
    if (is_served()) return;
    require_server();
    // With contention for the cores, the server may be waiting for this core.
    const bool spins = now() < start + (core_contention.is_present(start) ? 20e-6 : seconds_of_spinning);
    spins ? yield_core() : channel().server_bell.wait(is_served, seconds_between_looks);
  }
}

void Connection::enqueue(const DeviceRequest& request) {
  const std::size_t capacity = channel().requests.size();
  if (posted_ >= capacity) wait_until_served(posted_ + 1 - capacity);
  DeviceRequest& place = channel().requests[posted_ % capacity];
  place = request;
  place.acknowledged_failures = failures_;
  channel().posted = ++posted_;
  channel().client_bell.ring();
}

void Connection::post(const DeviceRequest& request) {
  throw_news();
  enqueue(request);
}

Answer Connection::try_asking(const DeviceRequest& request) {
  post(request);
  wait_until_served(posted_);
  throw_news();
  heartbeat_.beat();
  return channel().answer;
}

Answer Connection::ask(const DeviceRequest& request) {
  const Answer answer = try_asking(request);
  if (answer.outcome.status != LIFTBLAS_DEVICE_OK) throw answer.outcome.error();
  return answer;
}

void Connection::tell(const DeviceRequest& request) noexcept try {
  enqueue(request);
  wait_until_served(posted_);
} catch (const DeviceError&) {
  return;
}

bool Connection::has_happened(std::uint32_t device, int event, std::uint64_t serial) {
  if (channel().happened[device][event] >= serial) return true;
  throw_news();
  require_server();
  return false;
}

std::vector<liftblas_card> Connection::cards() {
  std::vector<liftblas_card> all;
  for (const Index count = ask({Verb::count}).number; std::ssize(all) < count;)
    all.push_back(ask({.verb = Verb::describe, .number = std::ssize(all)}).card);
  return all;
}

void dismiss_unwanted_server(const ServerAddress& address) {
  const std::string ahead = socket_started_ahead().value_or(address.socket);
  const Descriptor socket = ahead == address.socket ? Descriptor() : connect_to(SocketName(ahead));
  const Hello dismissal;
  if (socket && trusted_peer(*socket)) send_message(*socket, std::as_bytes(std::span(&dismissal, 1)));
}

}  // namespace liftblas
