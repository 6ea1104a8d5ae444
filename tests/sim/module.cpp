// A device module in host memory. It checks every address, and ends the server at a wrong one.
#include <fcntl.h>
#include <sys/mman.h>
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

constexpr const char* controls_variable = "LIFTBLAS_SIM_CONTROLS";
int controls_file = -1;

void read_variables(Controls& controls);

// A test that asks for them shares them with the servers that it starts afterwards.
Controls& map_controls() {
  const char* const path = std::getenv(controls_variable);
  int file = path == nullptr ? -1 : open(path, O_RDWR | O_CLOEXEC);
  if (file < 0) {
    const int made = memfd_create("simulated-device", MFD_CLOEXEC);
    file = controls_file = fcntl(made, F_DUPFD_CLOEXEC, 3);
    close(made);
    if (ftruncate(file, sizeof(Controls)) != 0) std::abort();
  }
  auto* const shared =
      static_cast<Controls*>(mmap(nullptr, sizeof(Controls), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0));
  if (controls_file >= 0) read_variables(*new (shared) Controls);
  return *shared;
}

Controls& controls = map_controls();
std::array<Number, most_devices> bytes_on_card;
std::atomic<bool> has_corrupted;
thread_local const char* error_text = "";

void read_variables(Controls& controls) {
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
  read("EXCLUSIVE", controls.exclusive);
}

void require(bool condition, const char* misuse) {
  if (condition) return;
  std::fprintf(stderr, "simulated device: %s\n", misuse);
  ++controls.misuses;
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

// As the card would, but the tests will hear of it.
Status refuse_misuse(const char* text) {
  ++controls.misuses;
  return fail(LIFTBLAS_DEVICE_FAILED, text);
}

// Counts an operation, and runs it unless it is one to fail.
template <class Work>
Status attempt(Device* device, const Work& work) {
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

void note(Device::Allocations& allocations, Number& gauge, void* memory, std::size_t bytes) {
  allocations[static_cast<std::byte*>(memory)] = bytes;
  gauge += static_cast<std::int64_t>(bytes);
}

// Returns its bytes.
std::int64_t forget(Device* device, Device::Allocations& allocations, Number& gauge, void* memory) {
  block_for(controls.block_release);
  for (const auto& queue : device->queues) queue->wait_for(queue->pushed());
  const auto bytes = static_cast<std::int64_t>(allocations.extract(static_cast<std::byte*>(memory)).mapped());
  gauge -= bytes;
  return bytes;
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
  return attempt(device, [&] {
    const std::optional<Corruption> corruption = count_computation(*device);
    device->queues[LIFTBLAS_QUEUE_COMPUTE]->push([copy = *operation, bits = input_bits(*operation), corruption] {
      pause_for(controls.compute_delay);
      compute(copy, bits, corruption);
    });
  });
}

Status prepare_step(Device* device, const AnyStep* step, std::size_t* workspace_bytes) {
  return attempt(device, [&] {
    const bool is_missing = (controls.missing_steps >> step->kind & 1) != 0;
    const char* const reason =
        is_missing ? "the simulated cuSOLVER lacks this step" : cuda::objection_to_precision(*step);
    *workspace_bytes = workspace_for(*step);
    return reason != nullptr ? fail(LIFTBLAS_DEVICE_UNSUPPORTED, reason) : LIFTBLAS_DEVICE_OK;
  });
}

Status run_step(Device* device, const AnyStep* step, liftblas_step_outcome* outcome) {
  if (cuda::objection_to_precision(*step) != nullptr) return refuse_misuse("a step would lose precision");
  if (step->workspace_bytes < workspace_for(*step)) return refuse_misuse("a workspace is too small");
  return attempt(device, [&] {
    if (step->workspace_bytes != 0) require_inside(device->memory, step->workspace, step->workspace_bytes);
    step->for_each_operand([&](const steps::Operand& operand) {
      const auto [data, rows, cols, ld] = operand.place;
      require_inside(device->memory, data, ((cols - 1) * ld + rows) * operand.element_bytes(step->type));
    });
    const std::optional<Corruption> corruption = count_computation(*device);
    Queue& queue = *device->queues[LIFTBLAS_QUEUE_COMPUTE];
    queue.push([] { pause_for(controls.compute_delay); });
    if (step->needs() >= steps::Needs::solver) queue.wait_for(queue.pushed());
    if (!has_fit_input(*step)) {
      // The caller cannot be blamed for what a corrupted result leads to.
      if (!has_corrupted || controls.corrupt_at == 0)
        return refuse_misuse("a non-finite number has reached the solver");
      return fail(LIFTBLAS_DEVICE_FAILED, "the simulated solver cannot work on corrupted input");
    }
    if (step->needs() < steps::Needs::answer) {
      queue.push([copy = *step, corruption] { solve(copy, corruption); });
      return LIFTBLAS_DEVICE_OK;
    }
    *outcome = solve(*step, corruption);
    constexpr std::int64_t order_of_self_test = 40;
    const Index order = step->visit([](const auto& own) { return own.a.cols; });
    if (step->needs() == steps::Needs::iteration && order > order_of_self_test && controls.spectral_fault_count > 0) {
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
             static_cast<std::uint32_t>(controls.math_modes),
             controls.exclusive != 0};
    card->memory_rate = 3e12;
    if ((controls.unfit_devices >> ordinal & 1) != 0) card->math_modes = 0;
    const char* driver = std::getenv("LIFTBLAS_SIM_DRIVER");
    std::snprintf(card->driver_version, sizeof card->driver_version, "%s", driver != nullptr ? driver : "1.0");
    require(ordinal >= 0 && ordinal < controls.devices, "there is no such device");
  });
}

Status open_device(int ordinal, Device** opened) {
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

void close_device(Device* device) {
  block_for(controls.block_release);
  for (const auto& queue : device->queues) queue->wait_for(queue->pushed());
  --controls.open_devices;
  delete device;
}

Status allocate_on_device(Device* device, std::size_t bytes, void** memory) {
  return attempt(device, [&] {
    if (bytes_on_card[device->ordinal] + static_cast<std::int64_t>(bytes) > controls.memory) {
      return fail(LIFTBLAS_DEVICE_OUT_OF_MEMORY, "the simulated card is full");
    }
    if (posix_memalign(memory, 256, bytes) != 0) throw std::bad_alloc();
    note(device->memory, controls.allocated_bytes, *memory, bytes);
    bytes_on_card[device->ordinal] += static_cast<std::int64_t>(bytes);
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
  const auto [queue, count] = device->events.at(event);
  if (queue->has_finished(count)) return attempt(device, [] {});
  // The queues' threads may have no other core.
  std::this_thread::yield();
  return LIFTBLAS_DEVICE_PENDING;
}

constexpr liftblas_device_table table{
    .last_error = [] { return error_text; },
    .count = [](int* devices) { return attempt(nullptr, [&] { *devices = static_cast<int>(controls.devices); }); },
    .describe = describe,
    .free_memory_unopened = [](const liftblas_card* /*card*/) -> std::size_t { return controls.memory; },
    .load_solver = [] {},
    .open = open_device,
    .close = close_device,
    .free_memory =
        [](Device* device, std::size_t* bytes) {
          return attempt(device,
                         [&] { *bytes = std::max<std::int64_t>(controls.memory - bytes_on_card[device->ordinal], 0); });
        },
    .allocate = allocate_on_device,
    .release =
        [](Device* device, void* memory) {
          bytes_on_card[device->ordinal] -= forget(device, device->memory, controls.allocated_bytes, memory);
          std::free(memory);
        },
    .pin =
        [](Device* device, void* memory, std::size_t bytes) {
          return attempt(device, [&] { note(device->pinned, controls.pinned_bytes, memory, bytes); });
        },
    .unpin = [](Device* device, void* memory) { forget(device, device->pinned, controls.pinned_bytes, memory); },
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

}  // namespace
}  // namespace liftblas::sim

const liftblas_device_table* liftblas_device_module() { return &liftblas::sim::table; }

liftblas::sim::Controls* liftblas_sim_controls() {
  using namespace liftblas::sim;
  if (controls_file >= 0)
    setenv(controls_variable,
           ("/proc/" + std::to_string(getpid()) + "/fd/" + std::to_string(std::exchange(controls_file, -1))).c_str(),
           1);
  return &controls;
}
