#include "workload/lapack_text.hpp"

#include <algorithm>
#include <stdexcept>

#include "system/text.hpp"

namespace liftblas {
namespace {

// The lengths of the workspaces must not overflow.
constexpr Index largest_size = Index{1} << 29;

}  // namespace

std::vector<Index> sizes_of(const lapack::Arguments& call) {
  std::vector<Index> sizes;
  call.for_each([&](const lapack::Parameter& parameter) {
    if (parameter.kind == lapack::Kind::size) sizes.push_back(call[parameter.name]);
  });
  return sizes;
}

std::string options_of(const lapack::Arguments& call) {
  std::string options;
  call.for_each([&](const lapack::Parameter& parameter) {
    if (parameter.is_option()) options += call.letter(parameter.name);
  });
  return options;
}

lapack::Arguments make_lapack_call(lapack::Symbol symbol, std::span<const Index> sizes, std::string_view options) {
  const std::string name(symbol.name());
  if (!symbol.is_offloaded())
    throw std::invalid_argument(name + " never runs on the GPU: " + std::string(symbol.description().way_round));
  const lapack::Arguments example(symbol, std::array<Index, 1>{1});
  std::vector<Index> all = sizes_of(example);
  if (sizes.empty() || sizes.size() > all.size() || std::ranges::max(sizes) > largest_size) {
    throw std::invalid_argument(name + " takes the sizes " + (example.has_size(lapack::M) ? "M N" : "N") +
                                (example.has(lapack::K) ? " K" : "") + (example.has(lapack::NRHS) ? " NRHS" : "") +
                                ", up to " + std::to_string(largest_size));
  }
  std::ranges::fill(all, sizes.back());
  if (example.has(lapack::NRHS)) all.back() = 1;
  std::ranges::copy(sizes, all.begin());

  const lapack::Arguments call(symbol, all, upper_case(options));
  const std::string usual = options_of(example);
  if (options.size() <= usual.size() && is_valid(call)) return call;
  throw std::invalid_argument("liftblas leaves " + name +
                              " with these sizes and options to the CPU, if it is valid; it takes " +
                              (usual.empty() ? "no options" : "options such as " + usual));
}

lapack::Arguments parse_lapack_call(std::string_view text) {
  const std::vector<std::string_view> words = split(text, " ");
  const std::optional<lapack::Symbol> symbol = lapack::symbol_named(words.empty() ? "" : words[0]);
  if (!symbol || words.size() < 2 || words.size() > 3)
    throw std::invalid_argument("'" + std::string(text) + "' is not a call of " + lapack_names_text());
  std::vector<Index> sizes;
  for (const std::string_view word : split(words[1], "x")) sizes.push_back(to_count(word).value_or(-1));
  return make_lapack_call(*symbol, sizes, words.size() == 3 ? words[2] : "");
}

std::vector<std::string> lapack_names() {
  std::vector<std::string> names;
  for (const lapack::Description& row : std::span(lapack::table).first(lapack::offloaded_rows)) {
    if (!row.real_name.empty()) names.emplace_back(row.real_name);
    if (!row.complex_name.empty() && row.complex_name != row.real_name) names.emplace_back(row.complex_name);
  }
  return names;
}

std::string lapack_names_text() {
  std::string text;
  for (const std::string& name : lapack_names()) text += name + ", ";
  return text + "each after the letter of its type";
}

}  // namespace liftblas
