#include "system/text.hpp"

#include <algorithm>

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
  constexpr std::size_t most_digits = 30;
  double value = 0;
  double divisor = 0;
  std::size_t length = 0;
  for (; length < text.size() && length < most_digits; ++length) {
    if (is_digit(text[length])) {
      value = value * 10 + (text[length] - '0');
      divisor *= 10;
    } else if (text[length] == '.' && divisor == 0 && length + 1 < text.size() && is_digit(text[length + 1])) {
      divisor = 1;
    } else {
      break;
    }
  }
  if (length == 0) return {};
  text.remove_prefix(length);
  return divisor == 0 ? value : value / divisor;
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
  for (int i = 0; i < decimals; ++i) value *= 10;
  // NOLINTNEXTLINE(bugprone-incorrect-roundings): the value is not negative, and llround needs libm
  std::string digits = std::to_string(static_cast<unsigned long long>(std::clamp(value, 0.0, 1e19) + 0.5));
  const auto fraction = static_cast<std::size_t>(decimals);
  if (digits.size() <= fraction) digits.insert(0, fraction + 1 - digits.size(), '0');
  if (decimals > 0) digits.insert(digits.size() - fraction, 1, '.');
  return digits;
}

}  // namespace liftblas
