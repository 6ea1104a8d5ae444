// Times of calls that were recorded on real hosts, as in bench/recordings.
#pragma once

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

#include "cuda/card_rates.hpp"

namespace liftblas::bench {

struct RecordedCall {
  std::string text;
  double cpu_seconds = 0;  // infinite if it was too long to time
  double gpu_seconds = 0;
};

struct Recording {
  Host host;
  // An H100 and an H200 differ only in their memory.
  Card card = describe_card({.memory_bytes = std::uint64_t{80} << 30,
                             .compute_capability = 90,
                             .multiprocessors = 132,
                             .clock_khz = 1'980'000,
                             .fp64_ratio = 2},
                            {5, 16}, LIFTBLAS_MATH_STRICT);
  std::vector<RecordedCall> calls;

  [[nodiscard]] Machine machine() const { return {host, {&card, 1}}; }
};

// Sorted, and without those in folders below it.
inline std::vector<std::string> recordings_in(const std::string& folder) {
  std::vector<std::string> paths;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (entry.path().extension() == ".tsv") paths.push_back(entry.path());
  }
  std::ranges::sort(paths);
  return paths;
}

// One for each column of the file.
inline std::vector<Recording> read_recordings(const std::string& path) {
  std::vector<Recording> recordings;
  std::ifstream file(path);
  for (std::string line, text; std::getline(file, line);) {
    if (line.starts_with('#')) continue;
    std::istringstream cells(line);
    std::getline(cells, text, '\t');
    if (recordings.empty()) {
      while (std::getline(cells, text, '\t')) {
        Processor processor{.gigahertz = 2.7};
        double terabytes_a_second = 3.35;
        std::istringstream(text) >> processor.threads >> processor.vector_width >> processor.gigahertz >>
            terabytes_a_second;
        recordings.push_back({describe_host(processor, {}, processor.threads)});
        recordings.back().host.is_openblas = true;
        recordings.back().card.memory_rate = terabytes_a_second * 1e12;
      }
      continue;
    }
    for (Recording& recording : recordings) {
      if (double cpu = 0, gpu = 0; cells >> cpu >> gpu)
        recording.calls.push_back({text, cpu > 0 ? cpu * 1e-3 : INFINITY, gpu * 1e-3});
    }
  }
  if (recordings.empty()) throw std::invalid_argument(path + " has no recording");
  return recordings;
}

}  // namespace liftblas::bench
