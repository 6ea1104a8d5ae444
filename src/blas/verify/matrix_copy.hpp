#pragma once

#include <cstring>
#include <memory>

#include "blas/shape.hpp"
#include "engine/host_memory.hpp"

namespace liftblas {

// Room for a matrix like a call's result. Its pages are not touched until they are written.
class ResultBuffer {
 public:
  explicit ResultBuffer(const Call& call)
      : bytes_(allocate(call.m * call.n * element_size(call.type))),
        matrix_{bytes_.get(), call.m, element_size(call.type), mask_of(call, Operand::c)} {}

  [[nodiscard]] const HostMatrix& matrix() const { return matrix_; }

  // `call`, writing here instead.
  [[nodiscard]] Call as_result_of(Call call) const {
    call.c = matrix_.data;
    call.ldc = matrix_.ld;
    return completed(call);
  }

 private:
  static std::byte* allocate(Index bytes) {
    require_host_memory(bytes);
    return new std::byte[static_cast<std::size_t>(bytes)];
  }

  std::unique_ptr<std::byte[]> bytes_;  // NOLINT(modernize-avoid-c-arrays): a vector would clear it
  HostMatrix matrix_;
};

}  // namespace liftblas
