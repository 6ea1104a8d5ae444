#include "router/profile.hpp"

#include <array>
#include <deque>
#include <map>
#include <vector>

#include "router/hardware.hpp"
#include "settings/file_syntax.hpp"
#include "system/files.hpp"
#include "system/text.hpp"

namespace liftblas {
namespace {

constexpr std::string_view format_version = "1";

template <class Value>
struct Field {
  std::string_view key;
  Value Profile::*member;
};

constexpr std::array<Field<std::string>, 3> names{
    {{"processor", &Profile::processor}, {"cpu_blas", &Profile::cpu_blas}, {"card", &Profile::card}}};

// Stored in billions a second.
constexpr std::array<Field<double>, 6> rates{{{"core_gflops", &Profile::core_flops},
                                              {"core_gb_per_s", &Profile::core_byte_rate},
                                              {"copy_thread_gb_per_s", &Profile::thread_copy_rate},
                                              {"link_gb_per_s", &Profile::link_rate},
                                              {"card_single_gflops", &Profile::single_flops},
                                              {"card_double_gflops", &Profile::double_flops}}};

// Profiles of earlier releases lack them.
constexpr std::array<Field<double>, 2> factors{
    {{"cpu_lapack_speed", &Profile::cpu_lapack_speed}, {"card_lapack_speed", &Profile::card_lapack_speed}}};

// Only for a card that emulates.
constexpr std::string_view emulated_key = "card_emulated_gflops";

std::optional<double> to_positive(std::string_view text) {
  const double number = take_number(text).value_or(0);
  return text.empty() && number >= 1e-3 && number <= 1e9 ? std::optional(number) : std::nullopt;
}

StoredProfile refusal(const std::string& objection) { return {{}, objection}; }

}  // namespace

void Profile::adjust(Host& host, const CpuTraits& blas) const {
  host.thread_copy_rate = thread_copy_rate;
  if (cpu_blas != name_of(blas.kind)) return;
  host.core_flops = core_flops;
  host.core_byte_rate = core_byte_rate;
  host.lapack_speed = cpu_lapack_speed;
}

void Profile::adjust(Card& rates, const liftblas_card& facts, liftblas_math math) const {
  if (card != facts.name) return;
  rates.link_rate = link_rate;
  rates.lapack_speed = card_lapack_speed;
  if (math != LIFTBLAS_MATH_TF32) rates.single_flops = single_flops;
  rates.double_flops = double_flops;
  if (math == LIFTBLAS_MATH_EMULATED && emulated_flops > 0) rates.emulated_flops = emulated_flops;
}

std::string Profile::text() const {
  std::string text = "# Written by liftblas tune.\nformat = " + std::string(format_version) + "\n";
  for (const auto& [key, member] : names) text.append(key).append(" = ").append(this->*member).append("\n");
  for (const auto& [key, member] : rates)
    text.append(key).append(" = ").append(fixed(this->*member * 1e-9, 3)).append("\n");
  for (const auto& [key, member] : factors) text.append(key).append(" = ").append(fixed(this->*member, 3)).append("\n");
  if (emulated_flops > 0) text.append(emulated_key).append(" = ").append(fixed(emulated_flops * 1e-9, 3)).append("\n");
  // Tells a whole file from one that was cut short in its last number.
  return text + "end\n";
}

StoredProfile parse_profile(std::string_view text, std::string_view processor) {
  std::map<std::string_view, std::string> values;
  std::deque<std::string> keys;
  for_each_assignment(text, [&](const Assignment& line) { values[keys.emplace_back(line.key)] = line.value; });
  if (!values.contains("format") || !values.contains("end")) return refusal("it is damaged");
  if (values["format"] != format_version) return refusal("its format is from another release of liftblas");
  Profile profile;
  for (const auto& [key, member] : names) profile.*member = values[key];
  std::vector stored_rates(rates.begin(), rates.end());
  if (values.contains(emulated_key)) stored_rates.push_back({emulated_key, &Profile::emulated_flops});
  for (const auto& [key, member] : stored_rates) {
    const std::optional<double> rate = to_positive(values[key]);
    if (!rate) return refusal("it is damaged: " + std::string(key) + " is not a rate");
    profile.*member = *rate * 1e9;
  }
  for (const auto& [key, member] : factors) {
    const std::optional<double> factor = values.contains(key) ? to_positive(values[key]) : 1;
    if (!factor) return refusal("it is damaged: " + std::string(key) + " is not a factor");
    profile.*member = *factor;
  }
  if (profile.processor != processor) return refusal("it was measured on another processor");
  return {profile, ""};
}

StoredProfile load_profile(const std::string& path) {
  if (!file_exists(path)) return {};
  const std::optional<std::string> text = read_file(path);
  StoredProfile stored = text ? parse_profile(*text, processor_name()) : refusal("it cannot be read");
  if (!stored.profile)
    stored.objection = path + " is ignored, because " + stored.objection + "; run liftblas tune again";
  return stored;
}

}  // namespace liftblas
