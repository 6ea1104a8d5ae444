#include "scalapack/whole_call.hpp"

#include "engine/host_memory.hpp"

namespace liftblas::scalapack {

using lapack::is_one_of;
using lapack::row_of;

std::optional<lapack::Symbol> solver_for(Symbol symbol) {
  switch (symbol.routine) {
    case Routine::gemm:
    case Routine::trsm: return {};
    case Routine::potrf: return {{row_of("potrf"), symbol.type}};
    case Routine::trtri: return {{row_of("trtri"), symbol.type}};
    case Routine::getrf: return {{row_of("getrf"), symbol.type}};
    case Routine::gesv: return {{row_of("gesv"), symbol.type}};
    case Routine::sygvx: return {{row_of("sygvx"), symbol.type}};
    default: return {{row_of("syevr"), symbol.type}};
  }
}

WholeCall::WholeCall(const Arguments& call, const lapack::CpuSide& cpu) : cpu_(cpu) {
  call.has(INFO) ? read_solver(call) : read_product(call);
}

WholeCall::WholeCall(const Call& product, const lapack::CpuSide& cpu) : cpu_(cpu), call_(product) {
  describe_product();
}

WholeCall::WholeCall(const lapack::Arguments& shape, const lapack::CpuSide& cpu) : cpu_(cpu) {
  describe_solver(shape_.emplace(shape));
}

void WholeCall::read_product(const Arguments& call) {
  const Type type = call.symbol.type;
  const auto op = [&](Name name) {
    return call.letter(name) == 'C' && !is_complex(type) ? Op::transpose : static_cast<Op>(call.letter(name));
  };
  call_ = {
      .type = type, .trans_a = op(TRANSA), .m = call.integer(M), .n = call.integer(N), .alpha = call.scalar(ALPHA)};
  if (!is_one_of(call.letter(TRANSA), "NTC")) return;
  if (call.has(C)) {
    if (!is_one_of(call.letter(TRANSB), "NTC")) return;
    std::tie(call_.trans_b, call_.k, call_.beta) = std::tuple(op(TRANSB), call.integer(K), call.scalar(BETA));
  } else {
    if (!is_one_of(call.letter(SIDE), "LR") || !is_one_of(call.letter(UPLO), "LU") ||
        !is_one_of(call.letter(DIAG), "NU"))
      return;
    call_.family = Family::trsm;
    call_.side = static_cast<Side>(call.letter(SIDE));
    call_.uplo = static_cast<Uplo>(call.letter(UPLO));
    call_.diag = static_cast<Diag>(call.letter(DIAG));
    call_.k = call_.side == Side::left ? call_.m : call_.n;
  }
  if (has_work(call_)) describe_product();
}

void WholeCall::describe_product() {
  const bool is_solve = call_.family == Family::trsm;
  std::tie(call_.a, call_.lda) = std::pair(buffers_[0].data(), extent_of(call_, Operand::a).rows);
  std::tie(call_.c, call_.ldc) = std::pair(buffers_[1].data(), call_.m);
  call_.b = buffers_[is_solve ? 1 : 2].data();
  call_.ldb = is_solve ? call_.m : extent_of(call_, Operand::b).rows;
  const HostBlock result = block_of(call_, Operand::c);
  matrices_ = {{{A, block_of(call_, Operand::a)},
                {is_solve ? B : C, reads_result(call_) ? result : HostBlock{}, result},
                {B, block_of(call_, Operand::b)}}};
  count_ = is_solve ? 2 : 3;
  product_.emplace(call_, *cpu_.blas);
}

void WholeCall::read_solver(const Arguments& call) {
  const Type type = call.symbol.type;
  std::array<char, 4> options{};
  std::size_t letters = 0;
  for (const Name name : {JOBZ, RANGE, UPLO, DIAG}) {
    if (call.has(name) || (name == RANGE && call.has(JOBZ)))
      options[letters++] = call.has(name) ? call.letter(name) : 'A';
  }
  const std::array sizes{call.integer(call.has(M) ? M : N), call.integer(call.has(NRHS) ? NRHS : N)};
  if (std::ranges::min(sizes) <= 0) return;
  lapack::Arguments& shape =
      shape_.emplace(solver_for(call.symbol).value(), sizes, std::string_view(options.data(), letters));
  const auto take_real = [&](lapack::Name name, Name from) {
    shape.values[name] = 0;
    if (call.has(from))
      std::memcpy(&shape.values[name], call.address(from), static_cast<std::size_t>(element_size(real_type(type))));
  };
  if (call.has(JOBZ)) take_real(lapack::ABSTOL, ABSTOL);
  if (call.has(IBTYPE)) shape.values[lapack::ITYPE] = call.integer(IBTYPE);
  if (shape[lapack::RANGE] == 'I')
    std::tie(shape.values[lapack::IL], shape.values[lapack::IU]) = std::pair(call.integer(IL), call.integer(IU));
  if (shape[lapack::RANGE] == 'V') {
    take_real(lapack::VL, VL);
    take_real(lapack::VU, VU);
  }
  if (is_valid(shape)) describe_solver(shape);
}

void WholeCall::describe_solver(const lapack::Arguments& arguments) {
  count_ = 0;
  for (const auto& [name, own] : {std::pair(A, lapack::A), {B, lapack::B}, {Z, lapack::Z}}) {
    if (arguments.has(own)) matrices_[count_++] = {name, arguments.input(own), arguments.output(own)};
  }
  solver_.emplace(arguments, cpu_);
}

const Operation* WholeCall::operation() const {
  return product_ ? &*product_ : solver_ ? static_cast<const Operation*>(&*solver_) : nullptr;
}

double WholeCall::cpu_seconds(const Host& host) const {
  if (!shape_ || !shape_->has(lapack::ITYPE)) return operation()->cpu_seconds(host);
  // LAPACK's sygvx has a slow way to all vectors, which ScaLAPACK lacks.
  const std::array job{shape_->letter(lapack::JOBZ)};
  return lapack::EffortCosts({{row_of("sygvd"), shape_->type}, std::array{(*shape_)[lapack::N]}, {job.data(), 1}})
      .cpu_seconds(host);
}

std::optional<double> WholeCall::seconds_gathered(const Machine& machine, bool is_on_one_host) const {
  const std::optional<double> on_card = operation()->gpu_seconds(machine, 1);
  if (!on_card) return {};
  return seconds_a_way + *on_card + moved_bytes() / (is_on_one_host ? bytes_a_second_nearby : bytes_a_second_afar);
}

Index WholeCall::bytes() const {
  Index sum = 0;
  for (const Matrix& matrix : matrices()) sum += std::max(bytes_of(matrix.input), bytes_of(matrix.output));
  return sum;
}

double WholeCall::moved_bytes() const {
  double sum = 0;
  for (const Matrix& matrix : matrices())
    sum += to_double(referenced_bytes_of(matrix.input) + referenced_bytes_of(matrix.output));
  return sum;
}

void WholeCall::allocate() {
  require_host_memory(bytes());
  if (shape_)
    return describe_solver(own_.emplace(*shape_, cpu_.blas->is_ilp64, lapack::OwnCall::without_workspaces).arguments());
  for (std::size_t i = 0; i < count_; ++i)
    buffers_[i] = HostBuffer(static_cast<std::size_t>(whole(matrices_[i].extent()).area() * element_size(call_.type)));
  describe_product();
}

}  // namespace liftblas::scalapack
