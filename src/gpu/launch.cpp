#include "gpu/launch.hpp"

#include "cuda/first_look.hpp"
#include "device/address.hpp"

namespace liftblas {

void start_server_ahead(const Settings& settings, const std::string& folder, bool executes_next) {
  const bool expects_card = !settings.device_module.empty() || take_first_look(folder, settings.math).lack == nullptr;
  const LocalRank place = local_rank();
  const auto rank = static_cast<std::size_t>(place.ranks_a_given_card > 0 ? 0 : place.rank);
  const std::vector<int>& named = settings.devices.ordinals;
  const int ordinal = named.empty() ? static_cast<int>(rank) : named[rank % named.size()];
  found_family(folder, settings.device_module,
               expects_card && settings.gpu != LIFTBLAS_GPU_OFF ? std::optional(ordinal) : std::nullopt, executes_next);
}

}  // namespace liftblas
