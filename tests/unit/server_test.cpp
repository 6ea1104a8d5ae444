// The server against clients that err, and clients against a server that dies.
#include <gtest/gtest.h>

#include <csignal>
#include <cstring>
#include <thread>

#include "device/socket.hpp"
#include "server/interpreter.hpp"
#include "system/text.hpp"
#include "tests/unit/lapack_problem.hpp"
#include "tests/unit/random_step.hpp"
#include "workload/call_text.hpp"

namespace liftblas::testing {
namespace {

class Server : public ::testing::Test {
 protected:
  Server() { ::testing::internal::CaptureStderr(); }
  void TearDown() override { ::testing::internal::GetCapturedStderr(); }

  [[nodiscard]] pid_t server_id() const { return trusted_peer(*connect_to(SocketName(address_.socket))).value_or(0); }

  // Has `strike` hit the server while it is inside each `stride`th operation of a call in turn.
  void strike_at_each_step(int stride, const std::function<Reason(Rig&)>& call, int signal) {
    device_.delay = -1;
    for (long operation = 1; !HasFailure(); operation += stride) {
      SCOPED_TRACE("operation " + std::to_string(operation));
      device_.block_at = device_.blocked_threads = 0;
      Rig gpu(options_);
      ASSERT_EQ(call(gpu), Reason::always);
      const pid_t server = server_id();
      ASSERT_GT(server, 0);
      device_.block_at = device_.operations + operation;
      std::jthread killer([&](const std::stop_token& stop) {
        while (device_.blocked_threads == 0 && !stop.stop_requested()) nap(1e-4);
        if (device_.blocked_threads > 0) kill(server, signal);
      });
      const Reason reason = call(gpu);
      device_.block_at = 0;
      if (device_.blocked_threads == 0) {
        EXPECT_GT(operation, 30);
        return;
      }
      EXPECT_EQ(reason, Reason::device_error);
      while (server_id() == server) nap(1e-3);
    }
  }

  RigOptions options_ = small_blocks();
  sim::Controls& device_ = simulated();
  ServerAddress address_{options_.gpu.module_folder, options_.settings.device_module};
};

TEST_F(Server, MayBeKilledOrStoppedAtAnyStepOfACall) {
  Problem product(parse_call("dtrsm 24 LLNN"), 1);
  LapackProblem solve(lapack_routine("gesv"), {Type::d, "", {22, 17}}, 1);
  const auto multiply = [&](Rig& gpu) {
    product.reset();
    const Reason reason = run(gpu, product.call());
    EXPECT_EQ(product.mistake(), "");
    return reason;
  };
  const auto factorise = [&](Rig& gpu) {
    const Reason reason = solve.run(gpu);
    EXPECT_EQ(solve.mistake(), "");
    return reason;
  };
  strike_at_each_step(1, multiply, SIGKILL);
  strike_at_each_step(1, factorise, SIGKILL);
  options_.gpu.hang_seconds = 0.4;
  strike_at_each_step(17, factorise, SIGSTOP);
}

TEST_F(Server, AnothersLongStepIsNoHang) {
  LapackProblem solve(lapack_routine("gesv"), {Type::d, "", {22, 17}}, 1);
  Problem product(parse_call("dgemm 8"), 1);
  Rig patient(options_);
  options_.gpu.hang_seconds = 0.5;
  Rig hasty(options_);
  ASSERT_EQ(solve.run(patient), Reason::always);
  ASSERT_EQ(run(hasty, product.call()), Reason::always);
  device_.compute_delay = -1;
  const std::int64_t before = device_.computations;
  const std::jthread other([&] { EXPECT_EQ(solve.run(patient), Reason::always); });
  while (device_.computations == before) nap(1e-3);
  const std::jthread timer([&] {
    nap(1.5);
    device_.compute_delay = 0;
  });
  EXPECT_EQ(run(hasty, product.call()), Reason::always);
}

TEST_F(Server, ARequestForAnothersMemoryEndsThatClientAlone) {
  Rig gpu(options_);
  Problem product(parse_call("dgemm 40"), 1);
  ASSERT_EQ(run(gpu, product.call()), Reason::always);
  const auto block_of = [](Connection& client) {
    client.ask({.verb = Verb::open, .staging = {0, 4096}});
    return client.ask({.verb = Verb::allocate, .number = 64}).number;
  };
  Heartbeat heartbeat;
  Connection owner(address_, heartbeat, 4096);
  const Index foreign = block_of(owner);
  std::jthread([&] {
    Heartbeat own;
    Connection intruder(address_, own, 4096);
    block_of(intruder);
    intruder.post({.verb = Verb::download, .copy = {0, foreign, 64, 64, 1}});
    EXPECT_THROW(intruder.ask({Verb::count}), DeviceError);
  }).join();
  owner.post({.verb = Verb::download, .copy = {0, foreign, 64, 64, 1}});
  EXPECT_EQ(owner.ask({Verb::count}).number, 1);
  product.reset();
  EXPECT_EQ(run(gpu, product.call()), Reason::always);
  owner.tell({Verb::close});
}

TEST_F(Server, AGreetingOfAnyKindLeavesItServing) {
  Rig gpu(options_);
  gpu.start_now();
  const pid_t server = server_id();
  Random random(1);
  for (int round = 0; round < 300; ++round) {
    const Hello hello{.ring_bytes = 4096};
    std::vector<std::byte> message(sizeof hello);
    std::memcpy(message.data(), &hello, sizeof hello);
    if (round % 2 == 0) message.resize(random() % 400 + 1);
    message[random() % std::min(message.size(), sizeof(BuildName))] = std::byte{0xFF};
    const Descriptor socket = connect_to(SocketName(address_.socket));
    Welcome welcome;
    ASSERT_TRUE(send_message(*socket, message));
    ASSERT_GT(receive_message(*socket, std::as_writable_bytes(std::span(&welcome, 1)), 10), 0);
    EXPECT_EQ(welcome.outcome.fault, GpuFault::no_server);
  }
  EXPECT_EQ(server_id(), server);
}

// The simulated device ends the process at any address that is not the client's.
TEST_F(Server, NoMangledRequestReachesPastTheClientsMemory) {
  constexpr Index ring_bytes = 4096, block_bytes = 4096;
  device_.delay = -1;
  server::CardPool pool("", simulated_module());
  server::Surroundings surroundings{pool, [] { return false; }, [] {}, [] {}};
  const Descriptor file(memfd_create("ring", 0));
  ASSERT_EQ(ftruncate(*file, SharedMemory::bytes_for(ring_bytes)), 0);
  SharedMemory memory(*file, ring_bytes);
  Random random(2);
  const std::int64_t misuses = device_.misuses;
  int served = 0, refused = 0;
  const int rounds = to_count(environment("LIFTBLAS_TEST_FUZZ_ROUNDS")).value_or(20'000);
  for (int round = 0; round < rounds; ++round) {
    server::Interpreter interpreter(surroundings, memory);
    interpreter.serve({.verb = Verb::open, .staging = {0, ring_bytes}});
    interpreter.serve({.verb = Verb::allocate, .number = block_bytes});
    const Index block = memory.channel().answer.number;
    const auto at = [&](Index offset) { return reinterpret_cast<void*>(block + offset); };  // NOLINT(*-int-to-ptr)
    interpreter.serve({.verb = Verb::upload, .copy = {0, block, block_bytes, block_bytes, 1}});
    AnyStep step =
        random_step(random() % AnyStep::kind_count, Type::d, {random, static_cast<std::byte*>(at(0)), 256, {4, 3}});
    step.workspace = at(most_operands * 256);
    step.workspace_bytes = block_bytes - most_operands * 256;
    liftblas_operation operation{static_cast<liftblas_kernel>(random() % 5), {}, 'd', 'L', 'L', 'N', 'N', 'U', 4, 4, 4};
    operation.a = at(0);
    operation.b = at(256);
    operation.c = at(block_bytes - 128);
    operation.lda = operation.ldb = operation.ldc = 4;
    const std::array<DeviceRequest, 8> healthy{{{.verb = Verb::run_step, .step = step},
                                                {.verb = Verb::prepare_step, .step = step},
                                                {.verb = Verb::compute, .operation = operation},
                                                {.verb = Verb::download, .copy = {0, block, 512, 256, 8}},
                                                {.verb = Verb::record, .event = {LIFTBLAS_QUEUE_DOWN, 95, 1}},
                                                {.verb = Verb::wait, .event = {}},
                                                {.verb = Verb::open, .device = 1, .staging = {0, 64}},
                                                {.verb = Verb::release, .number = block}}};
    DeviceRequest request = healthy[random() % healthy.size()];
    std::array<std::uint64_t, sizeof request / 8> words{};
    std::memcpy(words.data(), &request, sizeof request);
    for (std::uint64_t changes = 1 + random() % 3; changes > 0; --changes) {
      std::uint64_t& word = words[random() % words.size()];
      word = std::array<std::uint64_t, 6>{word ^ std::uint64_t{1} << random() % 64,
                                          word + random() % 9 * 8,
                                          random() % 20,
                                          -word,
                                          INT64_MAX,
                                          random()}[random() % 6];
    }
    std::memcpy(static_cast<void*>(&request), words.data(), sizeof request);
    // It would only be slow.
    if (request.verb == Verb::allocate) continue;
    try {
      interpreter.serve(request);
      interpreter.publish_events();
      ++served;
    } catch (const server::Malformed&) {
      ++refused;
    }
  }
  device_.misuses = misuses;
  EXPECT_GT(std::min(served, refused), rounds / 10);
  EXPECT_EQ(device_.allocated_bytes, 0);
}

TEST_F(Server, ClientsShareOneBudgetAndTheLargerYields) {
  server::CardPool pool("", simulated_module());
  const std::array devices{pool.open(0), pool.open(0)};
  EXPECT_EQ(pool.allowance(0, 0, 700, 1000), 750);
  pool.note_held(0, 700);
  EXPECT_FALSE(pool.should_yield(0, 700));
  EXPECT_EQ(pool.allowance(0, 0, 200, 300), 50);
  EXPECT_TRUE(pool.should_yield(0, 700));
  pool.note_held(0, -700);
  EXPECT_EQ(pool.allowance(0, 0, 700, 1000), 375);
  for (liftblas_device* const device : devices) pool.close(0, device, false);
}

TEST_F(Server, EndsAfterAReleaseOrALongPauseAndComesBack) {
  options_.gpu.idle_seconds = 0.05;
  options_.gpu.leaving_seconds = 0.2;
  Rig gpu(options_);
  Problem product(parse_call("dgemm 40"), 1);
  for (const bool releases : {true, false, true}) {
    product.reset();
    ASSERT_EQ(run(gpu, product.call()), Reason::always);
    EXPECT_EQ(product.mistake(), "");
    if (releases) gpu.release_memory(forever);
    for (const double deadline = now() + 20; !releases && device_.open_devices > 0 && now() < deadline;) nap(0.01);
    EXPECT_EQ(device_.open_devices + device_.pinned_bytes + device_.allocated_bytes, 0);
    for (const double deadline = now() + 20; server_id() != 0; nap(0.01)) ASSERT_LT(now(), deadline);
  }
}

}  // namespace
}  // namespace liftblas::testing
