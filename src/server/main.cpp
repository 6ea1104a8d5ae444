// liftblas-server MODULE PATRON ORDINAL, of which each may be empty. The library starts it; see device/spawn.cpp.
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/socket.h>

#include <csignal>

#include "server/lobby.hpp"
#include "system/files.hpp"
#include "system/text.hpp"

int main(int argc, char** argv) try {
  using namespace liftblas;
  int is_listening = 0;
  if (socklen_t bytes = sizeof is_listening;
      argc != 4 || getsockopt(listening_descriptor, SOL_SOCKET, SO_ACCEPTCONN, &is_listening, &bytes) != 0) {
    std::fputs("liftblas starts this program by itself, when it needs the GPU\n", stderr);
    return 2;
  }
  for (int signal = 1; signal < NSIG; ++signal)
    std::signal(signal, signal == SIGXFSZ || signal == SIGPIPE ? SIG_IGN : SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  // NVIDIA's driver may start a helper.
  fcntl(listening_descriptor, F_SETFD, FD_CLOEXEC);
  // Short naps between polls must not last much longer than they are meant to.
  prctl(PR_SET_TIMERSLACK, 5000);
  setenv("CUDA_MODULE_LOADING", "LAZY", 0);
  // Any thread beside ours may be an idle one of the program's OpenBLAS.
  core_contention.expect();

  server::CardPool pool(folder_of(file_holding(build_name.data())), argv[1]);
  server::Lobby lobby(pool, Process::named(argv[2]), seconds_until_idle_server_ends);
  if (const std::optional<int> ordinal = to_count(argv[3])) lobby.warm_up(*ordinal);
  lobby.run();
  close(listening_descriptor);
  // The kernel frees the card. CUDA's own teardown could wait for a thread that hangs.
  _exit(0);
} catch (const std::exception&) {
  _exit(1);
}
