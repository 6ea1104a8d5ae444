#include "workload/call_text.hpp"

#include <stdexcept>
#include <vector>

#include "blas/shape.hpp"
#include "system/text.hpp"
#include "workload/lapack_text.hpp"

namespace liftblas {
namespace {

void set_sizes(Call& call, std::span<const Index> sizes) {
  std::vector<Index*> fields{&call.m, &call.n, &call.k};
  std::string names = "M N K";
  if (has_side(call.family)) {
    fields = {&call.m, &call.n};
    names = "M N";
  } else if (writes_triangle(call.family)) {
    fields = {&call.n, &call.k};
    names = "N K";
  }
  if (sizes.size() != 1 && sizes.size() != fields.size()) {
    throw std::invalid_argument(std::string(name_of(call).c_str()) + " takes the sizes " + names + ", or one for all");
  }
  for (std::size_t i = 0; i < fields.size(); ++i) *fields[i] = sizes[sizes.size() == 1 ? 0 : i];
}

void set_options(Call& call, std::string_view options) {
  const std::string letters = upper_case(options);
  std::string accepted;
  std::size_t count = 0;
  bool is_valid = true;
  const auto take = [&]<class Option>(Option& option, std::string_view choices) {
    const char letter = count < letters.size() ? letters[count] : choices[0];
    is_valid &= choices.find(letter) != std::string_view::npos;
    accepted.append("[").append(choices).append("]");
    option = static_cast<Option>(letter);
    ++count;
  };
  const Family family = call.family;
  const std::string_view any_op = is_complex(call.type) ? "NTC" : "NT";
  if (has_side(family)) take(call.side, "LR");
  if (family != Family::gemm) take(call.uplo, "LU");
  if (is_rank_k(family) || is_rank_2k(family)) take(call.trans_a, is_hermitian(family) ? "NC" : "NT");
  if (family == Family::gemm || family == Family::gemmtr || is_in_place(family)) take(call.trans_a, any_op);
  if (family == Family::gemm || family == Family::gemmtr) take(call.trans_b, any_op);
  if (is_in_place(family)) take(call.diag, "NU");
  if (is_valid && (letters.empty() || letters.size() == count)) return;
  throw std::invalid_argument(std::string(name_of(call).c_str()) + " takes the options " + accepted + ", not " +
                              letters);
}

}  // namespace

Routine parse_routine(std::string_view name) {
  std::string known;
  for (const Routine routine : all_routines) {
    const RoutineName own = name_of(routine.family, routine.type);
    if (lower_case(name) == own.c_str()) return routine;
    known.append(known.empty() ? "" : ", ").append(own.c_str());
  }
  throw std::invalid_argument("there is no routine " + std::string(name) + "; the routines are " + known +
                              " and LAPACK's " + lapack_names_text());
}

Call make_call(Routine routine, std::span<const Index> sizes, std::string_view options, double beta) {
  Call call{.family = routine.family, .type = routine.type, .beta = {is_in_place(routine.family) ? 0 : beta, 0}};
  set_sizes(call, sizes);
  set_options(call, options);
  call = completed(call);
  call.lda = std::max<Index>(1, extent_of(call, Operand::a).rows);
  call.ldb = std::max<Index>(1, extent_of(call, Operand::b).rows);
  call.ldc = std::max<Index>(1, call.m);
  return call;
}

Call parse_call(std::string_view text) {
  const std::vector<std::string_view> words = split(text, " x");
  std::vector<Index> sizes;
  std::string_view options;
  double beta = 0;
  for (std::size_t i = 1; i < words.size(); ++i) {
    if (const std::optional<int> size = to_count(words[i])) {
      sizes.push_back(*size);
    } else if (words[i].starts_with("beta=")) {
      beta = std::stod(std::string(words[i].substr(words[i].find('=') + 1)));
    } else {
      options = words[i];
    }
  }
  return make_call(parse_routine(words.empty() ? "" : words[0]), sizes, options, beta);
}

}  // namespace liftblas
