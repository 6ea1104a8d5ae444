#include "tests/process/shell.hpp"

#include <sys/wait.h>

#include <cmath>

namespace liftblas::testing {

int Outcome::count(const std::string& text) const {
  int found = 0;
  for (std::size_t at = output.find(text); at != std::string::npos; at = output.find(text, at + 1)) ++found;
  return found;
}

double Outcome::number(const std::string& key) const {
  const std::size_t at = output.find(key + "=");
  return at == std::string::npos ? NAN : std::atof(output.c_str() + at + key.size() + 1);
}

Outcome shell(const std::string& command, int seconds) {
  const Scratch folder;
  const std::string source = environment("LIFTBLAS_TEST_SOURCE");
  folder.write("script",
               "unset $(compgen -v LIFTBLAS_ | grep -v _TEST_) OMP_NUM_THREADS OPENBLAS_NUM_THREADS\n"
               "set -ae -o pipefail\n"
               "LIB='" +
                   build_file("lib") + "' TESTS='" + build_file("tests") + "' SOURCE='" +
                   (source.empty() ? LIFTBLAS_TEST_SOURCE : source) +
                   "'\n"
                   "SYSTEM=/usr/lib/x86_64-linux-gnu PATH=$TESTS:$PATH "
                   "LD_LIBRARY_PATH=$LIB${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}\n"
                   "XDG_CONFIG_HOME=$PWD/config LIFTBLAS_GPU=always LIFTBLAS_LOG=calls\n" +
                   (on_real_gpu() ? "" : "LIFTBLAS_DEVICE_MODULE=$TESTS/libsimulated-device.so\n") + command + "\n");
  const int status = std::system(("cd " + folder.path() + " && timeout -s KILL " + std::to_string(seconds) +
                                  " bash script </dev/null >output 2>&1")
                                     .c_str());
  return {WEXITSTATUS(status), read_file(folder.path() + "/output", 1 << 28).value_or("")};
}

::testing::AssertionResult succeeds(const std::string& command, const std::vector<std::string>& present,
                                    const std::vector<std::string>& absent, int seconds) {
  const Outcome outcome = shell(command, seconds);
  std::string faults = outcome.status == 0 ? "" : "it ended with " + std::to_string(outcome.status) + "\n";
  for (const std::string& text : present) faults += outcome.count(text) == 0 ? "it did not print " + text + "\n" : "";
  for (const std::string& text : absent) faults += outcome.count(text) > 0 ? "it printed " + text + "\n" : "";
  if (faults.empty()) return ::testing::AssertionSuccess();
  constexpr std::size_t shown = 2500;
  return ::testing::AssertionFailure() << command << "\n"
                                       << faults
                                       << outcome.output.substr(outcome.output.size() -
                                                                std::min(outcome.output.size(), shown));
}

}  // namespace liftblas::testing
