#pragma once

#include <cstdint>

#include "engine/copy_pool.hpp"
#include "planner/plan.hpp"

namespace liftblas {

// A result in memory that was never touched, as NumPy's are, costs more in page faults than in arithmetic.
// This has idle copy threads fault it in while the inputs go up. No byte changes.
class Prefault final : public Task {
 public:
  void start(CopyPool& pool, const Plan& plan, Extent result);

 private:
  void run(std::size_t piece) const noexcept override;
  [[nodiscard]] bool looks_untouched() const;

  std::uintptr_t begin_ = 0;
  std::uintptr_t end_ = 0;
  std::uintptr_t piece_bytes_ = 0;
  std::size_t pieces_ = 0;
  bool backward_ = false;
};

}  // namespace liftblas
