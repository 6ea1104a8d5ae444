#include "system/local_rank.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "system/files.hpp"
#include "system/text.hpp"

namespace liftblas {
namespace {

constexpr const char* launcher_variable = "LIFTBLAS_LAUNCHER";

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

// Flux tells only the sizes of the whole job.
int flux_tasks_on_node() {
  const int nodes = std::max(to_count(environment("FLUX_JOB_NNODES")).value_or(1), 1);
  return (to_count(environment("FLUX_JOB_SIZE")).value_or(1) + nodes - 1) / nodes;
}

int slurm_tasks_on_this_node() {
  return slurm_tasks_on_node(environment("SLURM_STEP_TASKS_PER_NODE"),
                             to_count(environment("SLURM_NODEID")).value_or(0));
}

// Unless the ranks are not Slurm's tasks, as under mpirun within an allocation.
int ranks_a_card_from_slurm(const LocalRank& place) {
  const bool is_task = to_count(environment("SLURM_LOCALID")).value_or(place.rank) == place.rank &&
                       (environment("SLURM_STEP_TASKS_PER_NODE").empty() || slurm_tasks_on_this_node() >= place.ranks);
  if (!is_task || environment("SLURM_GPU_BIND").find("none") != std::string::npos) return 0;
  const bool has_cards_a_task = !environment("SLURM_GPUS_PER_TASK").empty() ||
                                environment("SLURM_TRES_PER_TASK").find("gpu") != std::string::npos;
  return has_cards_a_task ? 1 : to_count(environment("SLURM_NTASKS_PER_GPU")).value_or(0);
}

// Each begins with a null character. Empty if they cannot be read.
std::string variables_of(pid_t process) {
  const std::optional<std::string> variables = read_file("/proc/" + std::to_string(process) + "/environ", 1 << 20);
  return variables ? '\0' + *variables : "";
}

std::optional<std::string> value_among(const std::string& variables, const char* name) {
  const std::string start = std::string(1, '\0') + name + "=";
  const std::size_t at = variables.find(start);
  return at == std::string::npos ? std::nullopt : std::optional<std::string>(variables.c_str() + at + start.size());
}

// A wrapper script may give each rank some of the cards that the launcher sees.
int ranks_a_card_from_wrapper(const LocalRank& place) {
  const auto cards_in = [](const std::string& list) { return static_cast<int>(split(list, ",").size()); };
  const int own = cards_in(environment("CUDA_VISIBLE_DEVICES"));
  const std::string variables = own == 0 || place.ranks == 1 ? "" : variables_of(launcher_of(place));
  if (variables.empty()) return 0;
  const std::optional<std::string> offered = value_among(variables, "CUDA_VISIBLE_DEVICES");
  int all = offered ? cards_in(*offered) : static_cast<int>(files_in("/proc/driver/nvidia/gpus").size());
  if (all == 0) all = own < place.ranks ? own * place.ranks : own;
  return own < all ? (place.ranks * own + all - 1) / all : 0;
}

LocalRank announced_rank() {
  constexpr std::array<std::array<const char*, 2>, 7> launchers{{
      {"OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE"},
      {"MPI_LOCALRANKID", "MPI_LOCALNRANKS"},
      {"MV2_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_SIZE"},
      {"PALS_LOCAL_RANKID", "PALS_LOCAL_SIZE"},
      {"PMI_LOCAL_RANK", "PMI_LOCAL_SIZE"},
      {"JSM_NAMESPACE_LOCAL_RANK", "JSM_NAMESPACE_LOCAL_SIZE"},
      {"LOCAL_RANK", "LOCAL_WORLD_SIZE"},
  }};
  const auto place_by = [](const char* variable, int ranks) -> std::optional<LocalRank> {
    const std::optional<int> rank = to_count(environment(variable));
    return rank ? std::optional(LocalRank{*rank, std::max(*rank + 1, ranks), variable}) : std::nullopt;
  };
  for (const auto& [rank_name, size_name] : launchers) {
    const std::optional<int> ranks = to_count(environment(size_name));
    if (const auto place = ranks ? place_by(rank_name, *ranks) : std::nullopt) return *place;
  }
  // Slurm on a Cray gives PALS's rank without its size.
  for (const auto& [rank_name, size_name] : launchers) {
    const int ranks = to_count(environment("PMI_LOCAL_SIZE")).value_or(slurm_tasks_on_this_node());
    if (const auto place = place_by(rank_name, ranks)) return *place;
  }
  // Schedulers are last: mpirun inside an allocation leaves their variables the same for all its ranks.
  if (const auto place = place_by("FLUX_TASK_LOCAL_ID", flux_tasks_on_node())) return *place;
  return place_by("SLURM_LOCALID", slurm_tasks_on_this_node()).value_or(LocalRank{});
}

}  // namespace

LocalRank local_rank() {
  LocalRank place = announced_rank();
  place.ranks_a_given_card = ranks_a_card_from_slurm(place);
  if (place.ranks_a_given_card == 0) place.ranks_a_given_card = ranks_a_card_from_wrapper(place);
  return place;
}

bool is_in_mpi_job() {
  for (const char* const size : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "MV2_COMM_WORLD_SIZE", "JSM_NAMESPACE_SIZE",
                                 "WORLD_SIZE", "FLUX_JOB_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    if (const std::optional<int> ranks = to_count(environment(size))) return *ranks > 1;
  }
  // These launchers do not tell the size.
  return !environment("PALS_RANKID").empty() || !environment("PMIX_RANK").empty() || local_rank().ranks > 1;
}

std::optional<int> rank_in_job() {
  if (!is_in_mpi_job()) return {};
  for (const char* const name : {"OMPI_COMM_WORLD_RANK", "PMI_RANK", "MV2_COMM_WORLD_RANK", "JSM_NAMESPACE_RANK",
                                 "RANK", "PALS_RANKID", "PMIX_RANK", "FLUX_TASK_RANK", "SLURM_PROCID"}) {
    if (const std::optional<int> rank = to_count(environment(name))) return rank;
  }
  return local_rank().rank;
}

pid_t launcher_of(const LocalRank& place) {
  pid_t process = getppid();
  while (place.variable != nullptr) {
    const std::string status = read_file("/proc/" + std::to_string(process) + "/status").value_or("");
    const std::size_t at = status.find("PPid:");
    if (!value_among(variables_of(process), place.variable) || at == std::string::npos) break;
    const pid_t parent = to_count(split(std::string_view(status).substr(at + 5), "\n")[0]).value_or(0);
    if (parent == 0) break;
    process = parent;
  }
  return process;
}

void note_rank_under_liftblas_run() {
  if (is_in_mpi_job()) setenv(launcher_variable, std::to_string(launcher_of(announced_rank())).c_str(), 1);
}

bool is_rank_under_liftblas_run() {
  return is_in_mpi_job() && environment(launcher_variable) == std::to_string(launcher_of(announced_rank()));
}

std::vector<int> devices_of_rank(const std::vector<int>& devices, LocalRank place) {
  std::vector<int> own;
  const auto rank = static_cast<std::size_t>(place.rank);
  for (std::size_t i = rank; i < devices.size(); i += static_cast<std::size_t>(place.ranks)) own.push_back(devices[i]);
  if (own.empty() && !devices.empty()) own.push_back(devices[rank % devices.size()]);
  return own;
}

}  // namespace liftblas
