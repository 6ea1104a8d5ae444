#include "engine/device.hpp"

#include <string_view>

namespace liftblas {
namespace {

// For note_use(), after the level-3 kernels.
constexpr std::size_t first_preparation = 8;
constexpr std::size_t first_step = 32;

std::size_t to_size(Index value) { return static_cast<std::size_t>(value); }

}  // namespace

Device::Device(const liftblas_device_table& module, DeviceGate& gate, int ordinal, Index slot_bytes)
    : module_(module), gate_(gate), slot_bytes_(slot_bytes) {
  check(module_, gate_.pass([&] { return module_.open(ordinal, &handle_); }));
  gate_.pass(gate_.after_first_use);
  gate_.beat();
  const liftblas_device_status status = call(module_.allocate_pinned, 2 * slot_count * to_size(slot_bytes), &pinned_);
  if (status == LIFTBLAS_DEVICE_OK) return;
  const DeviceError error(status, module_.last_error());
  call(module_.close);
  throw DeviceError(error);
}

Device::~Device() {
  release();
  call(module_.release_pinned, pinned_);
  call(module_.close);
}

std::byte* Device::slot(liftblas_queue queue, std::size_t sequence) const {
  const std::size_t index = sequence % slot_count + (queue == LIFTBLAS_QUEUE_UP ? 0 : slot_count);
  return static_cast<std::byte*>(pinned_) + index * to_size(slot_bytes_);
}

Index Device::free_bytes() const {
  std::size_t bytes = 0;
  check(module_, call(module_.free_memory, &bytes));
  return static_cast<Index>(bytes);
}

Index Device::reserved_bytes() const {
  Index bytes = 0;
  for (const Range block : blocks_) bytes += block.size();
  return bytes;
}

// A quarter of what is free stays so, for other programs and for the module's own libraries.
Index Device::most_bytes() const { return std::max(reserved_bytes(), (free_bytes() + reserved_bytes()) / 4 * 3); }

void Device::allocate(Index bytes) {
  blocks_.reserve(blocks_.size() + 1);
  void* memory = nullptr;
  check(module_, call(module_.allocate, to_size(bytes), &memory));
  blocks_.push_back({reinterpret_cast<Index>(memory), reinterpret_cast<Index>(memory) + bytes});
}

void Device::reserve(Index bytes) {
  release();
  allocate(bytes);
}

bool Device::make_room(Index bytes, Index& budget) {
  if (!blocks_.empty() && bytes <= blocks_.front().size()) return true;
  try {
    budget = std::min(budget, most_bytes());
    if (bytes > budget) return false;
    // A little extra spares a program whose matrices grow an allocation on every call.
    reserve(std::min(budget, bytes + std::min<Index>(bytes / 2, 256 << 20)));
    return true;
  } catch (const DeviceError& error) {
    if (error.status() != LIFTBLAS_DEVICE_OUT_OF_MEMORY) throw;
    budget = bytes / 2;
    return false;
  }
}

bool Device::add_block(std::size_t kept, Index bytes, Index budget) {
  release(kept);
  const Index room = std::min(budget, most_bytes()) - reserved_bytes();
  if (bytes > room) return false;
  // Small buffers share a block.
  allocate(std::max(bytes, std::min<Index>(room / 8, 2 << 20)));
  return true;
}

void Device::release(std::size_t kept) {
  held_input_.reset();
  for (; blocks_.size() > kept; blocks_.pop_back()) call(module_.release, DeviceView{blocks_.back().begin}.data());
}

void Device::upload(const std::byte* slot, const Rect& rect, DeviceView view, Index element_size) {
  const std::size_t run = to_size(rect.rows.size() * element_size);
  const liftblas_copy copy{view.data(), to_size(view.ld * element_size), slot, run, run, to_size(rect.cols.size())};
  check(module_, call(module_.upload, &copy));
}

void Device::download(std::byte* slot, const Rect& rect, DeviceView view, Index element_size) {
  const std::size_t run = to_size(rect.rows.size() * element_size);
  const liftblas_copy copy{slot, run, view.data(), to_size(view.ld * element_size), run, to_size(rect.cols.size())};
  check(module_, call(module_.download, &copy));
}

void Device::compute(const liftblas_operation& operation) {
  const liftblas_device_status status = call(module_.compute, &operation);
  note_use(operation.kernel, operation.type);
  check(module_, status);
}

std::optional<Index> Device::prepare_step(const liftblas_step& step) {
  if (module_.size < offsetof(liftblas_device_table, run_step) + sizeof module_.run_step) return {};
  std::size_t bytes = 0;
  const liftblas_device_status status = call(module_.prepare_step, &step, &bytes);
  if (status == LIFTBLAS_DEVICE_UNSUPPORTED) return {};
  check(module_, status);
  note_use(first_preparation + step.kind, step.type);
  gate_.beat();
  return static_cast<Index>(bytes);
}

liftblas_step_outcome Device::run_step(const liftblas_step& step) {
  liftblas_step_outcome outcome{};
  const liftblas_device_status status = call(module_.run_step, &step, &outcome);
  note_use(first_step + step.kind, step.type);
  check(module_, status);
  return outcome;
}

// A module's libraries register the teardown of each family of kernels as that is first used.
void Device::note_use(std::size_t kernel, char type) {
  const std::size_t index = kernel * type_count + std::string_view("sdcz").find(type);
  if (used_kernels_[index]) return;
  used_kernels_[index] = true;
  gate_.pass(gate_.after_first_use);
}

void Device::record(liftblas_queue queue, int event) { check(module_, call(module_.record, queue, event)); }

void Device::wait(liftblas_queue queue, int event) { check(module_, call(module_.wait, queue, event)); }

bool Device::has_happened(int event) const {
  const liftblas_device_status status = call(module_.query, event);
  if (status == LIFTBLAS_DEVICE_PENDING) return false;
  check(module_, status);
  return true;
}

}  // namespace liftblas
