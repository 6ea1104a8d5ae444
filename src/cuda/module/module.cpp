// The device module for NVIDIA cards.
#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <sys/mman.h>

#include <array>
#include <cstdio>
#include <map>
#include <mutex>
#include <new>
#include <optional>
#include <utility>

#include "cuda/module/cusolver_library.hpp"
#include "cuda/module/driver.hpp"
#include "cuda/module/free_memory.hpp"
#include "cuda/module/kernel_driver.hpp"
#include "cuda/module/level3.hpp"
#include "cuda/module/math_mode.hpp"
#include "cuda/module/step_runner.hpp"
#include "device/table.hpp"

struct liftblas_device {
  int ordinal = 0;
  CUcontext context = nullptr;
  liftblas::cuda::Kernels* kernels = nullptr;
  cublasHandle_t blas = nullptr;
  liftblas::cuda::SolverHandles solver;
  liftblas::cuda::TrmmBuffer trmm_buffer;
  std::array<cudaStream_t, 3> queues{};
  std::array<cudaEvent_t, LIFTBLAS_DEVICE_EVENTS> events{};
};

namespace liftblas::cuda {
namespace {

using Status = liftblas_device_status;

Driver driver;
thread_local std::array<char, 256> error_text;

// Not the primary one, which the runtime might keep after we have let it go.
struct Context {
  CUcontext handle = nullptr;
  int devices = 0;
  std::optional<Kernels> kernels;
};
std::mutex contexts_mutex;
std::map<int, Context> contexts;

Status fail(Status status, const char* action, const char* reason) {
  std::snprintf(error_text.data(), error_text.size(), "%s: %s", action, reason);
  return status;
}

Status to_status(const liftblas_device& device, const char* action, Result result) {
  if (!result.failed() || result.status == LIFTBLAS_DEVICE_PENDING) return result.status;
  // An error that has killed the context comes back from every later call.
  cudaGetLastError();
  const cudaError_t health = cudaStreamQuery(device.queues[LIFTBLAS_QUEUE_COMPUTE]);
  if (health != cudaSuccess && health != cudaErrorNotReady) {
    return fail(LIFTBLAS_DEVICE_LOST, action, cudaGetErrorString(health));
  }
  return fail(result.status, action, result.reason);
}

// Runs `work` in the device's context.
template <class Work>
Status on(liftblas_device* device, const char* action, const Work& work) {
  if (driver.set_context(device->context) != CUDA_SUCCESS)
    return fail(LIFTBLAS_DEVICE_LOST, action, "the context is gone");
  return to_status(*device, action, to_result(work()));
}

template <class Work>
void when_idle(liftblas_device* device, const Work& work) {
  on(device, "freeing", [&] {
    for (cudaStream_t queue : device->queues) cudaStreamSynchronize(queue);
    return work();
  });
}

Status count_devices(int* devices) {
  static const bool has_driver = driver.load();
  if (!has_driver) return fail(LIFTBLAS_DEVICE_LOST, "loading the driver", "libcuda.so.1 is missing or too old");
  const cudaError_t error = cudaGetDeviceCount(devices);
  return error == cudaSuccess ? LIFTBLAS_DEVICE_OK
                              : fail(LIFTBLAS_DEVICE_LOST, "counting devices", cudaGetErrorString(error));
}

Status describe(int ordinal, liftblas_card* card) {
  cudaDeviceProp properties{};
  cudaError_t error = cudaGetDeviceProperties(&properties, ordinal);
  if (error == cudaSuccess) error = cudaDeviceGetAttribute(&card->clock_khz, cudaDevAttrClockRate, ordinal);
  if (error == cudaSuccess)
    error = cudaDeviceGetAttribute(&card->fp64_ratio, cudaDevAttrSingleToDoublePrecisionPerfRatio, ordinal);
  int memory_khz = 0;
  if (error == cudaSuccess) error = cudaDeviceGetAttribute(&memory_khz, cudaDevAttrMemoryClockRate, ordinal);
  card->memory_rate = 2e3 * memory_khz * properties.memoryBusWidth / 8;
  int mode = cudaComputeModeDefault;
  if (error == cudaSuccess) error = cudaDeviceGetAttribute(&mode, cudaDevAttrComputeMode, ordinal);
  if (error != cudaSuccess) return fail(LIFTBLAS_DEVICE_LOST, "describing the device", cudaGetErrorString(error));
  std::snprintf(card->name, sizeof card->name, "%.127s", properties.name);
  std::snprintf(card->bus_id, sizeof card->bus_id, "%04x:%02x:%02x.0", properties.pciDomainID, properties.pciBusID,
                properties.pciDeviceID);
  read_kernel_driver_version(card->driver_version, sizeof card->driver_version,
                             reinterpret_cast<void*>(driver.get_device));
  card->memory_bytes = properties.totalGlobalMem;
  card->compute_capability = properties.major * 10 + properties.minor;
  card->multiprocessors = properties.multiProcessorCount;
  card->math_modes = math_modes(card->compute_capability);
  card->is_exclusive = mode != cudaComputeModeDefault;
  card->loads_kernels_lazily = true;
  return LIFTBLAS_DEVICE_OK;
}

void close_device(liftblas_device* device) {
  on(device, "closing", [&] {
    close_solver(device->solver);
    device->trmm_buffer.release();
    if (device->blas != nullptr) cublasDestroy(device->blas);
    for (cudaEvent_t event : device->events) {
      if (event != nullptr) cudaEventDestroy(event);
    }
    for (cudaStream_t& queue : device->queues) {
      if (queue != nullptr) cudaStreamDestroy(std::exchange(queue, nullptr));
    }
    return cudaSuccess;
  });
  const std::lock_guard lock(contexts_mutex);
  if (--contexts[device->ordinal].devices == 0) driver.destroy_context(device->context);
  delete device;
}

cudaError_t create_queues_and_events(liftblas_device& device) {
  cudaError_t error = cudaSuccess;
  for (cudaStream_t& queue : device.queues) {
    if (error == cudaSuccess) error = cudaStreamCreateWithFlags(&queue, cudaStreamNonBlocking);
  }
  for (cudaEvent_t& event : device.events) {
    if (error == cudaSuccess) error = cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
  }
  return error;
}

cublasStatus_t create_handle(liftblas_device& device) {
  const cublasStatus_t status = cublasCreate(&device.blas);
  // It says the same of a full card as of any other failure to start.
  constexpr std::size_t ample_bytes = std::size_t{512} << 20;
  std::size_t free_bytes = 0;
  std::size_t all_bytes = 0;
  if (status == CUBLAS_STATUS_NOT_INITIALIZED &&
      (cudaMemGetInfo(&free_bytes, &all_bytes) != cudaSuccess || free_bytes < ample_bytes))
    return CUBLAS_STATUS_ALLOC_FAILED;
  return status == CUBLAS_STATUS_SUCCESS ? cublasSetStream(device.blas, device.queues[LIFTBLAS_QUEUE_COMPUTE]) : status;
}

CUresult enter_card(int ordinal, liftblas_device& device) {
  const std::lock_guard lock(contexts_mutex);
  Context& context = contexts[ordinal];
  CUdevice card = 0;
  CUresult result = driver.get_device(&card, ordinal);
  if (result == CUDA_SUCCESS && context.devices == 0)
    result = driver.create_context(&context.handle, CU_CTX_SCHED_YIELD, card);
  if (result != CUDA_SUCCESS) return result;
  if (context.devices++ == 0) context.kernels.emplace(driver, ordinal);
  device.kernels = &*context.kernels;
  device.ordinal = ordinal;
  device.context = context.handle;
  return result;
}

Status open_device(int ordinal, liftblas_device** opened) {
  constexpr const char* action = "opening the device";
  auto* device = new (std::nothrow) liftblas_device;
  const CUresult result = device == nullptr ? CUDA_ERROR_OUT_OF_MEMORY : enter_card(ordinal, *device);
  if (result != CUDA_SUCCESS) {
    delete device;
    // A card in exclusive use may come free, like memory.
    const auto error = static_cast<cudaError_t>(result);
    const bool may_pass = error == cudaErrorMemoryAllocation || error == cudaErrorDevicesUnavailable;
    return fail(may_pass ? LIFTBLAS_DEVICE_OUT_OF_MEMORY : LIFTBLAS_DEVICE_LOST, action, cudaGetErrorString(error));
  }
  Status status = on(device, action, [&] { return create_queues_and_events(*device); });
  if (status == LIFTBLAS_DEVICE_OK) status = on(device, action, [&] { return create_handle(*device); });
  int fp64_ratio = 0;
  cudaDeviceGetAttribute(&fp64_ratio, cudaDevAttrSingleToDoublePrecisionPerfRatio, ordinal);
  if (status == LIFTBLAS_DEVICE_OK)
    status = on(device, action, [&] { return choose_emulation_strategy(device->blas, fp64_ratio); });
  if (status == LIFTBLAS_DEVICE_OK) {
    *opened = device;
  } else {
    close_device(device);
  }
  return status;
}

cudaError_t queue_copy(const liftblas_copy& copy, cudaMemcpyKind kind, cudaStream_t queue) {
  const bool is_one_run = copy.runs == 1 || (copy.to_pitch == copy.run_bytes && copy.from_pitch == copy.run_bytes);
  if (is_one_run) return cudaMemcpyAsync(copy.to, copy.from, copy.run_bytes * copy.runs, kind, queue);
  return cudaMemcpy2DAsync(copy.to, copy.to_pitch, copy.from, copy.from_pitch, copy.run_bytes, copy.runs, kind, queue);
}

Status prepare_step(liftblas_device* device, const AnyStep* step, size_t* workspace_bytes) {
  StepCall call{*step, device->queues[LIFTBLAS_QUEUE_COMPUTE], *device->kernels, device->solver};
  const Status status = on(device, "preparing a step", [&] { return measure(call); });
  *workspace_bytes = call.device_bytes;
  return status;
}

Status run_step(liftblas_device* device, const AnyStep* step, liftblas_step_outcome* outcome) {
  *outcome = {};
  StepCall call{*step, device->queues[LIFTBLAS_QUEUE_COMPUTE], *device->kernels, device->solver};
  return on(device, "solving", [&] { return run(call, *outcome); });
}

constexpr liftblas_device_table table{
    .last_error = []() -> const char* { return error_text.data(); },
    .count = count_devices,
    .describe = describe,
    .free_memory_unopened = free_memory_unopened,
    .load_solver =
        [] {
          Result unused;
          find_in_cusolver("cusolverDnCreate", unused);
        },
    .open = open_device,
    .close = close_device,
    .free_memory =
        [](liftblas_device* device, size_t* bytes) {
          size_t total = 0;
          return on(device, "asking for free memory", [&] { return cudaMemGetInfo(bytes, &total); });
        },
    .allocate = [](liftblas_device* device, size_t bytes,
                   void** memory) { return on(device, "allocating", [&] { return cudaMalloc(memory, bytes); }); },
    .release = [](liftblas_device* device, void* memory) { when_idle(device, [&] { return cudaFree(memory); }); },
    .pin =
        [](liftblas_device* device, void* memory, size_t bytes) {
          // Many clients can fault their pages in at once, but not inside the driver. Old kernels refuse this.
          constexpr int populate_write = 23;
          madvise(memory, bytes, populate_write);
          return on(device, "pinning", [&] { return cudaHostRegister(memory, bytes, cudaHostRegisterDefault); });
        },
    .unpin = [](liftblas_device* device,
                void* memory) { when_idle(device, [&] { return cudaHostUnregister(memory); }); },
    .upload =
        [](liftblas_device* device, const liftblas_copy* copy) {
          return on(device, "uploading",
                    [&] { return queue_copy(*copy, cudaMemcpyHostToDevice, device->queues[LIFTBLAS_QUEUE_UP]); });
        },
    .compute =
        [](liftblas_device* device, const liftblas_operation* operation) {
          return on(device, "computing", [&] {
            return run_level3(device->blas, device->queues[LIFTBLAS_QUEUE_COMPUTE], device->trmm_buffer, *operation);
          });
        },
    .download =
        [](liftblas_device* device, const liftblas_copy* copy) {
          return on(device, "downloading",
                    [&] { return queue_copy(*copy, cudaMemcpyDeviceToHost, device->queues[LIFTBLAS_QUEUE_DOWN]); });
        },
    .record =
        [](liftblas_device* device, liftblas_queue queue, int event) {
          return on(device, "recording", [&] { return cudaEventRecord(device->events[event], device->queues[queue]); });
        },
    .wait =
        [](liftblas_device* device, liftblas_queue queue, int event) {
          return on(device, "ordering",
                    [&] { return cudaStreamWaitEvent(device->queues[queue], device->events[event], 0); });
        },
    .query = [](liftblas_device* device,
                int event) { return on(device, "polling", [&] { return cudaEventQuery(device->events[event]); }); },
    .prepare_step = prepare_step,
    .run_step = run_step,
};

}  // namespace
}  // namespace liftblas::cuda

const liftblas_device_table* liftblas_device_module() { return &liftblas::cuda::table; }
