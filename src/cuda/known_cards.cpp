#include "cuda/known_cards.hpp"

#include "system/text.hpp"

namespace liftblas {
namespace {

// In upper case, and without the prefixes that people leave out or join to the number.
std::vector<std::string> words_of(std::string_view name) {
  std::vector<std::string> words;
  for (const std::string_view part : split(name, " \t-")) {
    std::string word = upper_case(part);
    if (word.starts_with("RTX") || word.starts_with("GTX")) word.erase(0, 3);
    if (!word.empty()) words.push_back(word);
  }
  return words;
}

}  // namespace

const KnownCard* card_named(std::string_view text) {
  const std::vector<std::string> given = words_of(text);
  const auto is_given = [&](const std::string& word) { return std::ranges::find(given, word) != given.end(); };
  const auto* const card = std::ranges::find_if(
      known_cards, [&](const KnownCard& known) { return std::ranges::all_of(words_of(known.name), is_given); });
  return card == known_cards.end() ? nullptr : card;
}

Card describe_card(const KnownCard& card, std::optional<liftblas_math> math) {
  // The weak cards that can emulate, from Ampere on, are those with a ratio of 64.
  const bool emulates = card.single_teraflops > 48 * card.double_teraflops;
  if (!math || math == LIFTBLAS_MATH_EMULATED) math = emulates ? LIFTBLAS_MATH_EMULATED : LIFTBLAS_MATH_STRICT;
  return rates_of(card.single_teraflops * 1e12, card.double_teraflops * 1e12, Index{card.gigabytes} << 30,
                  card.gigabytes_a_second * 1e9, card.link, *math);
}

}  // namespace liftblas
