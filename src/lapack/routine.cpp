#include "lapack/routine.hpp"

namespace liftblas::lapack {

bool Routine::has_work() const {
  bool has_work = true;
  call.for_each([&](const Parameter& size) { has_work &= size.kind != Kind::size || call[size.name] > 0; });
  return has_work;
}

void with_routine(const Arguments& call, UseRoutine use) {
  static constexpr auto makers = []<std::size_t... row>(std::index_sequence<row...>) {
    return std::array{make_routine<row>...};
  }
  (std::make_index_sequence<offloaded_rows>());
  makers[call.symbol().row](call, use);
}

}  // namespace liftblas::lapack
