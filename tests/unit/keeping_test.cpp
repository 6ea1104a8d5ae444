// Kept operands, against every way of changing a matrix behind our back.
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <sys/wait.h>

#include <filesystem>
#include <thread>

#include "blas/level2.hpp"
#include "system/descriptor.hpp"
#include "tests/unit/rig.hpp"

namespace liftblas::testing {
namespace {

constexpr Index huge_page_bytes = 2 << 20;

std::byte* map_at(void* place, Index bytes, int flags = MAP_PRIVATE | MAP_ANONYMOUS, int file = -1) {
  return static_cast<std::byte*>(
      mmap(place, bytes, PROT_READ | PROT_WRITE, flags | (place != nullptr ? MAP_FIXED : 0), file, 0));
}

int descriptor_named(std::string_view part) {
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd")) {
    std::error_code gone;
    if (read_symlink(entry, gone).string().find(part) != std::string::npos) return std::stoi(entry.path().filename());
  }
  return -1;
}

// A matrix of small integers, so that every product is exact. It begins and ends within a page.
class Keeping : public ::testing::Test {
 protected:
  static constexpr Index rows = 150, cols = 100, ld = 153, mapped_bytes = 32 * 4096;

  Keeping() { simulated().delay = -1; }
  ~Keeping() override { munmap(home_, mapped_bytes); }

  void SetUp() override {
    if (const char* const refusal = WriteTracker::objection({})) GTEST_SKIP() << refusal;
    fill(view());
  }

  [[nodiscard]] HostBlock view(std::byte* start = nullptr) const {
    return {{(start != nullptr ? start : home_) + 1000, ld, 8}, {rows, cols}};
  }
  static double& at(const HostBlock& matrix, Index row, Index col) {
    return *reinterpret_cast<double*>(matrix.at(row, col));
  }
  double& any_element() { return at(view(), pick(random_, 0, rows - 1), pick(random_, 0, cols - 1)); }
  double fresh_number() { return to_double(++count_ % 1000 + 10); }

  void fill(const HostBlock& matrix) {
    for (Index i = 0; i < whole(matrix).area(); ++i)
      at(matrix, i % matrix.rows, i / matrix.rows) = to_double(pick(random_, 0, 9));
  }

  // By gemv for one column, else by gemm. False if the result is not the CPU's.
  bool multiplies_rightly(const HostBlock& a, Index columns = 1, Op op = Op::none) {
    const Index m = op == Op::none ? a.rows : a.cols, k = a.rows + a.cols - m;
    std::vector<double> x(k * columns), y(m * columns), expected(y.size());
    std::ranges::generate(x, [&] { return to_double(pick(random_, 1, 99)); });
    Call call{.trans_a = op,
              .m = m,
              .n = columns,
              .k = k,
              .a = a.data,
              .lda = a.ld,
              .b = x.data(),
              .ldb = k,
              .c = expected.data(),
              .ldc = m};
    run_on_cpu(netlib(), call);
    call.c = y.data();
    const auto is_offloaded = [&](const Operation& operation) {
      return offload(gpu_, operation, describe_host({.threads = 2}, netlib(), 2), {.mode = LIFTBLAS_GPU_ALWAYS},
                     decision_);
    };
    const bool is_done = columns == 1 ? is_offloaded(Level2({call, {x.data()}, {y.data()}}, netlib()))
                                      : is_offloaded(Level3(call, netlib()));
    return is_done ? y == expected : decision_.reason == Reason::device_error && simulated().fail_at > 0;
  }

  // What served the third of three calls.
  Proof settle(const HostBlock& a) {
    for (int call = 0; call < 3; ++call) EXPECT_TRUE(multiplies_rightly(a));
    return decision_.keeping.kept_bytes > 0 ? decision_.keeping.proof : Proof::none;
  }

  [[nodiscard]] std::string why_untracked() const {
    return decision_.keeping.why_untracked != nullptr ? decision_.keeping.why_untracked : "";
  }

  // Puts other pages in its place, whose numbers differ in one element.
  void replace_by(std::byte* other) {
    std::memcpy(other, home_, mapped_bytes);
    at(view(other), 70, 50) = fresh_number();
    settle(view(other));
    ASSERT_EQ(mremap(other, mapped_bytes, mapped_bytes, MREMAP_MAYMOVE | MREMAP_FIXED, home_), home_);
  }

  std::vector<std::pair<const char*, std::function<void()>>> changes() {
    const auto store = [this] { any_element() = fresh_number(); };
    const auto by_system_call = [this](const auto& write_to) {
      return [this, write_to] {
        double number = fresh_number();
        EXPECT_EQ(write_to(&any_element(), &number), 8);
      };
    };
    const auto advise = [this](int advice) { madvise(home_ + 4096 * pick(random_, 1, 28), 4096, advice); };
    return {
        {"a store", store},
        {"another thread", [=] { std::jthread{store}; }},
        {"the first page", [this] { at(view(), 5, 1) = fresh_number(); }},
        {"the last page", [this] { at(view(), rows - 2, cols - 1) = fresh_number(); }},
        {"swapped columns", [this] { std::swap_ranges(view().at(0, 41), view().at(rows, 41), view().at(0, 42)); }},
        {"columns a tile apart", [this] { std::swap_ranges(view().at(0, 41), view().at(rows, 41), view().at(0, 54)); }},
        {"the CPU's BLAS",
         [this] {
           const double number = fresh_number();
           run_on_cpu(netlib(), {.m = 1, .n = 1, .k = 1, .a = &number, .b = &number, .c = &any_element()});
         }},
        {"read", by_system_call([](void* place, const void* number) {
           const Descriptor file(memfd_create("number", 0));
           return write(*file, number, 8) == 8 ? pread(*file, place, 8, 0) : 0;
         })},
        {"process_vm_writev", by_system_call([](void* place, void* number) {
           const iovec from{number, 8}, to{place, 8};
           return process_vm_writev(getpid(), &from, 1, &to, 1, 0);
         })},
        {"a debugger", by_system_call([](void* place, const void* number) {
           return pwrite(*Descriptor(open("/proc/self/mem", O_WRONLY)), number, 8, reinterpret_cast<off_t>(place));
         })},
        {"a discarded page", [=] { advise(MADV_DONTNEED); }},
        {"a page that is freed lazily",
         [=, this] {
           advise(MADV_FREE);
           madvise(home_, mapped_bytes, 21 /* MADV_PAGEOUT */);
         }},
        {"a new mapping",
         [=, this] {
           const std::vector old(home_, home_ + mapped_bytes);
           std::ranges::copy(old, map_at(home_, mapped_bytes));
           store();
         }},
        {"tracked pages that move in", [this] { replace_by(map_at(nullptr, mapped_bytes)); }},
        {"a store after a fork",
         [=] {
           const auto child = static_cast<pid_t>(syscall(SYS_fork));
           if (child == 0) syscall(SYS_exit_group, 0);
           store();
           waitpid(child, nullptr, 0);
         }},
        {"a store that an overlapping view arms again",
         [=, this] {
           store();
           settle(view().block({{1, rows}, {pick(random_, 0, 9), cols}}));
         }},
        {"closed descriptors",
         [=] {
           for (const char* const name : {"userfaultfd", "pagemap"}) close(descriptor_named(name));
           store();
         }},
        {"a release", [=, this] {
           gpu_.release_memory(forever);
           store();
         }}};
  }

  ServerKeeper keeper_;
  Rig gpu_{real_blocks()};
  Random random_{1};
  std::byte* home_ = map_at(nullptr, mapped_bytes);
  Index count_ = 0;
  Decision decision_;
};

TEST_F(Keeping, NoChangeGoesUnseen) {
  const auto all = changes();
  std::vector<int> seen_while_tracked(all.size());
  int hashed = 0;
  for (int round = 0; round < 400 && !HasFailure(); ++round) {
    const HostBlock a = view();
    const auto& [name, change] = all[round % all.size()];
    SCOPED_TRACE(name);
    fill(view());
    for (Index call = pick(random_, 0, 2) * 6; call > 0; --call)
      EXPECT_TRUE(multiplies_rightly(a, pick(random_, 1, 2)));
    seen_while_tracked[round % all.size()] += decision_.keeping.proof == Proof::tracking ? 1 : 0;
    change();
    for (int call = 0; call < 3; ++call) {
      const HostBlock part =
          random_() % 4 == 0 ? a.block({{pick(random_, 0, 9), rows}, {0, cols - pick(random_, 0, 9)}}) : a;
      EXPECT_TRUE(multiplies_rightly(part, pick(random_, 1, 2), random_() % 2 == 0 ? Op::none : Op::transpose));
      hashed += decision_.keeping.proof == Proof::hash ? 1 : 0;
    }
  }
  for (std::size_t kind = 0; kind < all.size(); ++kind) EXPECT_GT(seen_while_tracked[kind], 0) << all[kind].first;
  EXPECT_GT(hashed, 100);
}

// Only a writer that has our descriptor can hide, which shows that the comparison above would tell.
TEST_F(Keeping, APlantedStaleCopyIsCaughtByTheTests) {
  ASSERT_EQ(settle(view()), Proof::tracking);
  at(view(), 70, 50) = fresh_number();
  const Pages pages = pages_of(view());
  std::array<std::uint64_t, 3> protection{pages.begin, pages.end - pages.begin, 1};
  ASSERT_EQ(ioctl(descriptor_named("userfaultfd"), _IOWR(0xAA, 0x06, decltype(protection)), &protection), 0);
  EXPECT_FALSE(multiplies_rightly(view()));
}

TEST_F(Keeping, PartsCopiesAndTransposesNeedNoUpload) {
  ASSERT_EQ(settle(view()), Proof::tracking);
  const std::vector copy(home_, home_ + mapped_bytes);
  for (const HostBlock& a :
       {view(), view().block({{3, rows - 5}, {7, cols}}), view(const_cast<std::byte*>(copy.data()))}) {
    for (const Index columns : {1, 3}) {
      SCOPED_TRACE(::testing::Message() << a.data - home_ << " " << columns);
      EXPECT_TRUE(multiplies_rightly(a, columns, Op::transpose));
      EXPECT_EQ(decision_.keeping.kept_bytes, bytes_of(a));
      EXPECT_LT(decision_.keeping.uploaded_bytes, bytes_of(a) / 4);
    }
  }
}

TEST_F(Keeping, APartOfAParentThatHasShrunkReadsNothingElse) {
  ASSERT_EQ(settle(view()), Proof::tracking);
  ASSERT_EQ(mremap(home_, mapped_bytes, mapped_bytes / 2, 0), home_);
  EXPECT_EQ(settle(view().block({{0, rows}, {0, 50}})), Proof::tracking);
  map_at(home_, mapped_bytes);
}

TEST_F(Keeping, ATrackedMappingCanStillGrow) {
  std::byte* const mapping = map_at(nullptr, 3 * mapped_bytes);
  fill(view(mapping + mapped_bytes));
  ASSERT_EQ(settle(view(mapping + mapped_bytes)), Proof::tracking);
  void* const grown = mremap(mapping, 3 * mapped_bytes, 64 * mapped_bytes, MREMAP_MAYMOVE);
  ASSERT_NE(grown, MAP_FAILED);
  EXPECT_EQ(settle(view(static_cast<std::byte*>(grown) + mapped_bytes)), Proof::tracking);
  munmap(grown, 64 * mapped_bytes);
}

TEST_F(Keeping, OneMatrixsHugePagesSayNothingOfAnothers) {
  constexpr Index bytes = 8 * huge_page_bytes;
  constexpr int collapse = 25;  // MADV_COLLAPSE, which older headers lack
  std::byte* const mapping = map_at(nullptr, 2 * bytes + huge_page_bytes);
  std::byte* const in_huge = mapping + -reinterpret_cast<std::uintptr_t>(mapping) % huge_page_bytes;
  std::byte* const in_small = in_huge + bytes;
  madvise(in_small, bytes, MADV_NOHUGEPAGE);
  std::memset(in_huge, 1, 2 * bytes);
  if (madvise(in_huge, bytes, collapse) != 0) GTEST_SKIP() << "no huge pages";
  EXPECT_TRUE(are_mostly_huge(Pages::within(in_huge, in_small)));
  EXPECT_FALSE(are_mostly_huge(Pages::within(in_small, in_small + bytes)));
  munmap(mapping, 2 * bytes + huge_page_bytes);
}

// It leaves no page table behind. Each size of page has its own way of being looked at.
TEST_F(Keeping, ADiscardedHugePageIsSeen) {
  for (const int advice : {MADV_HUGEPAGE, MADV_NOHUGEPAGE}) {
    constexpr Index bytes = 5 * huge_page_bytes;
    std::byte* const mapping = map_at(nullptr, bytes);
    madvise(mapping, bytes, advice);
    std::byte* const start = mapping + -reinterpret_cast<std::uintptr_t>(mapping) % huge_page_bytes;
    const HostBlock a{{start, 1024, 8}, {1024, 1024}};
    fill(a);
    // Zeros, so that no glimpse can tell.
    std::memset(start + huge_page_bytes, 0, huge_page_bytes);
    at(a, 1, 300) = 1;
    ASSERT_EQ(settle(a), Proof::tracking);
    madvise(start + huge_page_bytes, huge_page_bytes, MADV_DONTNEED);
    std::vector<double> ones(1024, 1), y(1024);
    const Level2 call(
        {{.trans_a = Op::transpose, .m = 1024, .n = 1, .k = 1024, .a = start, .lda = 1024}, {ones.data()}, {y.data()}},
        netlib());
    ASSERT_TRUE(
        offload(gpu_, call, describe_host({.threads = 2}, netlib(), 2), {.mode = LIFTBLAS_GPU_ALWAYS}, decision_));
    EXPECT_EQ(y[300], 0);
    munmap(mapping, bytes);
  }
}

TEST_F(Keeping, SharedAndFileMappingsGoByTheirHash) {
  for (const int sharing : {MAP_SHARED, MAP_PRIVATE}) {
    const Descriptor file(memfd_create("matrix", 0));
    ASSERT_EQ(write(*file, home_, mapped_bytes), mapped_bytes);
    std::byte *const mapping = map_at(nullptr, mapped_bytes, sharing, *file), *const other =
                                                                                  map_at(nullptr, mapped_bytes,
                                                                                         MAP_SHARED, *file);
    EXPECT_EQ(settle(view(mapping)), Proof::hash);
    EXPECT_EQ(why_untracked(), "the matrix lies in shared memory or a mapped file");
    at(view(other), 70, 50) = fresh_number();
    EXPECT_TRUE(multiplies_rightly(view(mapping)));
    for (std::byte* const each : {mapping, other}) munmap(each, mapped_bytes);
  }
}

TEST_F(Keeping, PinnedPagesGoByTheirHashEvenIfTheRingIsHidden) {
  constexpr long set_up = 425, enter_in_ring = 427, buffers = 0, ring_descriptors = 20;
  std::jthread([&] {
    std::array<std::uint32_t, 30> parameters{};
    Descriptor ring(static_cast<int>(syscall(set_up, 1, parameters.data())));
    const iovec page{home_ + 10 * 4096, 4096};
    if (!ring || syscall(enter_in_ring, *ring, buffers, &page, 1) != 0) GTEST_SKIP() << "the kernel refuses io_uring";
    EXPECT_EQ(settle(view().block({{1, rows}, {0, cols}})), Proof::hash);
    EXPECT_NE(why_untracked().find("io_uring"), std::string::npos);
    // This thread holds it from here on.
    std::array<std::uint32_t, 4> entry{UINT32_MAX, 0, static_cast<std::uint32_t>(*ring)};
    ASSERT_EQ(syscall(enter_in_ring, *ring, ring_descriptors, entry.data(), 1), 1);
    ring = Descriptor();
    EXPECT_EQ(settle(view()), Proof::hash);
    EXPECT_NE(why_untracked().find("pinned"), std::string::npos);
  });
}

TEST_F(Keeping, AnyDeviceOperationMayFail) {
  if (on_real_gpu()) GTEST_SKIP() << "it needs the simulated device";
  for (const Index columns : {1, 2}) {
    ASSERT_TRUE(multiplies_rightly(view(), columns));
    for (long operation = 1, calls = 0; calls < 3 && !HasFailure(); ++operation) {
      fill(view());
      simulated().fail_at = simulated().operations + operation;
      for (calls = 0; calls < 3 && simulated().operations < simulated().fail_at; ++calls) {
        EXPECT_TRUE(multiplies_rightly(view(), columns)) << name_of(decision_.reason) << operation;
      }
      calls -= simulated().operations >= simulated().fail_at ? 1 : 0;
      simulated().fail_at = 0;
      EXPECT_TRUE(multiplies_rightly(view(), columns)) << name_of(decision_.reason) << operation;
    }
  }
}

// In `eager`, on a card and a CPU that the router presumes.
class KeepingRoutes : public Keeping {
 protected:
  // The routes of so many products, as letters: c for the CPU, and for the GPU u, h or t by what it had.
  std::string routes(int calls, int changes_every, bool changes_glimpse = false) {
    const HostBuffer memory(8 * order * order);
    const HostBlock a{{memory.data(), order, 8}, {order, order}};
    std::memset(memory.data(), 0, memory.size());
    std::vector<double> x(order, 1), y(order);
    std::string letters;
    for (int call = 0; call < calls; ++call) {
      if (call % changes_every == 0) at(a, changes_glimpse ? 0 : 5, 0) = fresh_number();
      const Level2 product({{.m = order, .n = 1, .k = order, .a = a.data, .lda = order}, {x.data()}, {y.data()}},
                           netlib());
      const Host host = describe_host({.threads = 1}, {.kind = CpuBlasKind::openblas}, 1);
      const bool took_gpu = offload(gpu_, product, host, {.mode = LIFTBLAS_GPU_EAGER}, decision_);
      letters += !took_gpu                                ? 'c'
                 : decision_.keeping.kept_bytes == 0      ? 'u'
                 : decision_.keeping.proof == Proof::hash ? 'h'
                                                          : 't';
      EXPECT_TRUE(!took_gpu || y[5] == at(a, 5, 0));
    }
    return letters;
  }

  static constexpr Index order = 1500;
};

TEST_F(KeepingRoutes, CountOnAMatrixOnceThatHasPaidAndBackOffIfItChanges) {
  const std::string steady = routes(60, 1000);
  const std::size_t first = steady.find('u');
  EXPECT_EQ(steady, std::string(first, 'c') + "u" + std::string(59 - first, 't'));
  EXPECT_GT(first, 10);
  gpu_.release_memory(forever);
  EXPECT_EQ(routes(200, 10, true), std::string(200, 'c'));
  EXPECT_GT(std::ranges::count(routes(400, 10), 'c'), 380);
}

}  // namespace
}  // namespace liftblas::testing
