#include "workload/workload.hpp"

#include <algorithm>

#include "blas/verify/verifier.hpp"
#include "system/cores.hpp"

namespace liftblas {
namespace {

template <class Real>
void fill_randomly(Real* values, Range range, std::uint64_t seed, double scale) {
  std::uint64_t state = (seed + static_cast<std::uint64_t>(range.begin)) * 0x9E37'79B9'7F4A'7C15;
  for (Index i = range.begin; i < range.end; ++i) {
    state = state * 6364136223846793005 + 1442695040888963407;
    values[i] = static_cast<Real>(static_cast<double>(static_cast<std::int64_t>(state)) * 0x1p-63 * scale);
  }
}

}  // namespace

Workload::Workload(const CpuBlas& referee, int threads) : referee_(referee), pool_(std::make_unique<CopyPool>()) {
  pool_->set_helpers((threads > 0 ? threads : available_cores().threads) - 1);
}

void* Workload::fill(Operand operand, double scale) {
  const Index bytes = matrix_of(call_, operand).ld * extent_of(call_, operand).cols * element_size(call_.type);
  Buffer& buffer = buffers_[static_cast<std::size_t>(operand)];
  if (buffer.size < bytes) {
    buffer = {};
    buffer.bytes.reset(new std::byte[static_cast<std::size_t>(bytes)]);
    buffer.size = bytes;
  }
  ++seed_;
  with_type(call_.type, [&]<class T>(T) {
    const Index count = bytes / static_cast<Index>(sizeof(RealOf<T>));
    const Index step = std::max<Index>(count / 256, 1 << 16);
    pool_->for_each(static_cast<std::size_t>(ceil_div(count, step)), [&](std::size_t piece) {
      const Index begin = static_cast<Index>(piece) * step;
      fill_randomly(reinterpret_cast<RealOf<T>*>(buffer.bytes.get()), {begin, std::min(begin + step, count)},
                    seed_ << 40, scale);
    });
  });
  return buffer.bytes.get();
}

const Call& Workload::set(const Call& shape) {
  call_ = shape;
  const bool in_place = is_in_place(call_.family);
  // A triangle near the identity can be applied thousands of times without overflow.
  void* const a = fill(Operand::a, in_place ? 0x1p-12 : 1);
  with_type(call_.type, [&]<class T>(T) {
    for (Index i = 0; in_place && i < call_.k; ++i) static_cast<T*>(a)[i + i * call_.lda] += RealOf<T>{1};
  });
  call_.a = a;
  if (!in_place && !is_rank_k(call_.family)) call_.b = fill(Operand::b, 1);
  call_.c = fill(Operand::c, 1);
  call_ = completed(call_);
  return call_;
}

bool Workload::run_checked(const Runner& run, liftblas_math math) {
  // An earlier right result must not pass for this one.
  fill(Operand::c, 1);
  const auto for_each = [this](std::size_t pieces, FunctionRef<void(std::size_t)> piece) {
    pool_->for_each(pieces, piece);
  };
  Verifier verifier(call_, math, for_each);
  run(call_);
  if (verifier.passes_quick_check(for_each)) return true;
  verifier.prepare_full_check();
  return !verifier.check_and_repair(referee_);
}

double time_call(const CpuBlas& blas, const Call& call, int batch) {
  const double start = now();
  for (int i = 0; i < batch; ++i) run_on_cpu(blas, call);
  return (now() - start) / batch;
}

double median_time(const CpuBlas& blas, const Call& call, int least, double seconds) {
  std::vector<double> samples;
  for (const double end = now() + seconds; std::ssize(samples) < least || now() < end;)
    samples.push_back(time_call(blas, call));
  return median(samples);
}

std::optional<double> time_to_route_by(FunctionRef<double()> time, bool on_gpu, double shortest) {
  std::vector<double> samples;
  for (double spent = 0; samples.size() < 5 || spent < 0.25; spent += samples.back()) {
    samples.push_back(time());
    if (samples.back() < shortest) return {};
  }
  return on_gpu ? median(samples) : std::ranges::min(samples);
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

}  // namespace liftblas
