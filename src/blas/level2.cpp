#include "blas/level2.hpp"

#include "blas/cost.hpp"
#include "blas/kernel.hpp"
#include "blas/verify/verifier.hpp"
#include "gpu/script.hpp"
#include "router/keeping.hpp"

namespace liftblas {
namespace {

// OpenBLAS on a server's cores, which a desktop's memory does not keep up with. Overrating the CPU is the safer
// mistake.
constexpr double vector_bytes_a_second_a_core = 14e9;
// With a worker and a server that must be woken first.
constexpr double vector_round_trip_seconds = 130e-6;
constexpr double share_of_memory_rate = 0.7;
constexpr double seconds_a_row_of_trsv = 0.15e-6;

template <class T>
T& element_of(const StridedVector& vector, Index length, Index i) {
  return static_cast<T*>(vector.data)[(vector.increment > 0 ? i : i + 1 - length) * vector.increment];
}

// The vectors are packed, and conjugated if the matrix is to be: conj(A) x is conj(A conj(x)).
class Level2Plan final : public Plan {
 public:
  // Without `blas`, a result that looks wrong is wrong.
  Level2Plan(const Level2Call& call, const CpuBlas* blas, Index budget, Verify verify)
      : call_(call), product_(call_.product), blas_(blas), budget_(budget), verify_(verify) {}

  [[nodiscard]] std::string_view name() const override { return name_.c_str(); }

  void run(Run& run) override {
    const auto for_each = [&](std::size_t pieces, FunctionRef<void(std::size_t)> piece) {
      run.for_each(pieces, piece);
    };
    pack(run);
    if (verify_ != Verify::off) verifier_.emplace(product_, LIFTBLAS_MATH_STRICT, for_each);
    Rollback unused;
    Script script(run, unused, product_.type, budget_, {.up = static_cast<Index>(bytes_of(product_, Operand::a))});
    const DeviceMatrix a = script.borrow(block_of(product_, Operand::a));
    const DeviceMatrix both = script.scratch(start_of_y() + product_.m, 1);
    const DeviceMatrix y = both.block({{start_of_y(), both.rows}, {0, 1}});
    const DeviceView x{both.address, product_.k};
    script.put(packed_.data(), both.top_left(reads_result(product_) ? both.rows : product_.k, 1));
    RunOptions options = run.options();
    options.math = LIFTBLAS_MATH_STRICT;
    for (Compute& step : kernel_steps(product_, a, x, {y.address, y.rows}, options)) script.compute(std::move(step));
    script.fetch(y, product_.c);
    script.leave_copies_in_store();
    is_suspect_ = verifier_ && (verify_ == Verify::full || !verifier_->passes_quick_check(for_each));
    if (is_suspect_) verifier_->prepare_full_check();
  }

  bool recover() override { return is_written_; }

  bool conclude(Line& complaint) override {
    const bool is_wrong = is_suspect_ && (blas_ == nullptr || verifier_->check_and_repair(*blas_));
    with_type(product_.type, [&]<class T>(T) {
      for (Index i = 0; i < product_.m; ++i)
        element_of<T>(call_.y, product_.m, i) = as_meant(static_cast<T*>(product_.c)[i]);
    });
    is_written_ = true;
    if (is_wrong) complaint << name();
    return !is_wrong;
  }

 private:
  [[nodiscard]] Index start_of_y() const { return is_in_place(product_.family) ? 0 : round_up(product_.k, 64); }

  template <class T>
  [[nodiscard]] T as_meant(T number) const {
    return call_.conjugates_matrix ? conjugate(number) : number;
  }

  void pack(Run& run) {
    packed_.resize(static_cast<std::size_t>((start_of_y() + product_.m) * element_size(product_.type)));
    with_type(product_.type, [&]<class T>(T) {
      T *const x = reinterpret_cast<T*>(packed_.data()), *const y = x + start_of_y();
      run.enter_access();
      for (Index i = 0; i < product_.k; ++i) x[i] = as_meant(element_of<T>(call_.x, product_.k, i));
      for (Index i = 0; y != x && reads_result(product_) && i < product_.m; ++i)
        y[i] = as_meant(element_of<T>(call_.y, product_.m, i));
      run.access().leave();
      std::tie(product_.b, product_.ldb, product_.c, product_.ldc) = std::tuple(x, product_.k, y, product_.m);
    });
    if (call_.conjugates_matrix)
      std::tie(product_.alpha.im, product_.beta.im) = std::pair(-product_.alpha.im, -product_.beta.im);
  }

  Level2Call call_;
  Call& product_;
  RoutineName name_ = level2_name_of(product_.family, product_.type);
  const CpuBlas* blas_;
  Index budget_;
  Verify verify_;
  std::vector<std::byte> packed_;
  std::optional<Verifier> verifier_;
  bool is_suspect_ = false;
  bool is_written_ = false;
};

bool passes_level2_test(int variant, Engine& engine, Access& access, const RunOptions& options) {
  constexpr Index order = 40;
  const auto family = static_cast<Family>(variant / type_count);
  return with_type(static_cast<Type>(variant % type_count), [&]<class T>(T) {
    std::vector<T> a(order * order), x(order), y(order);
    for (Index i = 0; i < std::ssize(a); ++i)
      a[i] = from_scalar<T>({i % (order + 1) == 0 ? 8 : to_double(i * 37 % 61 - 30) / 128, to_double(i % 7) / 64});
    for (Index i = 0; i < order; ++i) x[i] = from_scalar<T>({to_double(i * 11 % 17 + 1), 1});
    const Call product{.family = family,
                       .type = type_of<T>,
                       .uplo = family == Family::gemm ? Uplo::full : Uplo::lower,
                       .m = order,
                       .n = 1,
                       .k = order,
                       .a = a.data(),
                       .lda = order};
    Level2Plan plan({product, {x.data()}, {y.data()}}, nullptr, INT64_MAX, Verify::quick);
    Run run(engine, access, options);
    plan.run(run);
    Line unused;
    return plan.conclude(unused);
  });
}

}  // namespace

Level2::Level2(const Level2Call& call, const CpuBlas& blas)
    : call_(call), blas_(blas), name_(level2_name_of(call.product.family, call.product.type)) {}

bool Level2::is_tiny() const { return bytes_of(call_.product, Operand::a) < least_kept_bytes; }

double Level2::cpu_seconds(const Host& host) const {
  if (!host.is_tuned_blas) return flops() / host.core_flops;
  const bool is_serial = call_.product.family == Family::trsm && host.is_openblas;
  const double cores =
      is_serial ? 1 : std::clamp<double>(to_double(host.threads) / host.threads_a_core, 1, host.blas_threads);
  return bytes_of(call_.product, Operand::a) / (cores * vector_bytes_a_second_a_core);
}

std::optional<double> Level2::gpu_seconds_if_kept(const Machine& machine) const {
  const Call& product = call_.product;
  const Card& card = machine.cards[0];
  // The card takes as long for a triangle as for its square.
  const double size = to_double(element_size(product.type)), bytes = to_double(product.m) * to_double(product.k) * size;
  if (bytes > 0.9 * to_double(card.memory_bytes) || std::max(product.m, product.k) > largest_extent) return {};
  const double arithmetic =
      flops() / (is_single(product.type) ? card.single_flops / card.single_boost : card.double_flops);
  // The worker copies each vector twice.
  const double vectors = 3 * to_double(product.m + product.k) * size / machine.host.thread_copy_rate;
  return vector_round_trip_seconds + vectors + std::max(arithmetic, bytes / (share_of_memory_rate * card.memory_rate)) +
         (product.family == Family::trsm ? seconds_a_row_of_trsv * to_double(product.m) : 0);
}

std::optional<double> Level2::gpu_seconds(const Machine& machine, int cards) const {
  const std::optional<double> kept = cards == 1 ? gpu_seconds_if_kept(machine) : std::nullopt;
  if (!kept) return {};
  return *kept + one_way_after_the_other_seconds(bytes_of(call_.product, Operand::a), 0, machine.cards[0],
                                                 copy_rate(machine.host));
}

void Level2::describe(Line& line) const {
  const Call& product = call_.product;
  const auto [rows, cols] = extent_of(product, Operand::a);
  if (product.family == Family::gemm) line << " m=" << rows;
  line << " n=" << cols;
  if (product.family != Family::gemm) line << " uplo=" << static_cast<char>(product.uplo);
  if (!is_symmetric_product(product.family)) line << " trans=" << static_cast<char>(product.trans_a);
  if (is_in_place(product.family)) line << " diag=" << static_cast<char>(product.diag);
}

SelfTest Level2::self_test() const { return {passes_level2_test, index_of(call_.product.family, call_.product.type)}; }

std::unique_ptr<Plan> Level2::plan(const Route& route) const {
  return std::make_unique<Level2Plan>(call_, &blas_, route.cards[0].memory_bytes, route.verify);
}

}  // namespace liftblas
