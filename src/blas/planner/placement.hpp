// Gives a schedule's blocks their places on the card, and derives the transfers and every step's prerequisites.
#pragma once

#include <array>
#include <numeric>
#include <optional>

#include "blas/planner/schedule.hpp"
#include "blas/planner/window.hpp"
#include "engine/run.hpp"

namespace liftblas {

// The bytes of each ring: for kept blocks, for each of an operation's two inputs, and for the result.
// The inputs stream through separate rings, so that one cannot evict the other.
struct Layout {
  enum Use { kept, first_input, second_input, result };

  std::array<Index, 4> bytes{};

  [[nodiscard]] Index total() const { return std::reduce(bytes.begin(), bytes.end()); }
};

// Fails if the share's blocks, but for its held operands, do not fit in `memory_bytes`.
std::optional<Layout> lay_out(const Share& share, Index memory_bytes);

class Placer {
 public:
  // The rings follow each other from `address` on.
  Placer(const Share& share, const Layout& layout, Index address, Pipeline& pipeline, const RunOptions& options);

  // Before the first step, for each of the share's held operands.
  void hold(Operand operand, Index address, bool is_there_already);

  // Adds steps to the pipeline while that wants them. False once there are no more.
  bool feed();

  void operator()(const Keep& keep);
  void operator()(const Forget& forget);
  void operator()(const Open& open);
  void operator()(const BlockCall& part);
  void operator()(const Commit& commit);

 private:
  Window& window_for(const Block& block, Layout::Use use);
  DeviceView read(const Block& block, Window& window);
  [[nodiscard]] std::size_t commits_writing(const Rect& rect) const;

  Share share_;
  Schedule schedule_;
  Pipeline& pipeline_;
  RunOptions options_;
  std::vector<Ring> rings_;
  ByOperand<std::optional<Window>> held_;
  Window* open_ = nullptr;
  // The downloads of a solve's current band.
  std::vector<Rect> solved_;
};

}  // namespace liftblas
