// liblapack.so.3, and with LIFTBLAS_ILP64 liblapack64.so.3.
#include "front/common/lazy_binding.hpp"

namespace liftblas::front {

constinit const Provider provider{
    .is_ilp64 = LIFTBLAS_ILP64, .stand_in = way_to_handler, .next_symbol = next_symbol, .is_lapack = true};

void prepare_for_handler() {}

}  // namespace liftblas::front
