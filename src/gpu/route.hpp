// The whole decision of a call's route. The router's decide() is its pure part; here the state of the GPU and of the
// caller has its say.
#pragma once

#include "gpu/gpu.hpp"

namespace liftblas {

struct Choice : Decision {
  // How long the call may wait for the GPU.
  double timeout = 0;
  KeepingRequest request;
};

// For a call that is meant for the GPU, this starts that, so that the choice is made for the real cards.
Choice choose_route(Gpu& gpu, const Operation& operation, const Host& host, Situation situation);

// For a plan that finds its cards slower or fuller than they were reckoned.
bool still_pays(const Costs& call, const Route& route, std::span<const Card> as_found);

}  // namespace liftblas
