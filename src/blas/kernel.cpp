#include "blas/kernel.hpp"

#include <tuple>

#include "blas/decompose.hpp"
#include "blas/emulation.hpp"
#include "blas/names.hpp"

namespace liftblas {
namespace {

liftblas_kernel kernel_of(Family family) {
  switch (family) {
    case Family::symm: return LIFTBLAS_KERNEL_SYMM;
    case Family::hemm: return LIFTBLAS_KERNEL_HEMM;
    case Family::trmm: return LIFTBLAS_KERNEL_TRMM;
    case Family::trsm: return LIFTBLAS_KERNEL_TRSM;
    default: return LIFTBLAS_KERNEL_GEMM;
  }
}

Compute step_for(const Call& call, const RunOptions& options) {
  const bool is_native = options.math == LIFTBLAS_MATH_EMULATED && !has_emulated_part(call);
  const liftblas_operation operation{.kernel = kernel_of(call.family),
                                     .math = is_native ? LIFTBLAS_MATH_STRICT : options.math,
                                     .type = letter_of(call.type),
                                     .side = static_cast<char>(call.side),
                                     .uplo = static_cast<char>(call.uplo),
                                     .trans_a = static_cast<char>(call.trans_a),
                                     .trans_b = static_cast<char>(call.trans_b),
                                     .diag = static_cast<char>(call.diag),
                                     .m = call.m,
                                     .n = call.n,
                                     .k = call.k,
                                     .alpha = {call.alpha.re, call.alpha.im},
                                     .beta = {call.beta.re, call.beta.im},
                                     .a = call.a,
                                     .lda = call.lda,
                                     .b = call.b,
                                     .ldb = call.ldb,
                                     .c = call.c,
                                     .ldc = call.ldc};
  std::string label(options.keeps_times ? name_and_sizes(call).text() : "");
  if (options.keeps_times && operation.math == LIFTBLAS_MATH_EMULATED) label += " math=emulated";
  return {.launch = [operation](Device& device) { device.compute(operation); }, .label = label, .flops = flops(call)};
}

// On some cards, cuBLAS 13.6.0 errs in a product with one column whose matrix has a side of over 3145680.
void cut_long_vector_product(const Call& call, FunctionRef<void(const Call&)> piece) {
  constexpr Index most = 1 << 21;
  const Index longest = std::max({call.m, call.n, call.k});
  if (call.family != Family::gemm || std::min(call.m, call.n) > 1 || longest <= most) return piece(call);
  for (Index start = 0; start < longest; start += most) {
    const Range part{start, std::min(start + most, longest)};
    const Rect out = call.k == longest   ? whole({call.m, call.n})
                     : call.m == longest ? Rect{part, {0, 1}}
                                         : Rect{{0, 1}, part};
    for (const BlockCall& block : product_calls(call, out, call.k == longest ? part : Range{0, call.k}))
      cut_long_vector_product(in_host_memory(call, block), piece);
  }
}

}  // namespace

std::vector<Compute> kernel_steps(Call call, DeviceView a, DeviceView b, DeviceView c, const RunOptions& options) {
  std::tie(call.a, call.b, call.c) = std::tuple(a.data(), b.data(), c.data());
  std::tie(call.lda, call.ldb, call.ldc) = std::tuple(a.ld, b.ld, c.ld);
  std::vector<Compute> steps;
  const auto add = [&](const Call& piece) { steps.push_back(step_for(piece, options)); };
  cut_long_vector_product(call, [&](const Call& piece) {
    options.math == LIFTBLAS_MATH_EMULATED ? cut_for_emulation(piece, add) : add(piece);
  });
  return steps;
}

Line name_and_sizes(const Call& call) {
  return Line() << name_of(call).c_str() << " m=" << call.m << " n=" << call.n << " k=" << call.k;
}

}  // namespace liftblas
