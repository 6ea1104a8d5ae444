#include "device/socket.hpp"

#include <fcntl.h>
#include <poll.h>

#include <array>
#include <cerrno>
#include <cstring>

namespace liftblas {
namespace {

struct Envelope {
  Envelope(const std::byte* data, std::size_t bytes, bool has_file) : text{const_cast<std::byte*>(data), bytes} {
    if (!has_file) return;
    header.msg_control = room.data();
    header.msg_controllen = room.size();
  }

  iovec text;
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> room{};
  msghdr header{.msg_iov = &text, .msg_iovlen = 1};
};

// It must not stand in for a standard stream that is closed, even for a moment.
Descriptor above_standard_streams(Descriptor file) {
  return file && *file <= STDERR_FILENO ? Descriptor(fcntl(*file, F_DUPFD_CLOEXEC, STDERR_FILENO + 1))
                                        : std::move(file);
}

}  // namespace

SocketName::SocketName(const std::string& name)
    : bytes(offsetof(sockaddr_un, sun_path) + 1 + name.copy(address.sun_path + 1, sizeof address.sun_path - 1)) {}

Descriptor connect_to(const SocketName& name) {
  Descriptor socket =
      above_standard_streams(Descriptor(::socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)));
  if (!socket || connect(*socket, reinterpret_cast<const sockaddr*>(&name.address), name.bytes) == 0) return socket;
  const int reason = errno;
  socket = Descriptor();
  errno = reason;
  return socket;
}

std::optional<pid_t> trusted_peer(int socket) {
  ucred peer{};
  socklen_t bytes = sizeof peer;
  const bool is_ours = getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &bytes) == 0 && peer.uid == geteuid();
  return is_ours ? std::optional(peer.pid) : std::nullopt;
}

bool send_message(int socket, std::span<const std::byte> message, int file) {
  Envelope envelope(message.data(), message.size(), file >= 0);
  if (cmsghdr* const rights = CMSG_FIRSTHDR(&envelope.header)) {
    *rights = {CMSG_LEN(sizeof file), SOL_SOCKET, SCM_RIGHTS};
    std::memcpy(CMSG_DATA(rights), &file, sizeof file);
  }
  return sendmsg(socket, &envelope.header, MSG_NOSIGNAL | MSG_DONTWAIT) == std::ssize(message);
}

long receive_message(int socket, std::span<std::byte> room, double seconds, Descriptor* file) {
  if (pollfd wanted{socket, POLLIN}; poll(&wanted, 1, static_cast<int>(seconds * 1e3)) <= 0) return -1;
  Envelope envelope(room.data(), room.size(), file != nullptr);
  const long bytes = recvmsg(socket, &envelope.header, MSG_TRUNC | MSG_DONTWAIT | MSG_CMSG_CLOEXEC);
  if (bytes <= 0) return 0;
  if (const cmsghdr* const rights = CMSG_FIRSTHDR(&envelope.header);
      file != nullptr && rights != nullptr && rights->cmsg_type == SCM_RIGHTS) {
    int number = -1;
    std::memcpy(&number, CMSG_DATA(rights), sizeof number);
    *file = above_standard_streams(Descriptor(number));
  }
  return bytes;
}

}  // namespace liftblas
