#include "server/warm_up.hpp"

#include <algorithm>

#include "engine/host_memory.hpp"
#include "engine/steps.hpp"
#include "lapack/number.hpp"
#include "server/client_device.hpp"
#include "system/files.hpp"
#include "system/host_buffer.hpp"

namespace liftblas::server {
namespace {

// The libraries choose kernels by size. The first is as large as most calls, and the second is the self-test's.
constexpr std::array<Index, 2> orders{3000, 40};
constexpr Index matrix_bytes = (orders[0] * orders[0] * 8 + 255) / 256 * 256;
// A prime, so that a matrix that repeats these numbers is regular.
constexpr Index random_count = 131071;

class Exercise {
 public:
  Exercise(CardPool& pool, int ordinal, const std::stop_token& stop)
      : stop_(stop), device_(pool, ordinal, numbers_.data(), {0, random_count * 8}) {
    device_.keep_as_spare();
    for (Index i = 0; i < random_count; ++i)
      reinterpret_cast<double*>(numbers_.data())[i] =
          lapack::noise(static_cast<std::uint64_t>(i + 1) * 0x2545'F491'4F6C'DD1D);
    start_ = serve({.verb = Verb::allocate, .number = 4 * matrix_bytes}).number;
  }

  void run() {
    for (const Index n : orders) {
      for (const Index cols : {n, n / 8, Index{16}, Index{1}}) {
        for (const char* const options : {"NN", "TN", "NT"}) level3(LIFTBLAS_KERNEL_GEMM, options, n, cols);
        level3(LIFTBLAS_KERNEL_SYMM, "NN", n, cols);
      }
      for (const Index cols : {n, Index{1}}) {
        for (const char uplo : {'L', 'U'}) level3(LIFTBLAS_KERNEL_TRSM, "NN", n, cols, uplo);
      }
      const steps::Matrix a = matrix(0, n, n);
      step(steps::Getrf{a, vector()});
      step(steps::Syevd{Uplo::lower, a, vector()});
      step(steps::Copy{Op::transpose, a, matrix(1, n, n)});
    }
    for (const Index n : {orders[0] / 4, orders[1]}) {
      level3(LIFTBLAS_KERNEL_TRMM, "NN", n, n);
      const steps::Matrix a = matrix(0, n, n);
      step(steps::Potrf{Uplo::lower, a});
      step(steps::Geqrf{a, vector()});
      step(steps::Gesvdp{{a, vector(), matrix(1, n, n), matrix(2, n, n)}});
    }
  }

 private:
  Answer serve(const DeviceRequest& request) {
    Answer answer;
    if (stop_.stop_requested()) throw DeviceError(LIFTBLAS_DEVICE_FAILED, "the server is ending");
    device_.serve(request, answer);
    return answer;
  }

  [[nodiscard]] steps::Matrix matrix(int index, Index rows, Index cols) const {
    return {DeviceView{start_ + index * matrix_bytes}.data(), rows, cols, rows};
  }
  [[nodiscard]] void* vector() const { return matrix(3, 1, 1).data; }

  void follow(liftblas_queue queue, liftblas_queue other) {
    serve({.verb = Verb::record, .event = {other}});
    serve({.verb = Verb::wait, .event = {queue}});
    device_.forget_events();
  }

  void fill_first_matrix(Index n) {
    follow(LIFTBLAS_QUEUE_UP, LIFTBLAS_QUEUE_COMPUTE);
    for (Index done = 0; done < n * n; done += random_count)
      serve({.verb = Verb::upload, .copy = {0, start_ + done * 8, 0, std::min(random_count, n * n - done) * 8, 1}});
    follow(LIFTBLAS_QUEUE_COMPUTE, LIFTBLAS_QUEUE_UP);
  }

  void level3(liftblas_kernel kernel, const char* options, Index n, Index cols, char uplo = 'L') {
    const char diag = uplo == 'L' ? 'U' : 'N';
    liftblas_operation operation{kernel, LIFTBLAS_MATH_STRICT, 'd', 'L', uplo, options[0], options[1], diag, n, cols, n,
                                 {1}};
    operation.a = matrix(0, n, n).data;
    operation.b = matrix(1, n, n).data;
    operation.c = matrix(2, n, n).data;
    operation.lda = operation.ldb = operation.ldc = n;
    serve({.verb = Verb::compute, .operation = operation});
  }

  template <class Step>
  void step(const Step& own) {
    fill_first_matrix(own.a.rows);
    run_with_workspace(AnyStep::of(own, Type::d));
  }

  void run_with_workspace(AnyStep step) {
    const Index bytes =
        step.needs() == steps::Needs::nothing ? 0 : serve({.verb = Verb::prepare_step, .step = step}).number;
    const Index workspace = serve({.verb = Verb::allocate, .number = bytes}).number;
    step.workspace = DeviceView{workspace}.data();
    step.workspace_bytes = static_cast<std::size_t>(bytes);
    serve({.verb = Verb::run_step, .step = step});
    serve({.verb = Verb::release, .number = workspace});
  }

  const std::stop_token& stop_;
  HostBuffer numbers_{random_count * 8};
  ClientDevice device_;
  Index start_ = 0;
};

}  // namespace

bool has_loaded_blas(const Process& process) {
  const std::string mappings = read_file(process.file("maps"), 1 << 24).value_or("");
  for (const char* const name :
       {"/libblas", "openblas", "/libcblas", "/liblapack", "/libmkl", "/libblis", "/libflexiblas", "/libRblas"}) {
    if (mappings.find(name) != std::string::npos) return true;
  }
  return std::ranges::any_of(process.children(), has_loaded_blas);
}

bool can_spare_context(CardPool& pool, int ordinal) try {
  constexpr Index least_bytes = Index{2} << 30;
  const liftblas_card card = pool.describe(ordinal);
  require_host_memory(least_bytes);
  return !card.is_exclusive && card.math_modes != 0 &&
         static_cast<Index>(pool.module().free_memory_unopened(&card)) >= least_bytes;
} catch (const std::bad_alloc&) {
  return false;
}

void load_usual_kernels(CardPool& pool, int ordinal, const std::stop_token& stop) {
  if (pool.describe(ordinal).loads_kernels_lazily) Exercise(pool, ordinal, stop).run();
}

}  // namespace liftblas::server
