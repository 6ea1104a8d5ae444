#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>
#include <fstream>
#include <map>

#include "system/files.hpp"
#include "tests/scenarios/scenario.hpp"

namespace liftblas::testing {
namespace {

const char* scenario_argument = "";

std::map<std::string, void (*)()>& scenarios() {
  static std::map<std::string, void (*)()> all;
  return all;
}

void require_route(bool on_gpu, int order, Place place) {
  const std::uint64_t before = counters().gpu_calls;
  require(multiplies_rightly(order), "wrong result", place);
  require((counters().gpu_calls > before) == on_gpu, std::string("wrong route; ") + liftblas_status_reason(), place);
}

}  // namespace

bool add_scenario(const char* name, void (*body)()) { return scenarios().emplace(name, body).second; }

void require(bool condition, const std::string& detail, Place place) {
  if (condition) return;
  std::fprintf(stderr, "%s:%d: failed: %s\n", place.file, place.line, detail.c_str());
  _exit(1);
}

const char* argument() { return scenario_argument; }

liftblas_counters counters() {
  liftblas_counters now;
  liftblas_get_counters(&now, sizeof now);
  return now;
}

void require_on_gpu(int order, Place place) { require_route(true, order, place); }

void require_on_cpu(int order, Place place) { require_route(false, order, place); }

std::vector<std::string> threads_named(const std::string& name) {
  std::vector<std::string> folders;
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
    if (read_file(task.path() / "comm") == name + "\n") folders.push_back(task.path());
  }
  return folders;
}

double resident_megabytes() {
  double size = 0;
  double resident = 0;
  std::ifstream("/proc/self/statm") >> size >> resident;
  return resident / 256;
}

void require_in_child(void (*body)()) {
  const pid_t child = fork();
  if (child == 0) {
    body();
    std::exit(0);
  }
  int status = -1;
  require(waitpid(child, &status, 0) == child && status == 0, "the child ended with " + std::to_string(status));
}

SCENARIO(multiply) { require(multiplies_rightly(*argument() == '\0' ? 96 : std::atoi(argument()))); }

}  // namespace liftblas::testing

int main(int argc, char** argv) {
  using namespace liftblas::testing;
  require(argc > 1 && scenarios().contains(argv[1]), "no such scenario");
  if (argc > 2) scenario_argument = argv[2];
  scenarios()[argv[1]]();
}
