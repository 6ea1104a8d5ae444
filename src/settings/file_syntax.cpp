#include "settings/file_syntax.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "system/text.hpp"

namespace liftblas {
namespace {

void append_utf8(std::string& text, char32_t code) {
  const int trailing = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  constexpr std::array<char32_t, 4> lead{0x00, 0xC0, 0xE0, 0xF0};
  text += static_cast<char>(lead[trailing] | code >> (6 * trailing));
  for (int shift = 6 * (trailing - 1); shift >= 0; shift -= 6) text += static_cast<char>(0x80 | (code >> shift & 0x3F));
}

std::string from_utf16(std::string_view bytes, bool big_endian) {
  const auto unit = [&](std::size_t at) {
    const auto byte = [&](std::size_t offset) { return char32_t{static_cast<unsigned char>(bytes[at + offset])}; };
    return big_endian ? byte(0) << 8 | byte(1) : byte(1) << 8 | byte(0);
  };
  std::string text;
  for (std::size_t at = 0; at + 1 < bytes.size(); at += 2) {
    char32_t code = unit(at);
    if (code >> 10 == 0x36 && at + 3 < bytes.size() && unit(at + 2) >> 10 == 0x37) {
      at += 2;
      code = 0x10000 + ((code & 0x3FF) << 10 | (unit(at) & 0x3FF));
    }
    append_utf8(text, code);
  }
  return text;
}

// UTF-8 with plain line ends, and without what word processors and web pages put in for blanks and quotes.
std::string plain_text(std::string_view bytes) {
  const bool is_utf16 = bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF");
  const std::string decoded = is_utf16 ? from_utf16(bytes, bytes[0] == '\xFE') : std::string();
  constexpr std::array<std::pair<std::string_view, std::string_view>, 10> replacements{{{"\r\n", "\n"},
                                                                                        {"\r", "\n"},
                                                                                        {"\uFEFF", ""},
                                                                                        {"\u200B", ""},
                                                                                        {"\x1A", ""},
                                                                                        {"\u00A0", " "},
                                                                                        {"\u201C", "\""},
                                                                                        {"\u201D", "\""},
                                                                                        {"\u2018", "'"},
                                                                                        {"\u2019", "'"}}};
  std::string text;
  std::string_view rest = is_utf16 ? decoded : bytes;
  text.reserve(rest.size());
  const auto is_plain = [](char letter) { return letter == '\n' || (letter >= ' ' && letter <= '~'); };
  while (!rest.empty()) {
    const auto plain = static_cast<std::size_t>(std::ranges::find_if_not(rest, is_plain) - rest.begin());
    text += rest.substr(0, plain);
    rest.remove_prefix(plain);
    if (rest.empty()) break;
    const auto* const found = std::find_if(replacements.begin(), replacements.end(), [&](const auto& replacement) {
      return rest[0] == replacement.first[0] && rest.starts_with(replacement.first);
    });
    text += found == replacements.end() ? rest.substr(0, 1) : found->second;
    rest.remove_prefix(found == replacements.end() ? 1 : found->first.size());
  }
  return text;
}

bool is_blank(char letter) { return letter == ' ' || letter == '\t'; }

bool is_word(std::string_view text, std::string_view word) {
  return text.size() == word.size() && lower_case(text) == word;
}

bool is_comment(std::string_view text) {
  return text.empty() || text[0] == '#' || text[0] == ';' || text.starts_with("//");
}

std::string_view take_word(std::string_view& text) {
  const std::string_view word = text.substr(0, text.find_first_of("=: \t"));
  text = trim(text.substr(word.size()));
  return word;
}

std::string full_name(std::string_view word) {
  std::string name = upper_case(word);
  std::replace(name.begin(), name.end(), '-', '_');
  return name.starts_with("LIFTBLAS_") ? name : "LIFTBLAS_" + name;
}

void read_value(std::string_view text, Assignment& assignment) {
  if (text.starts_with('"') || text.starts_with('\'')) {
    const std::size_t close = text.find(text[0], 1);
    assignment.well_quoted = close != std::string_view::npos && is_comment(trim(text.substr(close + 1)));
    assignment.value = assignment.well_quoted ? trim(text.substr(1, close - 1)) : text;
    return;
  }
  std::size_t end = 0;
  while (end < text.size() && !((text[end] == '#' || text[end] == ';') && (end == 0 || is_blank(text[end - 1])))) ++end;
  text = trim(text.substr(0, end));
  assignment.value = text.ends_with(';') ? text.substr(0, text.size() - 1) : text;
}

}  // namespace

void for_each_assignment(std::string_view bytes, FunctionRef<void(const Assignment&)> visit) {
  const std::string text = plain_text(bytes);
  std::string_view rest = text;
  for (int number = 1; !rest.empty(); ++number) {
    const std::size_t end = std::min(rest.size(), rest.find('\n'));
    std::string_view line = trim(rest.substr(0, end));
    rest.remove_prefix(std::min(rest.size(), end + 1));
    if (is_comment(line) || is_word(line, "[liftblas]")) continue;

    std::string_view word = take_word(line);
    if (is_word(word, "export")) word = take_word(line);
    if (line.starts_with('=') || line.starts_with(':')) line = trim(line.substr(1));
    Assignment assignment{number, lower_case(word), full_name(word)};
    read_value(line, assignment);
    visit(assignment);
  }
}

}  // namespace liftblas
