#include "tool/supervisor.hpp"

#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>

#include "system/clock.hpp"
#include "system/files.hpp"
#include "tool/commands.hpp"
#include "tool/subprocess.hpp"

namespace liftblas::tool {
namespace {

sigset_t set_of(int signal) {
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, signal);
  return only;
}

// A signal does not tell whether it was sent to the whole job. This idle process of the job does: only then has it
// got one too.
class Witness {
 public:
  explicit Witness(const std::vector<std::string>& command) {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0)
      throw Failure(found_problem, "cannot open a socket");
    process_ = start_child();
    close(ends[process_ == 0 ? 0 : 1]);
    socket_ = ends[process_ == 0 ? 1 : 0];
    if (process_ != 0) return;
    look_like(command);
    testify();
    _exit(success);
  }

  ~Witness() {
    close(socket_);
    kill(process_, SIGKILL);
    waitpid(process_, nullptr, 0);
  }
  Witness(const Witness&) = delete;
  Witness& operator=(const Witness&) = delete;

  bool has_seen(int signal) {
    // Two in a row may be one to the witness.
    constexpr double merging_seconds = 0.1;
    bool is_pending = false;
    if (send(socket_, &signal, sizeof signal, MSG_NOSIGNAL) > 0 &&
        recv(socket_, &is_pending, sizeof is_pending, 0) > 0 && is_pending)
      seen_until_[signal] = now() + merging_seconds;
    return now() < seen_until_[signal];
  }

 private:
  // So that pkill picks it only if it picks the command.
  static void look_like(const std::vector<std::string>& command) {
    prctl(PR_SET_NAME, "signal-witness");
    auto own_bytes = std::ssize(read_file("/proc/self/cmdline", 1 << 24).value_or(""));
    for (const std::string& word : command) own_bytes -= std::ssize(word) + 1;
    if (own_bytes > 0) std::memset(program_invocation_name, ' ', own_bytes);
  }

  void testify() const {
    // A batch system signals a job's processes one by one.
    const timespec timeout = to_timespec(0.03);
    for (int signal = 0; recv(socket_, &signal, sizeof signal, 0) > 0;) {
      const sigset_t wanted = set_of(signal);
      const bool is_pending = sigtimedwait(&wanted, nullptr, &timeout) == signal;
      send(socket_, &is_pending, sizeof is_pending, MSG_NOSIGNAL);
    }
  }

  pid_t process_ = 0;
  int socket_ = -1;
  std::array<double, NSIG> seen_until_{};
};

bool asks_to_stop(int signal) { return signal == SIGTSTP || signal == SIGTTIN || signal == SIGTTOU; }

}  // namespace

Ending supervise(const std::vector<std::string>& command) {
  sigset_t all, original;
  sigfillset(&all);
  const auto on_ended_child = std::signal(SIGCHLD, SIG_DFL);
  sigprocmask(SIG_BLOCK, &all, &original);
  Witness witness(command);
  const pid_t child = start_child();
  if (child == 0) {
    std::signal(SIGCHLD, on_ended_child);
    sigprocmask(SIG_SETMASK, &original, nullptr);
    _exit(replace_process(command));
  }
  Ending ending;
  // A shell waits for us to stop too. But if a debugger alone stops the child, nobody would let us go on.
  for (bool is_to_stop = false;;) {
    if (wait4(child, &ending.status, WNOHANG | (is_to_stop ? WUNTRACED : 0), &ending.usage) == child) {
      if (!WIFSTOPPED(ending.status)) return ending;
      raise(SIGSTOP);
    }
    siginfo_t info;
    const int signal = sigwaitinfo(&all, &info);
    if (signal < 0 || signal == SIGCHLD) continue;
    is_to_stop = asks_to_stop(signal) || (is_to_stop && signal != SIGCONT);
    if (witness.has_seen(signal) && getpgid(child) == getpgrp()) continue;
    info.si_code == SI_QUEUE ? sigqueue(child, signal, info.si_value) : kill(child, signal);
  }
}

void die_by(int signal) {
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  std::signal(signal, SIG_DFL);
  const sigset_t only = set_of(signal);
  sigprocmask(SIG_UNBLOCK, &only, nullptr);
  raise(signal);
}

}  // namespace liftblas::tool
