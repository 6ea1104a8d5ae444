#include "lapack/own_call.hpp"

namespace liftblas::lapack {
namespace {

template <class Real>
Index is_right_of_three(const Real* value) {
  return *value > 3 ? 1 : 0;
}

}  // namespace

void* sample_select(Type type) {
  return is_single(type) ? reinterpret_cast<void*>(is_right_of_three<float>)
                         : reinterpret_cast<void*>(is_right_of_three<double>);
}

Arguments OwnCall::allocate(const Arguments& shape, bool is_ilp64, Workspaces workspaces) {
  std::array<void*, most_arguments> addresses{};
  std::ranges::transform(scalars_, addresses.begin(), [](Index& scalar) { return &scalar; });
  shape.symbol().for_each_parameter([&](const Parameter& parameter, std::size_t place) {
    scalars_[place + parameter.words() - 1] = shape[parameter.name];
    if (parameter.kind == Kind::function) return void(addresses[place] = sample_select(shape.type));
    if (parameter.is_option() || parameter.kind == Kind::size || parameter.kind == Kind::scalar) return;
    // Pages that are never touched cost nothing.
    const Index order = shape[M] == 0 ? shape[N] : terms::shorter(shape);
    Index elements = std::max(shape[WORK], 8 * terms::squared(order) + 512 * terms::longer(shape));
    if (workspaces == without_workspaces) elements = 0;
    if (parameter.is_operand()) {
      const HostBlock input = shape.input(parameter.name), output = shape.output(parameter.name);
      elements = std::max(input.rows > 0 ? input.ld * input.cols : 0, output.rows > 0 ? output.ld * output.cols : 0);
    }
    const Index size = parameter.element == Element::integer ? sizeof(Index) : shape.size_of(parameter.element);
    addresses[place] = buffers_.emplace_back((elements + 1) * size).data();
  });
  return {shape.symbol(), is_ilp64, addresses};
}

}  // namespace liftblas::lapack
