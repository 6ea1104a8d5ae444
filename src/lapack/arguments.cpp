#include "lapack/arguments.hpp"

#include <bit>

namespace liftblas::lapack {
namespace {

// No integer of a real call is near it, and no sum or multiple of such integers overflows.
constexpr Index largest_integer = Index{1} << 48;

Index least_leading_dimension(const Parameter& matrix, const Scalars& call) {
  return std::max({matrix.read.rows(call), matrix.written.rows(call), Index{1}});
}

}  // namespace

// Options and sizes come before all that depends on them.
template <class ValueOf>
void Arguments::take_values(const ValueOf& value_of) {
  const auto take = [&](const Parameter& parameter, std::size_t place) {
    places_[parameter.name] = static_cast<std::uint8_t>(place + 1);
    if (parameter.kind != Kind::scalar || parameter.read.rows(*this) != 0)
      values[parameter.name] = value_of(parameter, place);
  };
  places_[INFO] = static_cast<std::uint8_t>(symbol_.for_each_parameter(take) + 1);
}

Arguments::Arguments(Symbol symbol, bool is_ilp64, std::span<void* const> addresses)
    : Scalars{symbol.type}, symbol_(symbol), is_ilp64_(is_ilp64) {
  std::ranges::copy(addresses, addresses_.begin());
  take_values([&](const Parameter& parameter, std::size_t place) -> Index {
    if (parameter.words() == 2) return integer_at(addresses[place + 1]);
    if (parameter.is_option()) {
      const char given = *static_cast<const char*>(addresses[place]);
      return given >= 'a' ? given - 'a' + 'A' : given;
    }
    if (parameter.kind != Kind::size && parameter.kind != Kind::scalar) return 0;
    if (parameter.element == Element::integer) return integer_at(addresses[place]);
    Index bits = 0;
    std::memcpy(&bits, addresses[place], static_cast<std::size_t>(size_of(Element::real)));
    return bits;
  });
}

Arguments::Arguments(Symbol symbol, std::span<const Index> sizes, std::string_view options)
    : Scalars{symbol.type}, symbol_(symbol) {
  std::size_t sizes_taken = 0, options_taken = 0;
  take_values([&](const Parameter& parameter, std::size_t /*place*/) -> Index {
    if (parameter.is_option()) return options_taken < options.size() ? options[options_taken++] : parameter.letters[0];
    if (parameter.kind == Kind::size) return sizes[std::min(sizes_taken++, sizes.size() - 1)];
    if (parameter.kind == Kind::matrix) return least_leading_dimension(parameter, *this);
    const Index order = values[M] == 0 ? values[N] : terms::shorter(*this);
    if (parameter.kind == Kind::workspace)
      return std::min<Index>(8 * terms::squared(order) + 512 * std::ranges::max(sizes) + 8192, INT32_MAX);
    if (parameter.kind != Kind::scalar) return 0;
    if (parameter.name == NB) return std::clamp<Index>(has(K) ? values[K] : order, 1, 32);
    if (parameter.element == Element::integer) return 1;
    // As RCOND or as a bound it leaves all of a well-conditioned problem, and as a norm any positive number will do.
    return is_single(type) ? std::bit_cast<std::int32_t>(0x1p-20F) : std::bit_cast<Index>(0x1p-20);
  });
  // R's matrix comes before its sizes.
  if (symbol.is_of_r()) values[A] = least_leading_dimension(parameter(A), *this);
}

const Parameter& Arguments::parameter(Name name) const {
  return *std::ranges::find(symbol_.description().parameters, name, &Parameter::name);
}

double Arguments::real(Name name) const {
  return is_single(type) ? std::bit_cast<float>(static_cast<std::int32_t>(values[name]))
                         : std::bit_cast<double>(values[name]);
}

HostBlock Arguments::block(Name name, const Shape& shape) const {
  const Parameter& operand = parameter(name);
  Mask mask;
  if (shape.part == Part::reflectors) mask = {Uplo::lower, true};
  if (shape.part == Part::triangle || shape.part == Part::hermitian)
    mask = {static_cast<Uplo>(letter(UPLO)), letter(DIAG) == 'U', shape.part == Part::hermitian && is_complex(type)};
  const Extent extent{shape.rows(*this), shape.cols(*this)};
  const Index ld = operand.kind == Kind::matrix ? values[name] : std::max<Index>(extent.rows, 1);
  return {{static_cast<std::byte*>(address(name)), ld, size_of(operand.element), mask}, extent};
}

Arguments Arguments::with_vectors(bool wanted) const {
  Arguments call = *this;
  for_each([&](const Parameter& parameter) {
    if (parameter.kind != Kind::job) return;
    const char job = wanted || !is_one_of('N', parameter.letters) ? parameter.letters[0] : 'N';
    call.values[parameter.name] = static_cast<unsigned char>(job);
  });
  return call;
}

bool Arguments::is_valid() const {
  bool is_valid = true;
  for_each([&](const Parameter& parameter) {
    const Index value = values[parameter.name];
    if (!is_valid) return;
    if (parameter.is_option()) {
      is_valid = std::ranges::any_of(std::string_view(parameter.letters),
                                     [&](char letter) { return value == for_type(letter, type); });
    } else if (parameter.words() == 2) {
      is_valid = value >= (parameter.kind == Kind::matrix ? least_leading_dimension(parameter, *this) : 1);
    } else if (parameter.element == Element::integer) {
      is_valid = (parameter.name == ISGN ? -1 : 0) <= value && value < largest_integer;
    }
  });
  return is_valid;
}

bool Arguments::has_ample_workspaces() const {
  bool is_ample = true;
  for_each([&](const Parameter& parameter) {
    if (parameter.kind == Kind::workspace) is_ample &= values[parameter.name] >= parameter.read.rows(*this);
  });
  return is_ample;
}

Index Arguments::size_of(Element element) const {
  if (element == Element::integer) return is_ilp64_ ? 8 : 4;
  return element_size(element == Element::real ? real_type(type) : type);
}

double Arguments::stored_number(Name name, Index index) const {
  if (parameter(name).element == Element::integer) return static_cast<double>(stored_integer(name, index));
  return is_single(type) ? static_cast<const float*>(address(name))[index]
                         : static_cast<const double*>(address(name))[index];
}

}  // namespace liftblas::lapack
