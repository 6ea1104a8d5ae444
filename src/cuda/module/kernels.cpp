#include "cuda/module/kernels.hpp"

#include <algorithm>
#include <climits>

#include "cuda/module/kernel_images.hpp"

namespace liftblas::cuda {

Result Kernels::load() {
  const std::lock_guard lock(mutex_);
  if (module_ != nullptr) return {};
  int generation = 0;
  cudaDeviceGetAttribute(&generation, cudaDevAttrComputeCapabilityMajor, ordinal_);
  const auto image = std::find_if(kernel_images.begin(), kernel_images.end() - 1,
                                  [&](const KernelImage& each) { return each.generation == generation; });
  CUmodule loaded = nullptr;
  const Result result = to_result(driver_.load_module(&loaded, image->bytes.data()));
  if (!result.failed()) module_ = loaded;
  return result;
}

Result Kernels::launch(std::string_view name, Type type, Index blocks, cudaStream_t queue, void** arguments) {
  const auto symbols = std::ranges::find(kernel_symbols, name, &KernelSymbols::name);
  if (symbols == kernel_symbols.end() || blocks > INT_MAX) return failure(false, "there is no kernel for it");
  CUfunction function = nullptr;
  Result result = load();
  if (!result.failed())
    result = to_result(driver_.get_function(&function, module_, symbols->by_type[static_cast<int>(type)]));
  if (result.failed()) return result;
  return to_result(
      driver_.launch(function, static_cast<unsigned>(blocks), 1, 1, 32, 8, 1, 0, queue, arguments, nullptr));
}

}  // namespace liftblas::cuda
