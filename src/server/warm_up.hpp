// What a server that was started ahead does until its first client comes.
#pragma once

#include <stop_token>

#include "server/card_pool.hpp"
#include "system/process.hpp"

namespace liftblas::server {

// Whether it or a descendant has loaded a BLAS.
bool has_loaded_blas(const Process& process);

// Whether the host and that card can spare a context that may never be used.
bool can_spare_context(CardPool& pool, int ordinal);

// CUDA loads each kernel at its first use, which costs a first call up to a second. This uses the usual ones.
void load_usual_kernels(CardPool& pool, int ordinal, const std::stop_token& stop);

}  // namespace liftblas::server
