// What a client and liftblas-server say to each other. A socket carries one greeting each way, and with the server's a
// file in memory: a Channel, and after it the staging ring. Both sides are of one build, so all this may change freely.
#pragma once

#include <array>
#include <atomic>

#include "device/any_step.hpp"
#include "device/doorbell.hpp"
#include "device/error.hpp"
#include "matrix/types.hpp"

namespace liftblas {

// The server finds its socket here, bound and listening.
inline constexpr int listening_descriptor = 3;
inline constexpr std::size_t most_devices_a_client = 16;
// Without a call for so long, clients leave and the server ends.
inline constexpr double seconds_until_idle_server_ends = 300;
inline constexpr Index usual_ring_bytes = Index{64} << 20;

struct Outcome {
  liftblas_device_status status = LIFTBLAS_DEVICE_OK;
  GpuFault fault = GpuFault::other;
  std::array<char, 512> text{};

  static Outcome of(const DeviceError& error) {
    Outcome outcome{error.status(), error.fault()};
    std::snprintf(outcome.text.data(), outcome.text.size(), "%s", error.what());
    return outcome;
  }
  [[nodiscard]] DeviceError error() const {
    std::array<char, 512> ended = text;
    ended.back() = '\0';
    return {status, ended.data(), fault};
  }
};

struct Hello {
  BuildName build = build_name;
  // 0 asks a server without clients to end.
  Index ring_bytes = 0;
  pid_t thread = 0;
};

struct Welcome {
  BuildName build = build_name;
  Outcome outcome;
  bool has_filled_ring = false;
};

enum class Verb : std::uint32_t {
  // These are only queued. After one fails, all are skipped until the client acknowledges that.
  upload,
  download,
  compute,
  queue_step,
  record,
  wait,
  // These are answered, and likewise skipped.
  count,
  describe,  // the card `number`
  open,      // the card `number`, with `staging` as its part of the ring
  measure,   // for a client that wants `number` bytes
  allocate,  // `number` bytes
  prepare_step,
  run_step,
  // These are answered, and never skipped.
  release,  // the block at `number`
  close,
  leave,  // and end the server, unless it has other clients
};

struct DeviceRequest {
  struct Staging {
    Index offset, bytes;
  };
  struct Copy {
    Index ring_offset, address, pitch, run_bytes, runs;
  };
  struct Event {
    liftblas_queue queue;
    int event;
    std::uint64_t serial;
  };

  Verb verb = Verb::count;
  std::uint32_t device = 0;  // the client's own number for it
  std::uint64_t acknowledged_failures = 0;
  Index number = 0;
  union {
    Staging staging;
    Copy copy;
    Event event;
    liftblas_operation operation;
    AnyStep step{};
  };
};

struct Answer {
  Outcome outcome;
  Index number = 0;
  Index free_bytes = 0;
  liftblas_card card{};
  liftblas_step_outcome step{};
};

struct Channel {
  using Counter = std::atomic<std::uint64_t>;
  static constexpr std::size_t ring_offset = 128 << 10;

  // The client writes these.
  Doorbell client_bell;
  alignas(128) Counter posted;
  std::array<DeviceRequest, 256> requests;

  // And the server these.
  Doorbell server_bell;
  alignas(128) Counter served;
  Answer answer;
  alignas(128) Counter failures;
  Outcome failure;
  // Rises while the server gets on for anyone.
  Counter progress;
  // Another client lacks memory, and this one holds more than its share.
  std::atomic<std::uint32_t> should_yield_memory;
  // The serial of each event's latest record that has happened.
  alignas(128) std::array<std::array<Counter, LIFTBLAS_DEVICE_EVENTS>, most_devices_a_client> happened;
};

static_assert(sizeof(Channel) <= Channel::ring_offset);

}  // namespace liftblas
