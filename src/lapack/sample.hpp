// A valid call of any routine with data of its own, made from the routine's signature alone.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "lapack/arguments.hpp"
#include "system/host_buffer.hpp"

namespace liftblas::lapack {

// Its matrices are well conditioned. A square one is Hermitian and positive definite, and also serves as its own
// factors.
class Sample {
 public:
  enum class Data { filled, none };

  // `sizes` are the routine's own, in its order; the last stands for any that are missing. `options` are its letters,
  // or empty. Without data, only the scalars may be read.
  Sample(Symbol symbol, std::span<const Index> sizes, std::string_view options = "", Data data = Data::filled);
  Sample(const Sample&) = delete;
  Sample& operator=(const Sample&) = delete;

  [[nodiscard]] const Arguments& arguments() const { return arguments_; }
  // Gives the inputs their first values again.
  void fill();

 private:
  void fill_matrix(const HostBlock& matrix, std::uint64_t seed) const;
  void fill_tau(const HostBlock& reflectors, const HostBlock& tau) const;

  Arguments arguments_;
  std::array<std::int64_t, most_arguments> scalars_{};
  std::vector<HostBuffer> buffers_;
  Extent first_matrix_{};
  Index rows_ = 1;
  Index later_rows_ = 1;
  Index later_cols_ = 1;
};

}  // namespace liftblas::lapack
