#include "bench/trial.hpp"

#include "settings/loader.hpp"
#include "system/cores.hpp"
#include "system/files.hpp"
#include "workload/lapack_text.hpp"

namespace liftblas::bench {

Trial::Trial() : our_lapack_(folder_of(file_holding(reinterpret_cast<void*>(liftblas_start_gpu)))) {
  // A trial repeats its call, and stands for one whose operands are new.
  setenv("LIFTBLAS_KEEP", "off", 0);
  if (liftblas_start_gpu() != LIFTBLAS_READY)
    throw std::runtime_error(std::string("no GPU: ") + liftblas_status_reason());
  pool_.set_helpers(available_cores().threads - 1);
}

void Trial::set(const std::string& text) {
  sample_.reset();
  if (!lapack::symbol_named(text.substr(0, text.find(' ')))) {
    workload_.set(parse_call(text));
    return;
  }
  using enum lapack::Contents;
  const lapack::Contents contents = text.ends_with(" general")     ? general
                                    : text.ends_with(" half-rank") ? half_rank
                                                                   : definite;
  const auto on_all_cores = [&](std::size_t pieces, FunctionRef<void(std::size_t)> piece) {
    pool_.for_each(pieces, piece);
  };
  sample_.emplace(parse_lapack_call(contents == definite ? text : text.substr(0, text.rfind(' '))), contents, 0,
                  on_all_cores);
}

void Trial::restore() {
  if (sample_)
    sample_->fill([&](std::size_t pieces, FunctionRef<void(std::size_t)> piece) { pool_.for_each(pieces, piece); });
}

double Trial::time(liftblas_gpu_mode mode, int batch) {
  // The CPU LAPACK's own products may come to liftblas.
  liftblas_set_gpu_mode(mode);
  if (!sample_) {
    const std::uint64_t before = gpu_calls();
    const double seconds =
        time_call(mode == LIFTBLAS_GPU_OFF ? cpu_library().blas : our_blas_, workload_.call(), batch);
    took_gpu_ = gpu_calls() != before;
    return seconds;
  }
  restore();
  const lapack::Arguments& call = sample_->arguments();
  if (mode != LIFTBLAS_GPU_OFF) {
    const LapackLibrary::Timed timed = our_lapack_.time(call);
    took_gpu_ = timed.took_gpu;
    return timed.seconds;
  }
  const std::string name = std::string(call.symbol().name()) + "_";
  void* const function = cpu_library().find(name.c_str());
  if (function == nullptr) throw std::runtime_error(cpu_library().path + " has no " + name);
  return time_lapack(function, call);
}

std::optional<double> Trial::time_on_gpu() {
  liftblas_set_gpu_mode(LIFTBLAS_GPU_ALWAYS);
  if (!sample_) time_checked(our_blas_, "liftblas");
  took_gpu_ = true;
  // On the CPU each further run could take minutes.
  const double seconds = warm_median([&] { return took_gpu_ ? time(LIFTBLAS_GPU_ALWAYS) : 0; });
  return took_gpu_ ? std::optional(seconds) : std::nullopt;
}

double Trial::time_checked(const CpuBlas& blas, const std::string& peer) {
  static const liftblas_math math = load_settings().settings.math.value_or(LIFTBLAS_MATH_EMULATED);
  double seconds = 0;
  if (workload_.run_checked([&](const Call& call) { seconds = time_call(blas, call); }, math)) return seconds;
  throw std::runtime_error(peer + " got a wrong result");
}

double warm_median(FunctionRef<double()> seconds) {
  seconds();
  std::vector<double> samples;
  for (double total = 0; samples.size() < 5 && total < 0.5; total += samples.back()) samples.push_back(seconds());
  return median(samples);
}

}  // namespace liftblas::bench
