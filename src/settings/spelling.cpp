#include "settings/spelling.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "settings/settings.hpp"
#include "system/text.hpp"

namespace liftblas {
namespace {

constexpr std::string_view prefix = "LIFTBLAS_";
constexpr std::size_t longest_name = 64;

// Our own parts, and what module systems set for any package.
bool is_for_another_reader(std::string_view stem) {
  constexpr std::array starts{"LEDGER", "FAMILY", "LAUNCHER", "SIM_",    "TEST_", "ROOT", "HOME",
                              "DIR",    "PATH",   "PREFIX",   "VERSION", "LIB",   "INC"};
  return std::ranges::any_of(starts, [&](std::string_view start) { return stem.starts_with(start); });
}

std::size_t edits_between(std::string_view from, std::string_view to) {
  std::array<std::size_t, longest_name + 1> row{};
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i <= to.size(); ++i) {
      const std::size_t replacing = diagonal + (letter == to[i - 1] ? 0 : 1);
      diagonal = row[i];
      row[i] = std::min({replacing, row[i] + 1, row[i - 1] + 1});
    }
  }
  return row[to.size()];
}

}  // namespace

std::optional<std::string_view> setting_misspelt_as(std::string_view variable) {
  if (variable.size() < prefix.size() || variable.size() > longest_name || (variable[0] != 'L' && variable[0] != 'l'))
    return {};
  const std::string name = upper_case(variable);
  const std::string_view stem = std::string_view(name).substr(prefix.size());
  const bool has_prefix = name.starts_with(prefix);
  if (std::ranges::count(all_settings(), variable, &Setting::name) > 0 || (has_prefix && is_for_another_reader(stem)))
    return {};
  const auto distance = [&](const Setting& setting) {
    const bool is_part = has_prefix && !stem.empty() && setting.name.ends_with(stem);
    return is_part ? 1 : edits_between(name, setting.name);
  };
  const Setting& nearest = *std::ranges::min_element(all_settings(), {}, distance);
  return has_prefix || distance(nearest) <= 1 ? std::optional(nearest.name) : std::nullopt;
}

}  // namespace liftblas
