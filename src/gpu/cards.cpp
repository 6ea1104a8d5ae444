#include "gpu/cards.hpp"

#include <algorithm>
#include <numeric>

#include "cuda/card_rates.hpp"
#include "cuda/fitness.hpp"
#include "device/error.hpp"
#include "matrix/geometry.hpp"
#include "router/hardware.hpp"

namespace liftblas {
namespace {

// The devices that the ranks on this machine divide among themselves.
std::vector<int> offered_devices(int count, DeviceChoice& choice, std::vector<std::string>& warnings) {
  std::vector<int> all(static_cast<std::size_t>(count));
  std::iota(all.begin(), all.end(), 0);
  const auto missing = std::ranges::find_if(choice.ordinals, [&](int ordinal) { return ordinal >= count; });
  if (missing != choice.ordinals.end()) {
    std::string known;
    for (const int ordinal : all) known += std::to_string(ordinal) + ", ";
    warnings.push_back("LIFTBLAS_DEVICES names device " + std::to_string(*missing) + ", which is not there; expected " +
                       known + "or all; using the default, one device");
    choice = {};
  }
  return choice.ordinals.empty() ? all : choice.ordinals;
}

liftblas_math choose_math(std::optional<liftblas_math> wanted, Cards& cards) {
  const auto is_supported = [&](liftblas_math math) {
    return std::ranges::all_of(cards.facts,
                               [&](const liftblas_card& card) { return (card.math_modes >> math & 1) != 0; });
  };
  if (!wanted) {
    const bool gains = std::ranges::all_of(cards.facts, gains_by_emulation, &liftblas_card::fp64_ratio);
    return gains && is_supported(LIFTBLAS_MATH_EMULATED) ? LIFTBLAS_MATH_EMULATED : LIFTBLAS_MATH_STRICT;
  }
  if (is_supported(*wanted)) return *wanted;
  std::string supported = "strict";
  for (const liftblas_math math : {LIFTBLAS_MATH_TF32, LIFTBLAS_MATH_EMULATED}) {
    if (is_supported(math)) supported.append(", ").append(name_of(math));
  }
  cards.warnings.push_back("LIFTBLAS_MATH=" + std::string(name_of(*wanted)) +
                           " is not supported by this card and its libraries, which support " + supported +
                           "; using strict");
  return LIFTBLAS_MATH_STRICT;
}

}  // namespace

std::string Cards::description() const {
  std::string text;
  for (std::size_t i = 0; i < facts.size(); ++i) {
    text.append(facts[i].name).append(" (device ").append(std::to_string(ordinals[i])).append("), ");
  }
  return text + "driver " + (facts[0].driver_version[0] == '\0' ? "unknown" : facts[0].driver_version) +
         (math == LIFTBLAS_MATH_EMULATED ? ", emulating double precision" : "");
}

void Cards::give_up_emulation() {
  math = LIFTBLAS_MATH_STRICT;
  for (Card& card : rates) card.emulated_flops = 0;
  warnings.emplace_back("emulated double precision failed its self-test; using the card's own");
}

Cards choose_cards(std::span<const liftblas_card> visible, const Settings& settings, const Profile* profile,
                   LocalRank place, int passed_over) {
  const auto count = static_cast<int>(visible.size());
  if (count < 1) throw DeviceError(LIFTBLAS_DEVICE_LOST, "there is no card", GpuFault::no_card);
  Cards cards;
  DeviceChoice choice = settings.devices;
  const std::vector<int> offered = offered_devices(count, choice, cards.warnings);
  const Index sharers =
      place.ranks_a_given_card > 0 ? place.ranks_a_given_card : ceil_div(place.ranks, std::ssize(offered));
  if (place.ranks_a_given_card > 0) place = {};
  const bool takes_one = choice == DeviceChoice{};
  const std::vector<int> own = devices_of_rank(offered, place);
  const bool has_passed_over = passed_over > 0;
  liftblas_card card_facts{};
  for (const int ordinal : own) {
    cards.has_alternative = takes_one && !cards.ordinals.empty();
    if (cards.has_alternative) break;
    card_facts = visible[static_cast<std::size_t>(ordinal)];
    if (card_facts.math_modes == 0 || passed_over-- > 0) continue;
    cards.ordinals.push_back(ordinal);
    cards.facts.push_back(card_facts);
  }
  if (cards.ordinals.empty() && has_passed_over) throw DeviceError(LIFTBLAS_DEVICE_OUT_OF_MEMORY, "no card is free");
  if (cards.ordinals.empty()) {
    const std::string reason = std::string("this version of cuBLAS does not suit the ") + card_facts.name;
    throw DeviceError(LIFTBLAS_DEVICE_LOST, reason.c_str(), GpuFault::library_unfit);
  }
  cards.math = choose_math(settings.math, cards);

  for (const liftblas_card& facts : cards.facts) {
    Card card = describe_card(facts, read_link(std::string("/sys/bus/pci/devices/") + facts.bus_id), cards.math);
    if (profile != nullptr) profile->adjust(card, facts, cards.math);
    card.memory_bytes /= sharers;
    if (settings.device_memory > 0) card.memory_bytes = std::min(card.memory_bytes, settings.device_memory);
    // Ranks that share a card tend to call at the same time.
    for (double* rate : {&card.single_flops, &card.double_flops, &card.emulated_flops, &card.link_rate})
      *rate /= static_cast<double>(sharers);
    cards.rates.push_back(card);
  }
  return cards;
}

}  // namespace liftblas
