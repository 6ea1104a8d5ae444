#include "bench/lapack_sweep.hpp"

#include <cmath>
#include <cstdio>

#include "bench/harness.hpp"

namespace liftblas::bench {
namespace {

constexpr std::array<Index, 15> orders{8, 16, 32, 64, 128, 192, 256, 384, 512, 768, 1024, 1536, 2048, 3072, 4096};

// Square, with one right-hand side and with many, or square and thin.
std::vector<LapackShape> shapes_of(lapack::Symbol symbol, Index order) {
  std::vector shapes{make_shape(symbol, std::array{order})};
  if (!shapes[0].is_square()) {
    shapes.push_back(make_shape(symbol, std::array{order * 16, std::max<Index>(order / 16, 1)}));
  } else if (shapes[0].has_right_hand_sides()) {
    shapes.push_back(make_shape(symbol, std::array{order, order}));
  }
  return shapes;
}

// The small ones first, so that it is the large ones that a lack of time cuts.
std::vector<LapackShape> shapes_for(const LapackSides& sides, const SweepOptions& options) {
  std::vector<lapack::Symbol> symbols;
  std::vector<LapackShape> shapes;
  for (const std::string& name : options.routines) {
    if (name.find(' ') == std::string::npos) {
      symbols.push_back(parse_shape(name + " 8").symbol);
    } else {
      shapes.push_back(parse_shape(name));
    }
  }
  for (std::size_t stem = 0; options.routines.empty() && stem < lapack::stems.size(); ++stem)
    symbols.push_back({stem, Type::d});
  for (const Index order : orders) {
    for (const lapack::Symbol symbol : symbols) {
      for (const LapackShape& shape : shapes_of(symbol, order)) {
        if (sides.cpu_estimate(LapackProblem(shape, lapack::Sample::Data::none).call()) <= options.most_cpu_seconds)
          shapes.push_back(shape);
      }
    }
  }
  return shapes;
}

void measure(const LapackSides& sides, LapackOperands& operands, double deadline) {
  const LapackShape& shape = operands.shape();
  const lapack::LapackCall call = operands.call();
  const double forced = sides.forced_seconds(operands).value_or(NAN);

  const bool took_gpu = sides.routed(operands).took_gpu;
  std::array<std::vector<double>, 2> seconds;
  for (std::size_t pair = 0; pair < 3 || (pair < 2000 && now() < deadline); ++pair) {
    // Each goes first in turn.
    for (const std::size_t side : {pair % 2, 1 - pair % 2})
      seconds[side].push_back(side == 0 ? LapackSides::cpu_seconds(operands) : sides.routed(operands).seconds);
  }

  std::string sizes;
  for (const Index size : shape.sizes) sizes.append(sizes.empty() ? "" : "x").append(std::to_string(size));
  const double cpu = median(seconds[0]), eager = median(seconds[1]);
  std::printf("%s\t%s\t%s\t%s\t%zu\t%.5g\t%.5g\t%.3f\t%.0f\t%.4g\t%.4g\t%.4g\n", shape.name().c_str(), sizes.c_str(),
              shape.options.empty() ? "-" : shape.options.c_str(), took_gpu ? "gpu" : "cpu", seconds[0].size(),
              cpu * 1e3, eager * 1e3, eager / cpu, (eager - cpu) * 1e9, forced * 1e3, sides.cpu_estimate(call) * 1e3,
              sides.gpu_estimate(call) * 1e3);
  std::fflush(stdout);
}

}  // namespace

void sweep(const LapackSides& sides, const SweepOptions& options) {
  const double end = now() + options.seconds;
  const std::vector<LapackShape> shapes = shapes_for(sides, options);
  std::puts(
      "routine\tsizes\toptions\troute\tpairs\tcpu_ms\teager_ms\tratio\textra_ns\tforced_ms\tcpu_estimate_ms\tgpu_"
      "estimate_ms");
  LapackOperands operands;
  std::size_t left = shapes.size();
  for (const LapackShape& shape : shapes) {
    if (now() > end) break;
    operands.set(shape, options.contents);
    // Half of an even share, since the large calls need more than theirs.
    measure(sides, operands, now() + (end - now()) / 2 / static_cast<double>(left--));
  }
  if (left > 0) std::fprintf(stderr, "there was no time for the last %zu of %zu calls\n", left, shapes.size());
}

}  // namespace liftblas::bench
