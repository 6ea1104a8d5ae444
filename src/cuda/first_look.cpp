#include "cuda/first_look.hpp"

#include "cuda/known_cards.hpp"
#include "cuda/module_search.hpp"
#include "system/files.hpp"
#include "system/text.hpp"

namespace liftblas {
namespace {

// A Ti or Super model, or one that is overclocked.
constexpr double lead_of_variants = 1.5;

Card bound_for(std::string_view model, std::optional<liftblas_math> math) {
  const KnownCard* known = card_named(model);
  const auto has = [&](std::string_view word) { return model.find(word) != std::string_view::npos; };
  if (known == nullptr && (has("GeForce") || has("RTX"))) known = card_named("RTX 5090");
  Card bound = presumed_card();
  if (known == nullptr) return bound;
  const Card plain = describe_card(*known, math);
  bound.single_flops = std::min(bound.single_flops, plain.single_flops * lead_of_variants);
  bound.double_flops = std::min(bound.double_flops, plain.double_flops * lead_of_variants);
  bound.emulated_flops = plain.emulated_flops * lead_of_variants;
  return bound;
}

// The kernel driver has a folder for each card.
std::vector<std::string> models_in(const std::string& folder) {
  std::vector<std::string> models;
  for (const std::string& card : files_in(folder)) {
    const std::string text =
        read_file(std::string(folder).append("/").append(card).append("/information")).value_or("");
    if (text.starts_with("Model:")) models.push_back(text.substr(0, text.find('\n')));
  }
  return models;
}

}  // namespace

FirstLook take_first_look(const std::string& module_folder, std::optional<liftblas_math> math,
                          const std::string& root) {
  const bool is_wsl = file_exists(root + "/dev/dxg");
  if (!is_wsl && !file_exists(root + "/dev/nvidiactl") && !file_exists(root + "/proc/driver/nvidia"))
    return {.lack = "no NVIDIA driver is installed", .fault = GpuFault::no_driver};
  if (newest_cuda_module(module_folder) == 0) return {.lack = no_module_text, .fault = GpuFault::no_module};
  if (const char* const visible = secure_getenv("CUDA_VISIBLE_DEVICES");
      visible != nullptr && (*visible == '\0' || *visible == '-'))
    return {.lack = "CUDA_VISIBLE_DEVICES hides all cards", .fault = GpuFault::no_card};
  // WSL2 lists none, and takes no data-centre card.
  const std::vector<std::string> models =
      is_wsl ? std::vector<std::string>{"GeForce"} : models_in(root + "/proc/driver/nvidia/gpus");
  constexpr int first_cuda_with_emulation = 13;
  if (math != LIFTBLAS_MATH_TF32 && newest_cuda_module(module_folder) < first_cuda_with_emulation)
    math = LIFTBLAS_MATH_STRICT;
  FirstLook look;
  if (!models.empty()) look.card.single_flops = look.card.double_flops = 0;
  for (const std::string& model : models) {
    const Card bound = bound_for(model, math);
    look.card.single_flops = std::max(look.card.single_flops, bound.single_flops);
    look.card.double_flops = std::max(look.card.double_flops, bound.double_flops);
    look.card.emulated_flops = std::max(look.card.emulated_flops, bound.emulated_flops);
  }
  if (look.card.emulated_flops < look.card.double_flops) look.card.emulated_flops = 0;
  return look;
}

}  // namespace liftblas
