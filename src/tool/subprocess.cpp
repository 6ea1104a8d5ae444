#include "tool/subprocess.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <filesystem>

#include "system/clock.hpp"
#include "system/files.hpp"
#include "system/text.hpp"
#include "tool/commands.hpp"

namespace liftblas::tool {

Captured capture(const std::vector<std::string>& command, double seconds) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return {false, std::strerror(errno)};
  const pid_t child = fork();
  if (child == 0) {
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    dup2(ends[1], STDOUT_FILENO);
    dup2(ends[1], STDERR_FILENO);
    _exit(replace_process(command));
  }
  close(ends[1]);
  Captured captured;
  std::array<char, 4096> buffer{};
  const double deadline = now() + seconds;
  for (pollfd output{ends[0], POLLIN};;) {
    if (now() > deadline || poll(&output, 1, static_cast<int>((deadline - now()) * 1e3) + 1) == 0) {
      if (child > 0) kill(child, SIGKILL);
      captured.output += command[0] + " did not answer within " + fixed(seconds, 0) + " s\n";
      break;
    }
    const ssize_t count = read(ends[0], buffer.data(), buffer.size());
    if (count <= 0) break;
    captured.output.append(buffer.data(), count);
  }
  close(ends[0]);
  int status = -1;
  captured.has_succeeded = child > 0 && waitpid(child, &status, 0) == child && status == 0;
  return captured;
}

pid_t start_child() {
  const pid_t parent = getpid(), child = fork();
  if (child < 0) throw Failure(found_problem, "cannot start a process");
  if (child == 0 && (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent)) _exit(found_problem);
  return child;
}

std::optional<double> computed_in_child(FunctionRef<std::optional<double>()> compute, unsigned most_seconds) {
  void* const shared =
      mmap(nullptr, sizeof(std::optional<double>), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (shared == MAP_FAILED) return {};
  auto* const answer = new (shared) std::optional<double>;
  const pid_t parent = getpid();
  try {
    if (const pid_t child = start_child(); child != 0) {
      waitpid(child, nullptr, 0);
    } else {
      for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), stream);
      prctl(PR_SET_DUMPABLE, 0);
      const sigset_t none{};
      sigprocmask(SIG_SETMASK, &none, nullptr);
      std::signal(SIGALRM, SIG_DFL);
      alarm(most_seconds);
      *answer = compute();
    }
  } catch (const std::exception&) {
    answer->reset();
  }
  if (getpid() != parent) _exit(success);
  const std::optional<double> result = *answer;
  munmap(shared, sizeof result);
  return result;
}

Repeater::Repeater(FunctionRef<void()> work) : process_(start_child()) {
  if (process_ != 0) return;
  try {
    for (;;) work();
  } catch (const std::exception&) {
    _exit(found_problem);
  }
}

Repeater::~Repeater() {
  kill(process_, SIGKILL);
  waitpid(process_, nullptr, 0);
}

int replace_process(const std::vector<std::string>& command) {
  std::vector<char*> words(command.size() + 1);
  for (std::size_t i = 0; i < command.size(); ++i) words[i] = const_cast<char*>(command[i].c_str());
  execvp(command.at(0).c_str(), words.data());
  const int reason = errno;
  dprintf(STDERR_FILENO, "liftblas: cannot run %s: %s\n", command[0].c_str(), std::strerror(reason));
  return reason == ENOENT ? 127 : 126;
}

std::string find_program(const std::string& name) {
  if (name.find('/') != std::string::npos) return file_exists(name) ? name : "";
  const std::string folders = environment("PATH");
  for (const std::string_view folder : split(folders, ":")) {
    std::string path = std::string(folder) + "/" + name;
    if (access(path.c_str(), X_OK) == 0 && std::filesystem::is_regular_file(path)) return path;
  }
  return "";
}

std::string real_path(const std::string& path) {
  std::error_code error;
  const std::string real = std::filesystem::canonical(path, error);
  return error ? path : real;
}

}  // namespace liftblas::tool
