#include "engine/device.hpp"

#include <cstdio>

#include "system/futex.hpp"

namespace liftblas {
namespace {

std::size_t to_size(Index value) { return static_cast<std::size_t>(value); }

liftblas_kernel kernel_of(Family family) {
  switch (family) {
    case Family::symm: return LIFTBLAS_KERNEL_SYMM;
    case Family::hemm: return LIFTBLAS_KERNEL_HEMM;
    case Family::trmm: return LIFTBLAS_KERNEL_TRMM;
    case Family::trsm: return LIFTBLAS_KERNEL_TRSM;
    default: return LIFTBLAS_KERNEL_GEMM;
  }
}

}  // namespace

DeviceError::DeviceError(liftblas_device_status status, const char* message) : status_(status) {
  std::snprintf(message_.data(), message_.size(), "%s", message);
}

void check(const liftblas_device_table& module, liftblas_device_status status) {
  if (status != LIFTBLAS_DEVICE_OK) throw DeviceError(status, module.last_error());
}

Device::Device(const liftblas_device_table& module, int ordinal, Index slot_bytes)
    : module_(module), slot_bytes_(slot_bytes) {
  check(module_, module_.open(ordinal, &handle_));
  const liftblas_device_status status =
      module_.allocate_pinned(handle_, 2 * slot_count * to_size(slot_bytes), &pinned_);
  if (status == LIFTBLAS_DEVICE_OK) return;
  const DeviceError error(status, module_.last_error());
  module_.close(handle_);
  throw DeviceError(error);
}

Device::~Device() {
  if (hung_) return;
  release();
  module_.release_pinned(handle_, pinned_);
  module_.close(handle_);
}

std::byte* Device::slot(liftblas_queue queue, std::size_t sequence) const {
  const std::size_t index = sequence % slot_count + (queue == LIFTBLAS_QUEUE_UP ? 0 : slot_count);
  return static_cast<std::byte*>(pinned_) + index * to_size(slot_bytes_);
}

Index Device::free_bytes() const {
  std::size_t bytes = 0;
  check(module_, module_.free_memory(handle_, &bytes));
  return static_cast<Index>(bytes);
}

void Device::reserve(Index bytes) {
  release();
  void* memory = nullptr;
  check(module_, module_.allocate(handle_, to_size(bytes), &memory));
  memory_ = memory;
  reserved_bytes_ = bytes;
}

void Device::release() {
  if (memory_ != nullptr) module_.release(handle_, memory_);
  memory_ = nullptr;
  reserved_bytes_ = 0;
}

void Device::upload(const std::byte* slot, const Rect& rect, DeviceView view, Index element_size) {
  const std::size_t run = to_size(rect.rows.size() * element_size);
  const liftblas_copy copy{static_cast<std::byte*>(memory_) + view.offset,
                           to_size(view.ld * element_size),
                           slot,
                           run,
                           run,
                           to_size(rect.cols.size())};
  check(module_, module_.upload(handle_, &copy));
}

void Device::download(std::byte* slot, const Rect& rect, DeviceView view, Index element_size) {
  const std::size_t run = to_size(rect.rows.size() * element_size);
  const liftblas_copy copy{slot,
                           run,
                           static_cast<std::byte*>(memory_) + view.offset,
                           to_size(view.ld * element_size),
                           run,
                           to_size(rect.cols.size())};
  check(module_, module_.download(handle_, &copy));
}

void Device::compute(const Compute& step, liftblas_math math) {
  const Call& call = step.call;
  auto* const memory = static_cast<std::byte*>(memory_);
  const liftblas_operation operation{.kernel = kernel_of(call.family),
                                     .math = math,
                                     .type = "sdcz"[static_cast<int>(call.type)],
                                     .side = static_cast<char>(call.side),
                                     .uplo = static_cast<char>(call.uplo),
                                     .trans_a = static_cast<char>(call.trans_a),
                                     .trans_b = static_cast<char>(call.trans_b),
                                     .diag = static_cast<char>(call.diag),
                                     .m = call.m,
                                     .n = call.n,
                                     .k = call.k,
                                     .alpha = {call.alpha.re, call.alpha.im},
                                     .beta = {call.beta.re, call.beta.im},
                                     .a = memory + step.a.offset,
                                     .lda = step.a.ld,
                                     .b = memory + step.b.offset,
                                     .ldb = step.b.ld,
                                     .c = memory + step.c.offset,
                                     .ldc = step.c.ld};
  check(module_, module_.compute(handle_, &operation));
}

void Device::record(liftblas_queue queue, int event) { check(module_, module_.record(handle_, queue, event)); }

void Device::wait(liftblas_queue queue, int event) { check(module_, module_.wait(handle_, queue, event)); }

bool Device::has_happened(int event) const {
  const liftblas_device_status status = module_.query(handle_, event);
  if (status == LIFTBLAS_DEVICE_PENDING) return false;
  check(module_, status);
  return true;
}

void Device::drain(double patience) {
  if (hung_) give_up();
  const double deadline = now() + patience;
  for (const liftblas_queue queue : {LIFTBLAS_QUEUE_UP, LIFTBLAS_QUEUE_COMPUTE, LIFTBLAS_QUEUE_DOWN}) {
    record(queue, 0);
    while (!has_happened(0)) {
      if (now() > deadline) give_up();
      nap(50e-6);
    }
  }
}

void Device::give_up() {
  hung_ = true;
  throw DeviceError(LIFTBLAS_DEVICE_LOST, "the device has stopped answering");
}

}  // namespace liftblas
