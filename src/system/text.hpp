// Text handling that does not depend on the program's locale.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace liftblas {

std::string_view trim(std::string_view text);
std::string lower_case(std::string_view text);
std::string upper_case(std::string_view text);

// The non-empty, trimmed parts between any of `separators`.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);

// Removes a leading decimal such as 8 or 1.5 from `text`.
std::optional<double> take_number(std::string_view& text);

// The number on the line that starts with the word `key`.
std::optional<double> number_after(std::string_view key, std::string_view lines);

// A text that is nothing but up to nine digits.
std::optional<int> to_count(std::string_view text);

// `value` with a point and `decimals` digits after it.
std::string fixed(double value, int decimals);

}  // namespace liftblas
