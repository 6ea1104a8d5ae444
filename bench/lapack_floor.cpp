// It calls cuSOLVER by itself, so that a slip in the device module cannot lower the bar.
#include "bench/lapack_floor.hpp"

#include <cusolverDn.h>

#include <numeric>

#include "bench/card_memory.hpp"
#include "bench/trial.hpp"
#include "workload/lapack_text.hpp"

namespace liftblas::bench {
namespace {

using bench::check;

void check(cusolverStatus_t status) {
  if (status != CUSOLVER_STATUS_SUCCESS) throw std::runtime_error("cuSOLVER's status is " + std::to_string(status));
}

cusolverDnHandle_t solver() {
  static cusolverDnHandle_t handle = nullptr;
  if (handle == nullptr) check(cusolverDnCreate(&handle));
  return handle;
}

cusolverDnParams_t parameters() {
  static cusolverDnParams_t made = nullptr;
  if (made == nullptr) check(cusolverDnCreateParams(&made));
  return made;
}

cudaDataType to_data_type(Type type) {
  return std::array{CUDA_R_32F, CUDA_R_64F, CUDA_C_32F, CUDA_C_64F}[static_cast<int>(type)];
}
cusolverEigMode_t to_mode(char job) { return job == 'N' ? CUSOLVER_EIG_MODE_NOVECTOR : CUSOLVER_EIG_MODE_VECTOR; }

constexpr cublasFillMode_t lower = CUBLAS_FILL_MODE_LOWER;

// The functions of 32 bits, which have a name for each type.
template <class T>
struct Typed;
#define LIFTBLAS_TYPED(T, Element, letter, orgqr_name, sygvd_name)           \
  template <>                                                                \
  struct Typed<T> {                                                          \
    using Number = Element;                                                  \
    static constexpr auto potri = cusolverDn##letter##potri;                 \
    static constexpr auto potri_size = cusolverDn##letter##potri_bufferSize; \
    static constexpr auto orgqr = cusolverDn##orgqr_name;                    \
    static constexpr auto orgqr_size = cusolverDn##orgqr_name##_bufferSize;  \
    static constexpr auto sygvd = cusolverDn##sygvd_name;                    \
    static constexpr auto sygvd_size = cusolverDn##sygvd_name##_bufferSize;  \
  }
LIFTBLAS_TYPED(float, float, S, Sorgqr, Ssygvd);
LIFTBLAS_TYPED(double, double, D, Dorgqr, Dsygvd);
LIFTBLAS_TYPED(std::complex<float>, cuComplex, C, Cungqr, Chegvd);
LIFTBLAS_TYPED(std::complex<double>, cuDoubleComplex, Z, Zungqr, Zhegvd);

template <class T>
class Resident {
  using Number = typename Typed<T>::Number;

 public:
  explicit Resident(const lapack::Arguments& call)
      : call_(call), options_(options_of(call)), m_(call.input(lapack::A).rows), n_(call[lapack::N]) {}

  std::optional<Floor> measure() {
    const std::string_view name = call_.symbol().description().real_name;
    if (name == "getrf" || name == "gesv") return lu(name == "gesv");
    if (name == "getri") return getri();
    if (name == "potrf") return potrf();
    if (name == "potri") return potri();
    if (name == "geqrf") return geqrf();
    if (name == "orgqr") return orgqr();
    if (name.starts_with("syev")) return syevd();
    if (name.starts_with("sygv")) return sygvd();
    if ((name == "gesvd" || name == "gesdd") && m_ >= n_) return gesvdp();
#if CUSOLVER_VERSION >= 11701
    if (name == "geev") return geev(call_.letter(lapack::JOBVR));
#endif
    return {};
  }

 private:
  struct Input {
    void* working;
    const void* first;
    std::size_t bytes;
  };

  template <class Element = Number>
  Element* allocate(Index count) {
    return static_cast<Element*>(memory_.emplace_back(on_card(std::max<Index>(count, 1) * sizeof(Element))).get());
  }

  template <class Element = Number>
  Element* uploaded(const void* from, Index count) {
    auto* const to = allocate<Element>(count);
    check(cudaMemcpy(to, from, count * sizeof(Element), cudaMemcpyHostToDevice));
    return to;
  }

  // Each run gets a fresh copy.
  Number* input(const void* from, Index count) {
    Number* const working = allocate(count);
    inputs_.push_back({working, uploaded(from, count), count * sizeof(T)});
    return working;
  }

  // The floor is measured only where the matrices are dense in memory.
  Number* input(lapack::Name name) {
    const HostBlock matrix = call_.input(name);
    if (matrix.ld != matrix.rows) throw std::runtime_error("there is no floor for a wide matrix");
    return input(matrix.at(0, 0), matrix.rows * (name == lapack::A ? n_ : matrix.cols));
  }

  Floor timed(Index up, Index down, FunctionRef<cusolverStatus_t()> run) {
    const double seconds = warm_median([&] {
      for (const Input& each : inputs_)
        check(cudaMemcpy(each.working, each.first, each.bytes, cudaMemcpyDeviceToDevice));
      check(cudaMemset(info_, 0, sizeof(int)));
      check(cudaDeviceSynchronize());
      const double start = now();
      check(run());
      check(cudaDeviceSynchronize());
      return now() - start;
    });
    int info = 0;
    check(cudaMemcpy(&info, info_, sizeof info, cudaMemcpyDeviceToHost));
    if (info != 0) throw std::runtime_error("cuSOLVER's INFO is " + std::to_string(info));
    return {seconds, static_cast<double>(up * sizeof(T)), static_cast<double>(down * sizeof(T))};
  }

  template <class Query, class... Arguments>
  void make_workspaces(Query query, Arguments... arguments) {
    check(query(solver(), parameters(), arguments..., &device_bytes_, &host_bytes_));
    device_work_ = allocate<char>(static_cast<Index>(device_bytes_));
    check(cudaMallocHost(&host_work_, std::max<std::size_t>(host_bytes_, 1)));
    memory_.emplace_back(host_work_, cudaFreeHost);
  }

  template <class Routine, class... Arguments>
  cusolverStatus_t call(Routine routine, Arguments... arguments) {
    return routine(solver(), parameters(), arguments..., device_work_, device_bytes_, host_work_, host_bytes_, info_);
  }

  template <class Query, class Routine, class... Arguments>
  Floor wide(Index up, Index down, Query query, Routine routine, Arguments... arguments) {
    make_workspaces(query, arguments...);
    return timed(up, down, [&] { return call(routine, arguments...); });
  }

  template <class Query, class Routine, class... Arguments>
  Floor narrow(Index up, Index down, Query query, Routine routine, Arguments... arguments) {
    int length = 0;
    check(query(solver(), arguments..., &length));
    Number* const work = allocate(length);
    return timed(up, down, [&] { return routine(solver(), arguments..., work, length, info_); });
  }

  cusolverStatus_t getrs(const Number* a, const Index* pivots, Number* b, Index columns) {
    return cusolverDnXgetrs(solver(), parameters(), CUBLAS_OP_N, n_, columns, type_, a, n_, pivots, type_, b, n_,
                            info_);
  }

  Floor lu(bool solves) {
    Number* const a = input(lapack::A);
    Number* const b = solves ? input(lapack::B) : nullptr;
    auto* const pivots = allocate<Index>(n_);
    const Index columns = call_[lapack::NRHS];
    make_workspaces(cusolverDnXgetrf_bufferSize, m_, n_, type_, a, m_, type_);
    return timed(m_ * (n_ + columns), m_ * (n_ + columns), [&] {
      const cusolverStatus_t status = call(cusolverDnXgetrf, m_, n_, type_, a, m_, pivots, type_);
      return solves && status == CUSOLVER_STATUS_SUCCESS ? getrs(a, pivots, b, columns) : status;
    });
  }

  Floor getri() {
    const Number* const a = uploaded(call_.address(lapack::A), n_ * n_);
    std::vector<Index> rows(n_);
    std::iota(rows.begin(), rows.end(), 1);
    const Index* const pivots = uploaded<Index>(rows.data(), n_);
    Number* const identity = allocate(n_ * n_);
    const std::vector<T> ones(n_, T(1));
    check(cudaMemset(identity, 0, n_ * n_ * sizeof(T)));
    check(cudaMemcpy2D(identity, (n_ + 1) * sizeof(T), ones.data(), sizeof(T), sizeof(T), n_, cudaMemcpyHostToDevice));
    Number* const b = allocate(n_ * n_);
    inputs_.push_back({b, identity, n_ * n_ * sizeof(T)});
    return timed(n_ * n_, n_ * n_, [&] { return getrs(a, pivots, b, n_); });
  }

  Floor potrf() {
    return wide(triangle(), triangle(), cusolverDnXpotrf_bufferSize, cusolverDnXpotrf, lower, n_, type_,
                input(lapack::A), n_, type_);
  }

  Floor potri() {
    return narrow(triangle(), triangle(), Typed<T>::potri_size, Typed<T>::potri, lower, n_, input(lapack::A), n_);
  }

  Floor geqrf() {
    return wide(m_ * n_, m_ * n_, cusolverDnXgeqrf_bufferSize, cusolverDnXgeqrf, m_, n_, type_, input(lapack::A), m_,
                type_, allocate(n_), type_);
  }

  Floor orgqr() {
    const Index k = call_[lapack::K];
    return narrow(m_ * k - k * (k + 1) / 2, m_ * n_, Typed<T>::orgqr_size, Typed<T>::orgqr, m_, n_, k, input(lapack::A),
                  m_, uploaded(call_.address(lapack::TAU), k));
  }

  Floor syevd() {
    return wide(triangle(), vectors(options_[0]), cusolverDnXsyevd_bufferSize, cusolverDnXsyevd, to_mode(options_[0]),
                lower, n_, type_, input(lapack::A), n_, real_type_, allocate(n_), type_);
  }

  Floor sygvd() {
    return narrow(2 * triangle(), vectors(options_[0]) + triangle(), Typed<T>::sygvd_size, Typed<T>::sygvd,
                  CUSOLVER_EIG_TYPE_1, to_mode(options_[0]), lower, n_, input(lapack::A), n_, input(lapack::B), n_,
                  allocate<RealOf<T>>(n_));
  }

  Floor gesvdp() {
    const bool has_vectors = options_.find_first_not_of('N') != std::string::npos;
    const Index columns = options_[0] == 'A' ? m_ : n_;
    const Index down = (options_[0] == 'N' ? 0 : m_ * columns) + vectors(options_.back());
    double perturbation = 0;
    return wide(
        m_ * n_, down, cusolverDnXgesvdp_bufferSize,
        [&](auto... arguments) { return cusolverDnXgesvdp(arguments..., &perturbation); },
        to_mode(has_vectors ? 'V' : 'N'), columns == n_ ? 1 : 0, m_, n_, type_, input(lapack::A), m_, real_type_,
        allocate(n_), type_, allocate(m_ * columns), m_, type_, allocate(n_ * n_), n_, type_);
  }

#if CUSOLVER_VERSION >= 11701
  Floor geev(char job) {
    return wide(n_ * n_, vectors(job), cusolverDnXgeev_bufferSize, cusolverDnXgeev, to_mode('N'), to_mode(job), n_,
                type_, input(lapack::A), n_, type_, allocate(2 * n_), type_, nullptr, n_, type_, allocate(n_ * n_), n_,
                type_);
  }
#endif

  [[nodiscard]] Index triangle() const { return n_ * (n_ + 1) / 2; }
  [[nodiscard]] Index vectors(char job) const { return job == 'N' ? 0 : n_ * n_; }

  const lapack::Arguments& call_;
  std::string options_;
  Index m_, n_;
  cudaDataType type_ = to_data_type(type_of<T>);
  cudaDataType real_type_ = to_data_type(real_type(type_of<T>));
  std::vector<Memory> memory_;
  std::vector<Input> inputs_;
  int* info_ = allocate<int>(1);
  void* device_work_ = nullptr;
  void* host_work_ = nullptr;
  std::size_t device_bytes_ = 0;
  std::size_t host_bytes_ = 0;
};

}  // namespace

std::optional<Floor> measure_floor(const lapack::Arguments& call) {
  return with_type(call.type, [&]<class T>(T) { return Resident<T>(call).measure(); });
}

}  // namespace liftblas::bench
