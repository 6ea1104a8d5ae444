#include <gtest/gtest.h>
#include <unistd.h>

#include <map>
#include <set>
#include <thread>

#include "fallback/binding/library.hpp"
#include "router/hardware.hpp"
#include "system/cgroups.hpp"
#include "system/core_contention.hpp"
#include "system/cores.hpp"
#include "system/local_rank.hpp"
#include "tests/support/scratch.hpp"

namespace liftblas::testing {
namespace {

TEST(Cores, TheTightestCgroupQuotaCounts) {
  const Scratch root;
  root.write("a/cpu.max", "250000 100000\n");
  root.write("a/b/cpu.max", "max 100000\n");
  root.write("cpu,cpuacct/c/cpu.cfs_quota_us", "50000\n");
  root.write("cpu,cpuacct/c/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ((Cgroups{root.path(), "0::/a/b\n"}.cpu_quota()), 2.5);
  EXPECT_EQ((Cgroups{root.path(), "3:memory:/a\n2:cpu,cpuacct:/c\n"}.cpu_quota()), 0.5);
  EXPECT_EQ((Cgroups{root.path(), "0::/\n"}.cpu_quota()), 0);
}

TEST(HostMemory, TheTightestCgroupLimitCountsAndFileCacheIsFree) {
  const Scratch root;
  root.write("job/memory.max", "64000000000\n");
  root.write("job/memory.current", "60000000000\n");
  root.write("job/memory.stat", "anon 7\nfile 9000\ninactive_file 300\nactive_file 20\n");
  root.write("job/step/memory.max", "max\n");
  root.write("job/step/task/memory.max", "max\n");
  root.write("job/step/task/memory.high", "5000\n");
  root.write("job/step/task/memory.current", "1000\n");
  root.write("memory/memory.limit_in_bytes", "9223372036854771712\n");
  root.write("memory/old/memory.limit_in_bytes", "800\n");
  root.write("memory/old/memory.usage_in_bytes", "500\n");
  root.write("memory/old/memory.stat", "inactive_file 1\ntotal_inactive_file 40\ntotal_active_file 2\n");
  const auto left = [&](const char* membership) { return Cgroups{root.path(), membership}.memory_left(); };
  EXPECT_EQ(left("0::/job/step\n"), 4'000'000'320);
  EXPECT_EQ(left("0::/job/step/task\n"), 4000);
  EXPECT_EQ(left("3:memory:/old\n2:cpu:/job\n"), 342);
  EXPECT_EQ(left("3:memory:/\n0::/\n"), std::nullopt);
}

TEST(Cores, RanksShareThem) { EXPECT_EQ(available_cores({.ranks = 1024}).threads, 1); }

TEST(CoreContention, AreAssumedFromTheThirdLongLossOfACoreAndForASecondAtMost) {
  CoreContention contention;
  contention.expect();
  for (int offer = 0; offer < 100; ++offer) contention.note_yield(100, 100.0005);
  contention.note_yield(100, 100.004);
  contention.note_yield(100, 100.004);
  EXPECT_FALSE(contention.is_present(100.005));
  contention.note_yield(100.004, 100.008);
  EXPECT_TRUE(contention.is_present(100.009));
  for (int offer = 0; offer < 100; ++offer) contention.note_yield(100.004, 100.008);
  EXPECT_TRUE(contention.is_present(101));
  EXPECT_FALSE(contention.is_present(101.1));
}

TEST(CoreContention, AreNotAssumedFromRareLosses) {
  CoreContention contention;
  contention.expect();
  for (int second = 100; second < 110; ++second) contention.note_yield(second, second + 0.004);
  EXPECT_FALSE(contention.is_present(109.005));
}

TEST(CoreContention, AreNeverAssumedBesideABlasWhoseThreadsYield) {
  CoreContention contention;
  for (int offer = 0; offer < 100; ++offer) contention.note_yield(100, 100.004);
  EXPECT_FALSE(contention.is_present(100.005));
}

TEST(CoreContention, AreExpectedOfANewOpenBlasAlone) {
  const auto hogs_cores = [](const std::set<std::string>& names) {
    int (*const any_function)() = [] { return 1; };
    const auto find = [&](const char* name) {
      return names.contains(name) ? reinterpret_cast<void*>(any_function) : nullptr;
    };
    return describe_host({.threads = 2}, describe_blas(find, "", false), 2).blas_hogs_cores;
  };
  EXPECT_TRUE(hogs_cores({"openblas_get_num_threads", "openblas_set_num_threads_local"}));
  EXPECT_FALSE(hogs_cores({"openblas_get_num_threads"}));
  EXPECT_FALSE(hogs_cores({"MKL_Get_Max_Threads"}));
}

// In a process of its own, since they would be expected for good.
TEST(CoreContention, AThreadThatSpinsOnOurOnlyCoreIsNoticed) {
  const auto offer_until_noticed = [] {
    cpu_set_t only;
    CPU_ZERO(&only);
    CPU_SET(sched_getcpu(), &only);
    sched_setaffinity(0, sizeof only, &only);
    std::thread([] {
      for (;;) __builtin_ia32_pause();
    }).detach();
    core_contention.expect();
    for (const double deadline = now() + 30; now() < deadline; yield_core()) {
      if (core_contention.is_present(now())) _exit(0);
    }
    _exit(1);
  };
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(offer_until_noticed(), ::testing::ExitedWithCode(0), "");
}

TEST(LocalRank, IsReadFromEachLauncher) {
  for (const auto& [rank, size, text] : {std::array{"OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE", "4"},
                                         {"MPI_LOCALRANKID", "MPI_LOCALNRANKS", "4"},
                                         {"PALS_LOCAL_RANKID", "PALS_LOCAL_SIZE", "4"},
                                         {"FLUX_TASK_LOCAL_ID", "FLUX_JOB_SIZE", "4"},
                                         {"SLURM_LOCALID", "SLURM_STEP_TASKS_PER_NODE", "4(x2),3"}}) {
    setenv(rank, "2", 1);
    setenv(size, text, 1);
    EXPECT_EQ(local_rank().rank, 2) << rank;
    EXPECT_EQ(local_rank().ranks, 4) << size;
    unsetenv(rank);
    unsetenv(size);
  }
}

LocalRank place_with(const std::map<std::string, std::string>& variables) {
  for (const auto& [name, value] : variables) setenv(name.c_str(), value.c_str(), 1);
  const LocalRank place = local_rank();
  for (const auto& [name, value] : variables) unsetenv(name.c_str());
  return place;
}

TEST(LocalRank, SlurmOnACrayGivesTheSizeAndTheBindingApartFromTheRank) {
  const LocalRank place =
      place_with({{"PALS_LOCAL_RANKID", "0"}, {"PMI_LOCAL_SIZE", "4"}, {"SLURM_GPUS_PER_TASK", "1"}});
  EXPECT_EQ(place.ranks, 4);
  EXPECT_EQ(place.ranks_a_given_card, 1);
}

TEST(LocalRank, OnlySlurmsOwnTasksHaveItsBinding) {
  std::map<std::string, std::string> variables{
      {"SLURM_LOCALID", "0"}, {"SLURM_STEP_TASKS_PER_NODE", "4"}, {"SLURM_NTASKS_PER_GPU", "2"}};
  EXPECT_EQ(place_with(variables).ranks_a_given_card, 2);
  variables.insert({{"OMPI_COMM_WORLD_LOCAL_RANK", "0"}, {"OMPI_COMM_WORLD_LOCAL_SIZE", "8"}});
  EXPECT_EQ(place_with(variables).ranks_a_given_card, 0);
}

TEST(LocalRank, TheLauncherIsTheFirstAncestorWithoutTheRanksVariable) {
  EXPECT_EQ(launcher_of({.variable = "A_RANK_THAT_NO_PARENT_HAS"}), getppid());
  // Every parent of a test has this one.
  EXPECT_NE(launcher_of({.variable = "PATH"}), getppid());
}

TEST(LocalRank, RanksDivideTheCardsOrShareThem) {
  EXPECT_EQ(devices_of_rank({0, 1, 2, 3}, {1, 2}), (std::vector{1, 3}));
  EXPECT_EQ(devices_of_rank({4, 6}, {3, 8}), std::vector{6});
}

TEST(Link, IsAsFastAsItsSlowerEnd) {
  const Scratch slot;
  slot.write("max_link_speed", "8.0 GT/s PCIe\n");
  slot.write("card/max_link_speed", "16.0 GT/s PCIe\n");
  slot.write("max_link_width", "4\n");
  slot.write("card/max_link_width", "16\n");
  slot.write("card/current_link_width", "1\n");
  const Link link = read_link(slot.path() + "/card");
  EXPECT_EQ(link.generation, 3);
  EXPECT_EQ(link.lanes, 4);
}

}  // namespace
}  // namespace liftblas::testing
