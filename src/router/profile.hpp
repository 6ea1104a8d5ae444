// The rates that `liftblas tune` has measured, which replace those worked out from facts.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "device/table.hpp"
#include "router/machine.hpp"

namespace liftblas {

// Within the user's config folder.
inline constexpr const char* profile_file = "liftblas/profile";

struct Profile {
  // What it was measured on.
  std::string processor;
  std::string cpu_blas;
  std::string card;

  // As in Host and Card, without TF32.
  double core_flops = 0;
  double core_byte_rate = 0;
  double thread_copy_rate = 0;
  double link_rate = 0;
  double single_flops = 0;
  double double_flops = 0;
  double cpu_lapack_speed = 1;
  double card_lapack_speed = 1;
  double emulated_flops = 0;  // 0 if it was not measured

  // Each leaves alone what the profile was not measured on.
  void adjust(Host& host, const CpuTraits& blas) const;
  void adjust(Card& rates, const liftblas_card& facts, liftblas_math math) const;

  [[nodiscard]] std::string text() const;
  bool operator==(const Profile&) const = default;
};

struct StoredProfile {
  std::optional<Profile> profile;
  // Why a file that is there is not used.
  std::string objection;
};

StoredProfile parse_profile(std::string_view text, std::string_view processor);
StoredProfile load_profile(const std::string& path);

}  // namespace liftblas
