// A go-between starts the server and ends, so that the server falls to init. It has no exit signal and never executes a
// program, which hides it from wait(). But an orphan would come back to a program that is PID 1 or a subreaper, so
// there the go-between stays as the server's parent.
//
// Both share our memory and our thread's TLS at first. So they make plain system calls, which leave errno alone.
#include "device/spawn.hpp"

#include <fcntl.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <cerrno>

#include "device/protocol.hpp"
#include "device/socket.hpp"
#include "system/cores.hpp"
#include "system/signal_block.hpp"

#define LIFTBLAS_BARE [[gnu::no_sanitize_address, gnu::no_sanitize_thread, gnu::no_stack_protector]]

// Returns the child's id, or a negated errno. The child calls `body(argument)` on `stack`, and exits.
extern "C" long liftblas_clone(long flags, void* stack, void (*body)(void*), void* argument);
asm(R"(
  .pushsection .text.liftblas_clone, "ax", @progbits
  .globl liftblas_clone
  .hidden liftblas_clone
  .type liftblas_clone, @function
liftblas_clone:
  movq %rdx, %r9
  movq %rcx, %r8
  movl $56, %eax
  syscall
  testq %rax, %rax
  jz 1f
  ret
1:
  xorl %ebp, %ebp
  movq %r8, %rdi
  call *%r9
  xorl %edi, %edi
  movl $60, %eax
  syscall
  .size liftblas_clone, . - liftblas_clone
  .popsection
)");

namespace liftblas {
namespace {

constexpr std::size_t stack_bytes = 32 << 10;
constexpr long close_range_call = 436;

template <class A = long, class B = long, class C = long, class D = long>
LIFTBLAS_BARE long call(long number, A first = 0, B second = 0, C third = 0, D fourth = 0) {
  asm volatile("movq %[fourth], %%r10; xorl %%r8d, %%r8d; syscall"
               : "+a"(number)
               : "D"((long)first), "S"((long)second), "d"((long)third), [fourth] "r"((long)fourth)  // NOLINT(*-casting)
               : "rcx", "r8", "r10", "r11", "memory");
  return number;
}

struct Launch {
  SocketName socket;
  char* const* arguments;
  char* const* environment;
  long descriptor_limit;
  bool stays;
  bool outlasts_server;
  char* server_stack = nullptr;
  volatile int error = 0;
  volatile std::uint32_t is_under_way = 1;
};

// The socket is made here, where no fork of the program's can inherit it.
LIFTBLAS_BARE void become_server(void* argument) {
  Launch& launch = *static_cast<Launch*>(argument);
  long result = call(SYS_socket, AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK);
  if (result >= 0) result = call(SYS_bind, listening_descriptor, &launch.socket.address, launch.socket.bytes);
  if (result >= 0) result = call(SYS_listen, listening_descriptor, SOMAXCONN);
  if (result >= 0) result = call(SYS_execve, launch.arguments[0], launch.arguments, launch.environment);
  launch.error = static_cast<int>(-result);
}

// It keeps its user and our memory, also if the program gives up its privileges.
LIFTBLAS_BARE void allow_only_waiting() {
  static constexpr sock_filter rules[]{// NOLINT(*-c-arrays)
                                       BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, arch)),
                                       BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, AUDIT_ARCH_X86_64, 0, 4),
                                       BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
                                       BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_wait4, 3, 0),
                                       BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_pause, 2, 0),
                                       BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_exit, 1, 0),
                                       BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
                                       BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
  const sock_fprog program{sizeof rules / sizeof(sock_filter), const_cast<sock_filter*>(rules)};
  call(SYS_prctl, PR_SET_NO_NEW_PRIVS, 1);
  call(SYS_prctl, PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program);
}

LIFTBLAS_BARE void go_between(void* argument) {
  Launch& launch = *static_cast<Launch*>(argument);
  const bool stays = launch.stays, outlasts_server = launch.outlasts_server;
  call(SYS_setsid);
  call(SYS_chdir, "/");
  call(SYS_prctl, PR_SET_NAME, "liftblas-parent");
  if (call(close_range_call, 0, ~0U) != 0) {
    for (long file = 0; file < launch.descriptor_limit; ++file) call(SYS_close, file);
  }
  // A sandbox may lack /dev/null.
  for (int stream = 0; stream < listening_descriptor; ++stream) {
    if (call(SYS_open, "/dev/null", O_RDWR) < 0) call(SYS_open, "/", O_PATH);
  }
  const long server = liftblas_clone(CLONE_VM | CLONE_VFORK | SIGCHLD, launch.server_stack, become_server, &launch);
  if (server < 0) launch.error = static_cast<int>(-server);
  // Or the orphan would be the program's.
  if (server > 0 && launch.error != 0) call(SYS_wait4, server);
  if (!stays || launch.error != 0) return;
  if (outlasts_server) call(SYS_prctl, PR_SET_PDEATHSIG, SIGKILL);
  allow_only_waiting();
  launch.is_under_way = 0;
  call(SYS_wait4, server);
  // After an exec, the kernel would announce our end with SIGCHLD all the same.
  if (!outlasts_server) return;
  while (true) call(SYS_pause);
}

bool adopts_orphans() {
  int is_subreaper = 0;
  return getpid() == 1 || (prctl(PR_GET_CHILD_SUBREAPER, &is_subreaper) == 0 && is_subreaper != 0);
}

std::vector<char*> pointers_to(const std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1);
  for (std::size_t i = 0; i < texts.size(); ++i) pointers[i] = const_cast<char*>(texts[i].c_str());
  return pointers;
}

// The latest go-between that has stayed.
std::atomic<pid_t> staying;

}  // namespace

int spawn_server(const ServerAddress& address, std::optional<int> ordinal_to_warm_up, bool executes_next) {
  if (getauxval(AT_SECURE) != 0 || getuid() != geteuid()) return EPERM;
  const std::vector<std::string> words{address.program, address.module, address.patron,
                                       ordinal_to_warm_up ? std::to_string(*ordinal_to_warm_up) : ""};
  const std::vector<char*> arguments = pointers_to(words), environment = pointers_to(address.environment);
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  Launch launch{SocketName(address.socket), arguments.data(),
                environment.data(),         static_cast<long>(std::min<rlim_t>(files.rlim_cur, 1 << 20)),
                adopts_orphans(),           executes_next};

  const SignalBlock signal_block;
  const WidenedAffinity affinity;
  if (const pid_t earlier = staying.exchange(0); earlier != 0) waitpid(earlier, nullptr, WNOHANG | __WCLONE);
  auto* const stacks =
      static_cast<char*>(mmap(nullptr, 2 * stack_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  if (stacks == MAP_FAILED) return ENOMEM;
  launch.server_stack = stacks + stack_bytes;
  const long child =
      liftblas_clone(CLONE_VM | (launch.stays ? 0 : CLONE_VFORK), stacks + 2 * stack_bytes, go_between, &launch);
  while (child > 0 && waitpid(static_cast<pid_t>(child), nullptr, __WCLONE | (launch.stays ? WNOHANG : 0)) == 0) {
    if (launch.is_under_way == 0) {
      staying = static_cast<pid_t>(child);
      return 0;
    }
    nap(1e-4);
  }
  munmap(stacks, 2 * stack_bytes);
  return child < 0 ? static_cast<int>(-child) : launch.error;
}

}  // namespace liftblas
