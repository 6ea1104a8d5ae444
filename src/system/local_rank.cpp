#include "system/local_rank.hpp"

#include <algorithm>
#include <array>

#include "system/files.hpp"
#include "system/text.hpp"

namespace liftblas {
namespace {

// Slurm lists the tasks of every node, as in "4(x2),3".
int slurm_tasks_on_node(std::string_view list, int node) {
  for (const std::string_view group : split(list, ",")) {
    const std::vector<std::string_view> numbers = split(group, "(x)");
    if (numbers.empty()) break;
    node -= numbers.size() > 1 ? to_count(numbers[1]).value_or(1) : 1;
    if (node < 0) return to_count(numbers[0]).value_or(1);
  }
  return 1;
}

}  // namespace

LocalRank local_rank() {
  // Slurm is last: mpirun inside an allocation leaves Slurm's variables the same for all its ranks.
  constexpr std::array<std::array<const char*, 2>, 4> launchers{{
      {"OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE"},
      {"MPI_LOCALRANKID", "MPI_LOCALNRANKS"},
      {"MV2_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_SIZE"},
      {"SLURM_LOCALID", "SLURM_STEP_TASKS_PER_NODE"},
  }};
  for (const auto& [rank_name, size_name] : launchers) {
    const std::optional<int> rank = to_count(environment(rank_name));
    if (!rank) continue;
    const std::string size = environment(size_name);
    const int node = to_count(environment("SLURM_NODEID")).value_or(0);
    return {*rank, std::max(*rank + 1, to_count(size).value_or(slurm_tasks_on_node(size, node)))};
  }
  return {};
}

std::vector<int> devices_of_rank(const std::vector<int>& devices, LocalRank place) {
  std::vector<int> own;
  const auto rank = static_cast<std::size_t>(place.rank);
  for (std::size_t i = rank; i < devices.size(); i += static_cast<std::size_t>(place.ranks)) own.push_back(devices[i]);
  if (own.empty() && !devices.empty()) own.push_back(devices[rank % devices.size()]);
  return own;
}

}  // namespace liftblas
