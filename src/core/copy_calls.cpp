#include "core/copy_calls.hpp"

#include "blas/cpu_blas.hpp"
#include "blas/transposition.hpp"
#include "core/frames.hpp"
#include "core/runtime.hpp"
#include "fallback/supplied/thread_controls.hpp"

namespace liftblas {
namespace {

constinit Transposition transposition;

[[gnu::noinline]] void* serve_long(const Binding& binding, const Frame& frame, const StridedCopy& copy) {
  if (!transposition.may_gain(copy)) return binding.function;
  const Runtime* const runtime = Runtime::if_made();
  if (runtime == nullptr || runtime->mode() == LIFTBLAS_GPU_OFF) return binding.function;
  const auto threads = [&] { return std::min(thread_limit(*binding.blas), runtime->processor().threads); };
  transposition.run(
      copy, [&] { Words(frame, 5).call(binding.function); }, threads);
  return finished();
}

// N, X, INCX, Y, INCY
template <Type type, class Int>
void* serve(const Binding& binding, const Frame& frame) {
  const auto integer = [&](std::size_t index) -> Index { return *frame.address<const Int>(index); };
  if (integer(0) < least_count_to_share) return binding.function;
  constexpr Index size = element_size(type);
  return serve_long(binding, frame,
                    {frame.address<std::byte>(3), frame.address<const std::byte>(1), integer(4) * size,
                     integer(2) * size, integer(0), size});
}

template <class Int>
constexpr std::array servers{serve<Type::s, Int>, serve<Type::d, Int>, serve<Type::c, Int>, serve<Type::z, Int>};

}  // namespace

decltype(Binding::serve) server_of(CopySymbol symbol, bool is_ilp64) {
  return (is_ilp64 ? servers<std::int64_t> : servers<std::int32_t>)[static_cast<std::size_t>(symbol.type)];
}

void make_no_op_call(CopySymbol /*symbol*/, void* function) {
  std::int64_t none = 0;
  Words words;
  for (std::size_t index = 0; index < 5; ++index) words.set_address(index, &none);
  words.call(function);
}

void forget_copies_in_child() { transposition.after_fork_in_child(); }

}  // namespace liftblas
