// The socket over which a client meets the server. Its name is abstract, so it leaves no file, but anyone may take it.
#pragma once

#include <sys/socket.h>
#include <sys/un.h>

#include <optional>
#include <span>
#include <string>

#include "system/descriptor.hpp"

namespace liftblas {

struct SocketName {
  explicit SocketName(const std::string& name);

  sockaddr_un address{AF_UNIX};
  socklen_t bytes;
};

// Without waiting. On failure errno says why.
Descriptor connect_to(const SocketName& name);

// The process at the other end, if it is of our own user.
std::optional<pid_t> trusted_peer(int socket);

// `file` may be negative.
bool send_message(int socket, std::span<const std::byte> message, int file = -1);
// The message's true length, which may be more than there is room for; 0 at the end, and -1 if none came in time.
long receive_message(int socket, std::span<std::byte> room, double seconds, Descriptor* file = nullptr);

}  // namespace liftblas
