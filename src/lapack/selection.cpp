#include "lapack/selection.hpp"

namespace liftblas::lapack {

std::vector<char> ask_select(Solver& solver, const Arguments& call, std::span<const Number> alphas,
                             std::span<const Number> betas) {
  const auto answers = std::make_shared<std::vector<char>>(alphas.size());
  // A logical of either width has its truth in these bits. Arguments that it lacks do no harm.
  auto* const select = reinterpret_cast<std::int32_t (*)(void*, void*, void*)>(call.address(SELECT));
  with_type(call.type, [&]<class T>(T) {
    std::vector<std::array<T, 3>> questions;
    for (std::size_t i = 0; i < alphas.size(); ++i) {
      const T alpha = from_scalar<T>(to_scalar(alphas[i])),
              beta = from_scalar<T>(to_scalar(betas.empty() ? 1 : betas[i]));
      questions.push_back({alpha, is_complex_v<T> ? beta : from_scalar<T>({alphas[i].imag()}), beta});
    }
    solver.run().options().call_back([select, answers, questions]() mutable {
      std::ranges::transform(questions, answers->begin(),
                             [&](std::array<T, 3>& parts) { return select(parts.data(), &parts[1], &parts[2]) != 0; });
    });
  });
  std::vector<char> is_selected = *answers;
  for (std::size_t i = 0; !is_complex(call.type) && i < alphas.size(); ++i) {
    if (alphas[i].imag() > 0) is_selected[i] = is_selected[i + 1] = std::max(is_selected[i], is_selected[i + 1]);
  }
  return is_selected;
}

}  // namespace liftblas::lapack
