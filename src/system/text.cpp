#include "system/text.hpp"

#include <algorithm>
#include <array>
#include <charconv>

namespace liftblas {
namespace {

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

std::string shift_case(std::string_view text, char from, char to) {
  std::string shifted(text);
  for (char& letter : shifted) {
    if (letter >= from && letter < from + 26) letter = static_cast<char>(letter - from + to);
  }
  return shifted;
}

}  // namespace

std::string_view trim(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n\f\v";
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(blanks)));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::string lower_case(std::string_view text) { return shift_case(text, 'A', 'a'); }

std::string upper_case(std::string_view text) { return shift_case(text, 'a', 'A'); }

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> parts;
  while (!text.empty()) {
    const std::size_t end = std::min(text.size(), text.find_first_of(separators));
    if (const std::string_view part = trim(text.substr(0, end)); !part.empty()) parts.push_back(part);
    text.remove_prefix(std::min(text.size(), end + 1));
  }
  return parts;
}

std::optional<double> take_number(std::string_view& text) {
  // Not a sign, nor "inf".
  if (text.empty() || !(is_digit(text.front()) || text.front() == '.')) return {};
  double value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value, std::chars_format::fixed);
  if (error != std::errc()) return {};
  text.remove_prefix(end - text.begin());
  return value;
}

std::optional<double> number_after(std::string_view key, std::string_view lines) {
  for (const std::string_view line : split(lines, "\n")) {
    std::vector<std::string_view> words = split(line, " \t");
    if (words.size() > 1 && words[0] == key) return take_number(words[1]);
  }
  return {};
}

std::optional<int> to_count(std::string_view text) {
  if (text.size() > 9 || !std::all_of(text.begin(), text.end(), is_digit)) return {};
  const std::optional<double> number = take_number(text);
  return number ? std::optional(static_cast<int>(*number)) : std::nullopt;
}

std::string fixed(double value, int decimals) {
  std::array<char, 64> digits{};
  return {digits.begin(),
          std::to_chars(digits.begin(), digits.end(), std::clamp(value, 0.0, 1e19), std::chars_format::fixed, decimals)
              .ptr};
}

}  // namespace liftblas
