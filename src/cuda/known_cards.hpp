// Cards by their published figures, for estimates where the card itself cannot be asked.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>

#include "cuda/card_rates.hpp"

namespace liftblas {

struct KnownCard {
  std::string_view name;
  double single_teraflops;
  double double_teraflops;  // with tensor cores, where they have FP64
  int gigabytes;
  int gigabytes_a_second;
  Link link;
};

inline constexpr auto known_cards = std::to_array<KnownCard>({
    {"GTX 1060", 4.4, 0.137, 6, 192, {3}},
    {"GTX 1070", 6.5, 0.202, 8, 256, {3}},
    {"GTX 1080", 8.9, 0.277, 8, 320, {3}},
    {"GTX 1650", 3.0, 0.093, 4, 128, {3}},
    {"GTX 1660", 5.0, 0.157, 6, 192, {3}},
    {"RTX 2060", 6.5, 0.202, 6, 336, {3}},
    {"RTX 2070", 7.5, 0.233, 8, 448, {3}},
    {"RTX 2080", 10.1, 0.315, 8, 448, {3}},
    {"RTX 3050", 9.1, 0.142, 8, 224, {4, 8}},
    {"RTX 3060", 12.7, 0.199, 12, 360, {4}},
    {"RTX 3070", 20.3, 0.317, 8, 448, {4}},
    {"RTX 3080", 29.8, 0.465, 10, 760, {4}},
    {"RTX 3090", 35.6, 0.556, 24, 936, {4}},
    {"RTX 4060", 15.1, 0.236, 8, 272, {4, 8}},
    {"RTX 4070", 29.1, 0.455, 12, 504, {4}},
    {"RTX 4080", 48.7, 0.762, 16, 717, {4}},
    {"RTX 4090", 82.6, 1.29, 24, 1008, {4}},
    {"RTX 5060", 19.2, 0.3, 8, 448, {5, 8}},
    {"RTX 5070", 30.9, 0.482, 12, 672, {5}},
    {"RTX 5080", 56.3, 0.879, 16, 960, {5}},
    {"RTX 5090", 104.8, 1.64, 32, 1792, {5}},
    {"RTX A2000", 8.0, 0.125, 6, 288, {4}},
    {"RTX A4000", 19.2, 0.3, 16, 448, {4}},
    {"RTX A4500", 23.7, 0.37, 20, 640, {4}},
    {"RTX A5000", 27.8, 0.434, 24, 768, {4}},
    {"RTX A6000", 38.7, 0.605, 48, 768, {4}},
    {"RTX 2000 Ada", 12.0, 0.188, 16, 224, {4, 8}},
    {"RTX 4000 Ada", 26.7, 0.417, 20, 360, {4}},
    {"RTX 5000 Ada", 65.3, 1.02, 32, 576, {4}},
    {"RTX 6000 Ada", 91.1, 1.42, 48, 960, {4}},
    {"RTX PRO 6000", 125, 1.95, 96, 1792, {5}},
    {"T4", 8.1, 0.254, 16, 320, {3}},
    {"L4", 30.3, 0.473, 24, 300, {4}},
    {"A40", 37.4, 0.585, 48, 696, {4}},
    {"L40S", 91.6, 1.43, 48, 864, {4}},
    {"V100", 15.7, 7.8, 32, 900, {3}},
    {"A100", 19.5, 19.5, 80, 1935, {4}},
    {"H100", 67, 67, 80, 3350, {5}},
    {"H200", 67, 67, 141, 4800, {5}},
});

// The one that `text` names, as "NVIDIA GeForce RTX 3060 Ti" and "rtx3060" do; null if there is none.
const KnownCard* card_named(std::string_view text);

// With the newest libraries, and `math` as in the settings.
Card describe_card(const KnownCard& card, std::optional<liftblas_math> math = {});

}  // namespace liftblas
