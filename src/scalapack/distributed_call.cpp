#include "scalapack/distributed_call.hpp"

#include "engine/host_memory.hpp"
#include "gpu/offload.hpp"
#include "gpu/route.hpp"

namespace liftblas::scalapack {
namespace {

constexpr Index largest_block_order = 1024;
// In blocks of 1024, PBLAS's own copies and messages leave a rank no more than this.
constexpr double most_flops_a_rank = 0.6e12;
// Finite, since the reduction compares magnitudes.
constexpr double never = 1e300;

// ScaLAPACK is not for threads.
std::atomic<int> current_depth{0};

bool starts_a_square_block(const Submatrix& matrix) {
  const int order = matrix.descriptor.block_rows;
  return order == matrix.descriptor.block_cols && (matrix.row - 1) % order == 0 && (matrix.col - 1) % order == 0;
}

}  // namespace

// After the reduction: whether all can go on, the best root with its milliseconds, and the slowest rank's rate in
// blocks.
struct DistributedCall::Votes {
  double is_valid = 0;
  double root = never;
  double reblocked_calls_a_second = 0;
};

bool is_put_to_vote(const Arguments& call, ScalapackMode mode) {
  return mode != ScalapackMode::off &&
         call.least_size() >= (mode == ScalapackMode::automatic ? least_size_to_vote : 1) && !call.is_query();
}

int depth_of_products() { return current_depth; }

DistributedCall::DistributedCall(const Arguments& call, const Grid& grid, const lapack::CpuSide& cpu,
                                 const Settings& settings, LocalRank place)
    : call_(call),
      grid_(grid),
      mode_(settings.scalapack),
      ranks_on_host_(place.ranks),
      name_{'p', letter_of(call.symbol.type)} {
  std::ranges::copy(call.symbol.bare_name(), name_.begin() + 2);
  is_valid_ = cpu.blas != nullptr && whole_.emplace(call, cpu).operation() != nullptr && is_accepted();
  // Each rank gets some blocks of each kind.
  block_order_ = std::min(ceil_div(call.least_size(), 2 * Index{std::max(grid.rows, grid.cols)}), largest_block_order);
}

// By ScaLAPACK, so that its own routine reports what is wrong. Those with workspaces are also asked by a query.
bool DistributedCall::is_accepted() const {
  for (const WholeCall::Matrix& matrix : whole_->matrices()) {
    if (!whole(matrix.extent()).empty() && !grid_.holds(call_.matrix(matrix.name), matrix.extent())) return false;
  }
  if (!call_.has(INFO)) return true;
  for (const Name name : {WORK, RWORK, IWORK}) {
    if (call_.has(name) && *call_.address<int>(name, 1) < 3) return false;
  }
  const Submatrix a = call_.matrix(A);
  if (!call_.has(NRHS)) return starts_a_square_block(a);
  const Submatrix b = call_.matrix(B);
  const auto first_rank_row = [&](const Submatrix& matrix) {
    return ((matrix.row - 1) / matrix.descriptor.block_rows + matrix.descriptor.first_row_at) % grid_.rows;
  };
  return starts_a_square_block(a) && b.descriptor.block_rows == a.descriptor.block_rows &&
         (b.row - 1) % b.descriptor.block_rows == 0 && first_rank_row(a) == first_rank_row(b);
}

void DistributedCall::describe(Line& line) const {
  if (is_valid_) whole_->operation()->describe(line);
  line << " grid=" << grid_.rows << 'x' << grid_.cols;
}

double DistributedCall::seconds_gathered(const Machine& machine) const {
  if (mode_ == ScalapackMode::reblock && call_.symbol.routine < Routine::getrf) return never;
  return whole_->seconds_gathered(machine, grid_.size() <= ranks_on_host_).value_or(never);
}

// The panels of LU and of the eigenproblems are level 2, and only get slower with their width.
double DistributedCall::seconds_reblocked(const Machine& machine) const {
  if (mode_ == ScalapackMode::gather || call_.symbol.routine >= Routine::getrf) return never;
  const Card& card = machine.cards[0];
  const double peak = is_single(call_.symbol.type) ? card.single_flops : card.double_flops;
  const double share = to_double(block_order_) / to_double(largest_block_order);
  const double rate = share * std::min(most_flops_a_rank, peak / (2 * ranks_on_host_));
  // One rank factors each block of the diagonal, by level 2.
  const double alone = call_.has(INFO) ? to_double(call_.integer(N) * block_order_ * block_order_) / 1e10 : 0;
  return seconds_a_way + flops() / rate + alone + 2 * whole_->moved_bytes() / grid_.size() / bytes_a_second_afar;
}

std::optional<double> DistributedCall::gpu_seconds(const Machine& machine, int cards) const {
  const double seconds = cards == 1 ? std::min(seconds_gathered(machine), seconds_reblocked(machine)) : never;
  return seconds < never ? std::optional(seconds) : std::nullopt;
}

void DistributedCall::allocate_blocks() {
  Index all = 0;
  for (std::size_t i = 0; const WholeCall::Matrix& matrix : whole_->matrices()) {
    const Index bytes = (whole(grid_.share_of(grid_.in_blocks(matrix.extent(), block_order_))).area() + 1) *
                        element_size(call_.symbol.type);
    blocks_[i++] = HostBuffer(static_cast<std::size_t>(bytes));
    // PBLAS takes panels of its own besides.
    all += bytes + bytes / 2;
  }
  // The host's other ranks see the same memory free.
  require_host_memory(all * std::min(ranks_on_host_, grid_.size()));
}

// Whatever it votes for, it has the memory for.
DistributedCall::Votes DistributedCall::vote(Gpu& gpu, const Host& host, Situation situation, Decision& decision) {
  decision = static_cast<const Decision&>(choose_route(gpu, *this, host, situation));
  const SignalBlock signal_block;
  const auto has_room = [&](const auto& allocate) {
    try {
      return allocate(), true;
    } catch (const std::bad_alloc&) {
      decision.reason = Reason::no_memory;
      return false;
    }
  };
  Votes votes;
  if (!is_valid_ || (call_.has(IPIV) && !has_room([&] { pivots_ = HostBuffer(4 * call_.least_size()); }))) return votes;
  votes.is_valid = 1;
  if (!means_gpu(decision.reason)) return votes;
  const auto gains = [&](double seconds) {
    return seconds < never && (situation.mode == LIFTBLAS_GPU_ALWAYS || seconds * safety_factor < decision.cpu_seconds);
  };
  const Machine machine{without_thread_limit(host), gpu.cards()};
  const double gathered = seconds_gathered(machine), reblocked = seconds_reblocked(machine);
  if (gains(gathered) && has_room([&] { whole_->allocate(); }))
    votes.root = to_double(static_cast<Index>(1e3 * gathered) * grid_.size() + grid_.rank());
  if (gains(reblocked) && has_room([&] { allocate_blocks(); })) votes.reblocked_calls_a_second = 1 / reblocked;
  return votes;
}

bool DistributedCall::offload(Gpu& gpu, const Host& host, Situation situation, Decision& decision, Original original) {
  situation.needs_equal_bits = true;
  auto numbers = std::bit_cast<std::array<double, 3>>(vote(gpu, host, situation, decision));
  grid_.take_minimum(numbers);
  const auto votes = std::bit_cast<Votes>(numbers);
  bool goes_on = votes.is_valid != 0 && (votes.root < never || votes.reblocked_calls_a_second > 0);
  if (goes_on && call_.has(WORK)) {
    original(call_.as_query());
    goes_on = call_.integer(INFO) == 0;
  }
  if (!goes_on) {
    if (means_gpu(decision.reason)) decision.reason = Reason::other_rank;
    return false;
  }
  decision.reason = situation.mode == LIFTBLAS_GPU_ALWAYS ? Reason::always : Reason::faster;
  decision.was_attempted = true;
  const Index key = votes.root < never ? static_cast<Index>(votes.root) : -1;
  bool gathers = key >= 0;
  if (const QuietArithmetic arithmetic; gathers)
    gathers = to_double(key / grid_.size()) * votes.reblocked_calls_a_second <= 1e3;
  if (gathers) return run_gathered(static_cast<int>(key % grid_.size()), gpu, host, situation, decision);
  if (run_reblocked(original)) return true;
  decision.reason = Reason::singular;
  return false;
}

bool DistributedCall::run_gathered(int root, Gpu& gpu, const Host& host, Situation situation, Decision& decision) {
  const Type type = call_.symbol.type;
  const bool is_root = grid_.rank() == root;
  const auto on_root = [&](const HostBlock& block) {
    Submatrix matrix{is_root ? block.data : call_.address<std::byte>(A), 1, 1, grid_.all_on(root, block)};
    if (!is_root && grid_.row != matrix.descriptor.first_row_at) matrix.descriptor.ld = 1;
    return matrix;
  };
  for (const auto& [name, input, output] : whole_->matrices()) {
    if (!whole(input).empty()) grid_.move(type, call_.matrix(name), on_root(input), input, input.mask.part);
  }
  struct {
    int is_done, reason, found;
  } outcome{};
  if (is_root) {
    Decision own;
    situation.mode = LIFTBLAS_GPU_ALWAYS;
    outcome.is_done = liftblas::offload(gpu, *whole_->operation(), host, situation, own) ? 1 : 0;
    outcome.reason = static_cast<int>(own.reason);
    std::tie(decision.keeping, decision.redone) = std::pair(own.keeping, own.redone);
    // In parts it may end with an INFO, and what the matrices hold then is for ScaLAPACK to say.
    if (outcome.is_done == 1 && call_.has(INFO) && !whole_->arguments().has_succeeded())
      outcome = {0, static_cast<int>(Reason::singular)};
    if (outcome.is_done == 1 && call_.has(W))
      outcome.found = static_cast<int>(whole_->arguments().stored_integer(lapack::M));
  }
  grid_.broadcast(root, &outcome, sizeof outcome);
  if (const auto reason = static_cast<Reason>(outcome.reason); !means_gpu(reason)) decision.reason = reason;
  if (outcome.is_done == 0) return false;
  for (auto [name, input, output] : whole_->matrices()) {
    if (name == Z) output.cols = outcome.found;
    if (!whole(output).empty()) grid_.move(type, on_root(output), call_.matrix(name), output, output.mask.part);
  }
  if (call_.has(INFO)) deliver_small_results(root, outcome.found);
  return true;
}

void DistributedCall::deliver_small_results(int root, Index found) {
  *call_.address<int>(INFO) = 0;
  if (call_.has(IPIV)) {
    auto* const pivots = reinterpret_cast<int*>(pivots_.data());
    const Index steps = call_.least_size();
    for (Index i = 0; grid_.rank() == root && i < steps; ++i)
      pivots[i] = static_cast<int>(whole_->arguments().stored_integer(lapack::IPIV, i));
    grid_.broadcast(root, pivots, 4 * steps);
    const Submatrix a = call_.matrix(A);
    for (Index i = 0; i < steps; ++i) {
      if (const std::optional<Index> place = grid_.local_row(a.descriptor, a.row - 1 + i))
        call_.address<int>(IPIV)[*place] = a.row - 1 + pivots[i];
    }
  }
  if (!call_.has(W)) return;
  const Type real = real_type(call_.symbol.type);
  if (grid_.rank() == root)
    std::memcpy(call_.address(W), whole_->arguments().address(lapack::W), found * element_size(real));
  grid_.broadcast(root, call_.address(W), found * element_size(real));
  if (!call_.has(FOUND)) return;
  *call_.address<int>(FOUND) = static_cast<int>(found);
  if (call_.letter(JOBZ) != 'V') return;
  // All vectors have converged, and no cluster is left without orthogonal ones.
  *call_.address<int>(NZ) = static_cast<int>(found);
  std::fill_n(call_.address<int>(IFAIL), std::max<Index>(found, 1), 0);
  std::fill_n(call_.address<int>(ICLUSTR), 2 * grid_.size(), 0);
  with_type(real, [&]<class Real>(Real) { std::fill_n(call_.address<Real>(GAP), grid_.size(), Real{-1}); });
}

bool DistributedCall::run_reblocked(Original original) {
  const Type type = call_.symbol.type;
  const std::span matrices = whole_->matrices();
  std::array<Submatrix, 3> reblocked{};
  Arguments own = call_;
  for (std::size_t i = 0; i < matrices.size(); ++i) {
    const auto& [name, input, output] = matrices[i];
    own.set_matrix(name, reblocked[i] = {blocks_[i].data(), 1, 1, grid_.in_blocks(matrices[i].extent(), block_order_)});
    if (!whole(input).empty()) grid_.move(type, call_.matrix(name), reblocked[i], input, input.mask.part);
  }
  current_depth = static_cast<int>(block_order_);
  original(own);
  current_depth = 0;
  if (call_.has(INFO) && call_.integer(INFO) != 0) return false;
  for (std::size_t i = 0; i < matrices.size(); ++i) {
    const auto& [name, input, output] = matrices[i];
    if (!whole(output).empty()) grid_.move(type, reblocked[i], call_.matrix(name), output, output.mask.part);
  }
  return true;
}

}  // namespace liftblas::scalapack
