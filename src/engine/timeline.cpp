// The report behind LIFTBLAS_TRACE. Times are as the calling thread saw them by polling.
#include <algorithm>

#include "blas/describe.hpp"
#include "engine/pipeline.hpp"
#include "system/text.hpp"

namespace liftblas {
namespace {

std::string milliseconds(double seconds) { return fixed(seconds * 1e3, 3); }

// An operation starts once it is queued and what it waits for, its predecessor included, has finished.
class LaneReport {
 public:
  void add(const Interval& interval, double ready) {
    latest_start_ = std::max({interval.queued, ready, end_});
    if (busy_ == 0) start_ = latest_start_;
    end_ = std::max(interval.finished, latest_start_);
    busy_ += end_ - latest_start_;
  }

  [[nodiscard]] double latest_start() const { return latest_start_; }
  [[nodiscard]] double latest_length() const { return end_ - latest_start_; }

  [[nodiscard]] std::string line(const char* name, double origin, double amount, const char* unit) const {
    return std::string(name) + " from_ms=" + milliseconds(start_ - origin) + " to_ms=" + milliseconds(end_ - origin) +
           " busy_ms=" + milliseconds(busy_) + " " + unit + "_when_busy=" + fixed(amount / std::max(busy_, 1e-9), 1) +
           "\n";
  }

 private:
  double start_ = 0;
  double latest_start_ = 0;
  double end_ = 0;
  double busy_ = 0;
};

}  // namespace

std::string Pipeline::timeline(double start) const {
  const auto finished = [](const Lane& lane, std::size_t count) {
    return count == 0 ? 0 : lane.times()[count - 1].finished;
  };
  const auto ready = [&](const Prerequisites& after) {
    return std::max({finished(up_, upload_ends_[after.uploads]), finished(compute_, after.computes),
                     finished(down_, download_ends_[after.downloads])});
  };
  const auto transfer_line = [&](const char* name, const Lane& lane, const std::vector<Transfer>& transfers,
                                 const std::vector<std::size_t>& ends) {
    LaneReport report;
    double gigabytes = 0;
    for (std::size_t step = 0; step < transfers.size(); ++step) {
      const Transfer& transfer = transfers[step];
      gigabytes += 1e-9 * static_cast<double>(transfer.rect.area() * plan_.matrix(transfer.operand).element_size);
      for (std::size_t slice = ends[step]; slice < ends[step + 1]; ++slice)
        report.add(lane.times()[slice], ready(transfer.after));
    }
    return report.line(name, start, gigabytes, "gb_per_s");
  };

  LaneReport computes;
  std::string steps;
  double teraflops = 0;
  for (std::size_t step = 0; step < share_.computes.size(); ++step) {
    const Call& call = share_.computes[step].call;
    computes.add(compute_.times()[step], ready(share_.computes[step].after));
    teraflops += 1e-12 * flops(call);
    steps += "  step " + name_and_sizes(call) + " from_ms=" + milliseconds(computes.latest_start() - start) +
             " ms=" + milliseconds(computes.latest_length()) + "\n";
  }
  return transfer_line("  upload", up_, share_.uploads, upload_ends_) +
         computes.line("  compute", start, teraflops, "tflops") +
         transfer_line("  download", down_, share_.downloads, download_ends_) + steps;
}

}  // namespace liftblas
