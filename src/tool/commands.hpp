// The commands of the liftblas tool. Each returns its exit status, or throws Failure.
#pragma once

#include <stdexcept>
#include <string>
#include <vector>

#include "blas/call.hpp"

namespace liftblas::tool {

enum ExitStatus { success = 0, found_problem = 1, bad_usage = 2, no_gpu = 3, not_permitted = 4, interrupted = 130 };

struct Failure : std::runtime_error {
  Failure(int status, const std::string& message) : std::runtime_error(message), status(status) {}
  int status;
};

int doctor(const std::string& program, bool as_json);

struct RunFlags {
  bool with_summary = false;
  bool wants_huge_pages = false;
  bool requires_gpu = false;
  std::string card;
};

int run(const std::vector<std::string>& command, const RunFlags& flags, bool as_json);

// For the Python package: the report between two states of a ledger, which are on standard input, and
// followed by the source lines that it has marked, as JSON.
struct ReportOptions {
  std::string subject;
  // On the monotonic clock.
  double begin = 0;
  double end = 0;
  std::string card;
};
int report_between(const ReportOptions& options);

struct ExplainOptions {
  std::string routine;
  std::vector<Index> sizes;
  std::string letters;
  double beta = 0;
  std::string card;
};
// For the shell's completion.
int list_routines();
int explain(const ExplainOptions& options, bool as_json);

struct BenchOptions {
  std::vector<std::string> routines{"gemm"};
  std::vector<std::string> types{"d", "s"};
  std::vector<Index> sizes{128, 256, 512, 1024, 2048, 4096};
  int runs = 5;
};
int bench(const BenchOptions& options, bool as_json);

struct StressOptions {
  double seconds = 30;
  double memory_percent = 50;
  Index size = 4096;
};
int stress(const StressOptions& options, bool as_json);

int tune(bool as_json);

int switch_system_blas(bool enables, bool as_json);

}  // namespace liftblas::tool
