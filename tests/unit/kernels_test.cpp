// Each step that is a kernel of our own, on the card against the simulator's.
#include <numeric>

#include "server/client_device.hpp"
#include "tests/unit/random_step.hpp"
#include "tests/unit/rig.hpp"

namespace liftblas::testing {
namespace {

constexpr Index slot_bytes = 3 << 19, arena_bytes = most_operands * slot_bytes;

// A block on a device, and its image on the host.
class Arena {
 public:
  explicit Arena(const std::string& module) : pool_(build_file("lib"), module) {}

  [[nodiscard]] std::byte* image() const { return image_.data(); }
  [[nodiscard]] std::byte* on_device() const { return static_cast<std::byte*>(DeviceView{block_}.data()); }
  [[nodiscard]] std::byte* image_of(const void* place) const {
    return image() + (static_cast<const std::byte*>(place) - on_device());
  }

  void run(const AnyStep& step) {
    const DeviceRequest::Copy all{0, block_, arena_bytes, arena_bytes, 1};
    finish({.verb = Verb::upload, .copy = all}, LIFTBLAS_QUEUE_UP);
    finish({.verb = Verb::queue_step, .step = step}, LIFTBLAS_QUEUE_COMPUTE);
    finish({.verb = Verb::download, .copy = all}, LIFTBLAS_QUEUE_DOWN);
  }

 private:
  Index serve(const DeviceRequest& request) {
    Answer answer;
    device_.serve(request, answer);
    return answer.number;
  }

  void finish(const DeviceRequest& request, liftblas_queue queue) {
    serve(request);
    serve({.verb = Verb::record, .event = {queue}});
    for (std::array<Channel::Counter, 1> happened{}; device_.awaits_events();) device_.publish_events(happened);
  }

  server::CardPool pool_;
  HostBuffer image_{arena_bytes};
  server::ClientDevice device_{pool_, pool_.count() - 1, image_.data(), {0, arena_bytes}};
  Index block_ = serve({.verb = Verb::allocate, .number = arena_bytes});
};

// Calls use(element) for each of an operand's numbers, in its own type.
template <class Use>
void each_number(const Arena& arena, Type type, const steps::Operand& operand, const Use& use) {
  if (operand.form == steps::indices) return;
  with_type(operand.number_type(type), [&]<class T>(T) {
    const auto [data, rows, cols, ld] = operand.place;
    for (Index i = 0; i < rows * cols; ++i) use(reinterpret_cast<T*>(arena.image_of(data))[i % rows + i / rows * ld]);
  });
}

void fill_with_partners(std::span<Index> partners, Random& random) {
  std::vector<Index> order(partners.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::shuffle(order, random);
  // A third stay, and name nobody.
  std::ranges::generate(partners, [&] { return random() % 2 == 0 ? -1 : std::ssize(order); });
  for (std::size_t i = 0; i + 1 < order.size(); i += 3) {
    partners[order[i]] = order[i + 1];
    partners[order[i + 1]] = order[i];
  }
}

// The matrices get numbers of size `scale`, and a diagonal with ties that keeps them definite.
void fill_inputs(const Arena& arena, const AnyStep& step, double scale, Random& random) {
  std::memset(arena.image(), 0xFF, arena_bytes);  // NaN
  step.for_each_operand([&](const steps::Operand& operand) {
    const auto [data, rows, cols, ld] = operand.place;
    if (operand.use == steps::written) return;
    if (operand.form == steps::indices)
      fill_with_partners({reinterpret_cast<Index*>(arena.image_of(data)), static_cast<std::size_t>(rows)}, random);
    const double size = operand.form == steps::numbers ? 1 : scale;
    const auto draw = [&] { return std::uniform_real_distribution(-size, size)(random); };
    Index place = 0;
    each_number(arena, step.type, operand, [&, rows = rows]<class T>(T& number) {
      const Index row = place % rows, col = place++ / rows;
      if (!operand.mask.holds(row, col)) return;
      number = from_scalar<T>({row == col ? size * to_double(rows + row * 7 % 11 * rows) : draw(), draw()});
    });
  });
}

TEST(Kernels, AgreeWithTheSimulator) {
  if (!on_real_gpu()) GTEST_SKIP() << "it needs a card";
  Arena card(""), simulator(simulated_module());
  std::uint64_t seed = 0;
  for (std::uint32_t kind = 0; kind < AnyStep::kind_count; ++kind) {
    for (int round = 0; round < 48 && AnyStep{kind}.needs() == steps::Needs::nothing; ++round) {
      const auto type = static_cast<Type>(round % type_count);
      const std::array<Index, 2> sizes =
          std::array<std::array<Index, 2>, 4>{{{1, 2}, {31, 64}, {300, 33}, {1, 290}}}[round / 4 % 4];
      // Squares of the last two leave the range.
      const double scale = std::ldexp(1, std::array{0, 1, -1}[round / 16] * (is_single(type) ? 80 : 600));
      const auto run_on = [&](Arena& arena) {
        Random random(seed);
        const AnyStep step = random_step(kind, type, {random, arena.on_device(), slot_bytes, sizes});
        fill_inputs(arena, step, scale, random);
        arena.run(step);
        return step;
      };
      ++seed;
      run_on(card);
      const AnyStep step = run_on(simulator);
      SCOPED_TRACE(std::string(step.visit([](const auto& own) { return own.traits.name; })) + std::to_string(round));
      // Numbers may differ by rounding, and nothing else may differ at all.
      step.for_each_operand([&](const steps::Operand& operand) {
        if (operand.use == steps::read) return;
        double largest = 0;
        each_number(simulator, type, operand, [&](auto number) { largest = std::fmax(largest, std::abs(number)); });
        each_number(simulator, type, operand, [&]<class T>(T& expected) {
          T& actual =
              *reinterpret_cast<T*>(card.image() + (reinterpret_cast<std::byte*>(&expected) - simulator.image()));
          if (std::abs(actual - expected) <= 32 * std::numeric_limits<RealOf<T>>::epsilon() * largest)
            actual = expected;
        });
      });
      if (std::memcmp(card.image(), simulator.image(), arena_bytes) == 0) continue;
      const auto difference = std::mismatch(card.image(), card.image() + arena_bytes, simulator.image());
      const Index place = difference.first - card.image();
      ADD_FAILURE() << "field " << place / slot_bytes << " differs at byte " << place % slot_bytes;
    }
  }
}

}  // namespace
}  // namespace liftblas::testing
