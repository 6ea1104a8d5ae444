// A device module in host memory. It is as touchy as CUDA: it ends the process if it is used after a fork or after
// its teardown at exit, which takes a lock; it needs a deep stack, raises floating-point flags, and checks every
// address.
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <memory>
#include <string>
#include <utility>

#include "cuda/module/math_mode.hpp"
#include "tests/sim/controls.hpp"
#include "tests/sim/kernels.hpp"
#include "tests/sim/queue.hpp"
#include "tests/sim/solver.hpp"

struct liftblas_device {
  struct Event {
    liftblas::sim::Queue* queue = nullptr;
    std::uint64_t count = 0;
  };
  using Allocations = std::map<const std::byte*, std::size_t>;

  int ordinal = 0;
  pid_t process = getpid();
  bool is_lost = false;
  std::array<std::unique_ptr<liftblas::sim::Queue>, 3> queues;
  std::array<Event, LIFTBLAS_DEVICE_EVENTS> events{};
  Allocations memory;
  Allocations pinned;
};

namespace liftblas::sim {
namespace {

using Status = liftblas_device_status;
using Device = liftblas_device;

constexpr int first_step = LIFTBLAS_KERNEL_TRSM + 1;

Controls controls;
std::atomic<bool> has_corrupted;
std::atomic<bool> is_torn_down;
std::mutex driver_lock;
std::atomic<const char*> error_text = "";

[[gnu::constructor]] void read_variables() {
  const auto read = [](const char* name, Number& knob) {
    if (const char* text = std::getenv((std::string("LIFTBLAS_SIM_") + name).c_str())) knob = std::atoll(text);
  };
  read("DEVICES", controls.devices);
  read("MEMORY", controls.memory);
  read("DELAY", controls.delay);
  read("COMPUTE_DELAY", controls.compute_delay);
  read("SEED", controls.seed);
  read("FP64_RATIO", controls.fp64_ratio);
  read("MATH_MODES", controls.math_modes);
  read("EMULATED_BITS", controls.emulated_bits);
  read("FAIL_AT", controls.fail_at);
  read("FAIL_COUNT", controls.fail_count);
  read("FAILURE", controls.failure);
  read("CORRUPT_AT", controls.corrupt_at);
  read("CORRUPT_COUNT", controls.corrupt_count);
  read("CORRUPTION", controls.corruption);
  read("SPECTRAL_FAULT_COUNT", controls.spectral_fault_count);
  read("SPECTRAL_FAULT", controls.spectral_fault);
  read("BLOCK_AT", controls.block_at);
  read("BLOCK_COUNT", controls.block_count);
  read("BLOCK_FOR", controls.block_for);
  read("BLOCK_RELEASE", controls.block_release);
  read("HUNG_DEVICES", controls.hung_devices);
  read("TAKEN_DEVICES", controls.taken_devices);
  read("UNFIT_DEVICES", controls.unfit_devices);
  read("MISSING_STEPS", controls.missing_steps);
  read("FIRST_TABLE", controls.first_table);
}

void require(bool condition, const char* misuse) {
  if (condition) return;
  std::fprintf(stderr, "simulated device: %s\n", misuse);
  std::abort();
}

bool is_among(std::int64_t number, const Number& first, const Number& count) {
  return first > 0 && number >= first && number - first < count;
}

// Looks at the knob again and again, so that a test can end the pause. A negative one has no end.
void pause_for(const Number& microseconds) {
  const auto start = std::chrono::steady_clock::now();
  for (std::int64_t length = microseconds; length != 0; length = microseconds) {
    const std::int64_t passed = (std::chrono::steady_clock::now() - start) / std::chrono::microseconds(1);
    if (length > 0 && passed >= length) return;
    std::this_thread::sleep_for(
        std::chrono::microseconds(length < 0 ? 1000 : std::min<std::int64_t>(length - passed, 1000)));
  }
}

void block_for(const Number& microseconds) {
  if (microseconds == 0) return;
  ++controls.blocked_threads;
  pause_for(microseconds);
  --controls.blocked_threads;
}

Status fail(Status status, const char* text) {
  error_text = text;
  return status;
}

void require_usable(const Device* device) {
  require(!is_torn_down, "used after its teardown");
  require(device == nullptr || device->process == getpid(), "used after a fork");
}

// Counts an operation, and runs it unless it is one to fail.
template <class Work>
Status attempt(Device* device, const Work& work) {
  require_usable(device);
  if (device != nullptr && device->is_lost) return fail(LIFTBLAS_DEVICE_LOST, "the simulated context is dead");
  const std::int64_t number = ++controls.operations;
  if (is_among(number, controls.block_at, controls.block_count)) block_for(controls.block_for);
  if (is_among(number, controls.fail_at, controls.fail_count)) {
    const auto status = static_cast<Status>(controls.failure.load());
    if (device != nullptr) device->is_lost = status == LIFTBLAS_DEVICE_LOST;
    return fail(status, "an injected fault");
  }
  try {
    if constexpr (std::is_void_v<decltype(work())>) {
      work();
      return LIFTBLAS_DEVICE_OK;
    } else {
      return work();
    }
  } catch (const std::exception&) {
    return fail(LIFTBLAS_DEVICE_OUT_OF_MEMORY, "the host is out of memory or threads");
  }
}

void require_inside(const Device::Allocations& allocations, const void* address, std::size_t bytes) {
  const auto* const begin = static_cast<const std::byte*>(address);
  auto allocation = allocations.upper_bound(begin);
  require(allocation-- != allocations.begin() && begin + bytes <= allocation->first + allocation->second,
          "an address is out of bounds");
}

std::int64_t bytes_in(const Device::Allocations& allocations) {
  std::size_t bytes = 0;
  for (const auto& [address, size] : allocations) bytes += size;
  return static_cast<std::int64_t>(bytes);
}

void allocate(Device::Allocations& allocations, Number& gauge, std::size_t bytes, void** memory) {
  std::unique_ptr<void, void (*)(void*)> block(std::malloc(bytes), std::free);
  if (!block) throw std::bad_alloc();
  allocations[static_cast<std::byte*>(block.get())] = bytes;
  gauge += static_cast<std::int64_t>(bytes);
  *memory = block.release();
}

void release(Device* device, Device::Allocations& allocations, Number& gauge, void* memory) {
  require_usable(device);
  block_for(controls.block_release);
  for (const auto& queue : device->queues) queue->wait_for(queue->pushed());
  gauge -= static_cast<std::int64_t>(allocations.at(static_cast<std::byte*>(memory)));
  allocations.erase(static_cast<std::byte*>(memory));
  std::free(memory);
}

Status queue_copy(Device* device, liftblas_queue queue, const liftblas_copy& copy) {
  const bool is_up = queue == LIFTBLAS_QUEUE_UP;
  require_inside(is_up ? device->memory : device->pinned, copy.to, (copy.runs - 1) * copy.to_pitch + copy.run_bytes);
  require_inside(is_up ? device->pinned : device->memory, copy.from,
                 (copy.runs - 1) * copy.from_pitch + copy.run_bytes);
  require(std::max(copy.to_pitch, copy.from_pitch) < (std::size_t{1} << 31), "a pitch is too large");
  return attempt(device, [&] {
    (is_up ? controls.uploaded_bytes : controls.downloaded_bytes) +=
        static_cast<std::int64_t>(copy.runs * copy.run_bytes);
    device->queues[queue]->push([copy] {
      for (std::size_t run = 0; run < copy.runs; ++run) {
        std::memcpy(static_cast<char*>(copy.to) + run * copy.to_pitch,
                    static_cast<const char*>(copy.from) + run * copy.from_pitch, copy.run_bytes);
      }
    });
  });
}

// Each kernel and each kind of step has a `routine` number of its own.
[[gnu::noinline]] void act_like_cublas(int routine) {
  std::array<volatile char, 96 << 10> stack;
  for (std::size_t i = stack.size(); i > 0; i -= 1024) stack[i - 1] = 0;
  const volatile double nothing = 0;
  [[maybe_unused]] const volatile double invalid = nothing / nothing;
  static std::array<std::atomic<bool>, first_step + LIFTBLAS_STEP_GEEV + 1> has_teardown;
  if (!has_teardown[routine].exchange(true))
    std::atexit([] {
      const std::lock_guard lock(driver_lock);
      is_torn_down = true;
    });
}

// As in cuBLAS, the environment lowers the precision in every mode but the pedantic one.
int input_bits(const liftblas_operation& operation) {
  const auto number = [](const char* name, int otherwise) {
    const char* text = std::getenv(name);
    return text != nullptr ? std::atoi(text) : otherwise;
  };
  const cuda::MathMode mode = cuda::math_mode(operation);
  if (mode == cuda::MathMode::pedantic) return all_bits;
  if (operation.type == 's' || operation.type == 'c')
    return number("NVIDIA_TF32_OVERRIDE", mode == cuda::MathMode::tf32 ? 1 : 0) == 1 ? 11 : all_bits;
  const bool emulates = mode == cuda::MathMode::emulated || number("CUBLAS_EMULATE_DOUBLE_PRECISION", 0) == 1;
  return emulates ? number("CUBLAS_FIXEDPOINT_EMULATION_MANTISSA_BIT_COUNT", controls.emulated_bits) : all_bits;
}

std::optional<Corruption> count_computation(const Device& device) {
  ++controls.computations_on[device.ordinal];
  if (!is_among(++controls.computations, controls.corrupt_at, controls.corrupt_count)) return {};
  has_corrupted = true;
  return static_cast<Corruption>(controls.corruption.load());
}

Status queue_compute(Device* device, const liftblas_operation* operation) {
  require_inside(device->memory, operation->a, 1);
  require_inside(device->memory, operation->c, 1);
  act_like_cublas(operation->kernel);
  return attempt(device, [&] {
    const std::optional<Corruption> corruption = count_computation(*device);
    device->queues[LIFTBLAS_QUEUE_COMPUTE]->push([copy = *operation, bits = input_bits(*operation), corruption] {
      pause_for(controls.compute_delay);
      compute(copy, bits, corruption);
    });
  });
}

const char* why_unsupported(const liftblas_step& step) {
  return (controls.missing_steps >> step.kind & 1) != 0 ? "the simulated cuSOLVER lacks this step" : objection_to(step);
}

Status prepare_step(Device* device, const liftblas_step* step, std::size_t* workspace_bytes) {
  return attempt(device, [&] {
    if (const char* const reason = why_unsupported(*step)) return fail(LIFTBLAS_DEVICE_UNSUPPORTED, reason);
    *workspace_bytes = workspace_for(*step);
    return LIFTBLAS_DEVICE_OK;
  });
}

Status run_step(Device* device, const liftblas_step* step, liftblas_step_outcome* outcome) {
  require(is_well_formed(*step) && objection_to(*step) == nullptr, "a step has wrong arguments");
  require(step->workspace_bytes >= workspace_for(*step), "a workspace is too small");
  act_like_cublas(first_step + step->kind);
  return attempt(device, [&] {
    for (const Region& region : regions_of(*step)) require_inside(device->memory, region.address, region.bytes);
    const std::optional<Corruption> corruption = count_computation(*device);
    Queue& queue = *device->queues[LIFTBLAS_QUEUE_COMPUTE];
    queue.push([] { pause_for(controls.compute_delay); });
    queue.wait_for(queue.pushed());
    if (!has_fit_input(*step)) {
      // The caller cannot be blamed for what a corrupted result leads to.
      require(has_corrupted && controls.corrupt_at > 0, "a non-finite number or a wrong pivot has reached the solver");
      return fail(LIFTBLAS_DEVICE_FAILED, "the simulated solver cannot work on corrupted input");
    }
    *outcome = solve(*step, corruption);
    constexpr std::int64_t order_of_self_test = 40;
    if (step->kind >= LIFTBLAS_STEP_SYEVD && step->a.cols > order_of_self_test && controls.spectral_fault_count > 0) {
      --controls.spectral_fault_count;
      spoil_spectrum(*step, static_cast<SpectralFault>(controls.spectral_fault.load()));
    }
    return LIFTBLAS_DEVICE_OK;
  });
}

Status describe(int ordinal, liftblas_card* card) {
  return attempt(nullptr, [&] {
    *card = {"Simulated device",
             "",
             "none",
             static_cast<std::uint64_t>(controls.memory),
             90,
             132,
             1'800'000,
             static_cast<std::int32_t>(controls.fp64_ratio),
             static_cast<std::uint32_t>(controls.math_modes)};
    if ((controls.unfit_devices >> ordinal & 1) != 0) card->math_modes = 0;
    const char* driver = std::getenv("LIFTBLAS_SIM_DRIVER");
    std::snprintf(card->driver_version, sizeof card->driver_version, "%s", driver != nullptr ? driver : "1.0");
    require(ordinal >= 0 && ordinal < controls.devices, "there is no such device");
  });
}

Status open(int ordinal, Device** opened) {
  if ((controls.taken_devices >> ordinal & 1) != 0)
    return fail(LIFTBLAS_DEVICE_OUT_OF_MEMORY, "the simulated card is taken");
  return attempt(nullptr, [&] {
    auto device = std::make_unique<Device>();
    device->ordinal = ordinal;
    const auto is_hung = [ordinal] { return (controls.hung_devices >> ordinal & 1) != 0; };
    for (auto& queue : device->queues)
      queue = std::make_unique<Queue>(controls.delay, static_cast<std::uint32_t>(controls.seed++), is_hung);
    ++controls.open_devices;
    *opened = device.release();
  });
}

void close(Device* device) {
  require_usable(device);
  block_for(controls.block_release);
  for (const auto& queue : device->queues) queue->wait_for(queue->pushed());
  --controls.open_devices;
  delete device;
}

Status allocate_on_device(Device* device, std::size_t bytes, void** memory) {
  return attempt(device, [&] {
    if (bytes_in(device->memory) + static_cast<std::int64_t>(bytes) > controls.memory) {
      return fail(LIFTBLAS_DEVICE_OUT_OF_MEMORY, "the simulated card is full");
    }
    allocate(device->memory, controls.allocated_bytes, bytes, memory);
    std::memset(*memory, 0xFF, bytes);  // NaN
    return LIFTBLAS_DEVICE_OK;
  });
}

Status wait(Device* device, liftblas_queue queue, int event) {
  return attempt(device, [&] {
    device->queues[queue]->push([awaited = device->events.at(event)] { awaited.queue->wait_for(awaited.count); });
  });
}

Status query(Device* device, int event) {
  require_usable(device);
  const auto [queue, count] = device->events.at(event);
  if (queue->has_finished(count)) return attempt(device, [] {});
  const std::lock_guard lock(driver_lock);
  // The queues' threads may have no other core.
  std::this_thread::yield();
  return LIFTBLAS_DEVICE_PENDING;
}

constexpr liftblas_device_table table{
    .size = sizeof(liftblas_device_table),
    .last_error = [] { return error_text.load(); },
    .count = [](int* devices) { return attempt(nullptr, [&] { *devices = static_cast<int>(controls.devices); }); },
    .describe = describe,
    .open = open,
    .close = close,
    .free_memory =
        [](Device* device, std::size_t* bytes) {
          return attempt(device,
                         [&] { *bytes = std::max<std::int64_t>(controls.memory - bytes_in(device->memory), 0); });
        },
    .allocate = allocate_on_device,
    .release = [](Device* device, void* memory) { release(device, device->memory, controls.allocated_bytes, memory); },
    .allocate_pinned =
        [](Device* device, std::size_t bytes, void** memory) {
          return attempt(device, [&] { allocate(device->pinned, controls.pinned_bytes, bytes, memory); });
        },
    .release_pinned = [](Device* device,
                         void* memory) { release(device, device->pinned, controls.pinned_bytes, memory); },
    .upload = [](Device* device, const liftblas_copy* copy) { return queue_copy(device, LIFTBLAS_QUEUE_UP, *copy); },
    .compute = queue_compute,
    .download = [](Device* device,
                   const liftblas_copy* copy) { return queue_copy(device, LIFTBLAS_QUEUE_DOWN, *copy); },
    .record =
        [](Device* device, liftblas_queue queue, int event) {
          return attempt(device, [&] {
            device->events.at(event) = {device->queues[queue].get(), device->queues[queue]->pushed()};
          });
        },
    .wait = wait,
    .query = query,
    .prepare_step = prepare_step,
    .run_step = run_step,
};

constexpr liftblas_device_table first_table = [] {
  liftblas_device_table shorter = table;
  shorter.size = 136;
  shorter.prepare_step = nullptr;
  shorter.run_step = nullptr;
  return shorter;
}();

}  // namespace
}  // namespace liftblas::sim

const liftblas_device_table* liftblas_device_module() {
  using namespace liftblas::sim;
  return controls.first_table != 0 ? &first_table : &table;
}

liftblas::sim::Controls* liftblas_sim_controls() { return &liftblas::sim::controls; }
