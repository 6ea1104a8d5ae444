#include "tests/unit/lapack_problem.hpp"

#include <sys/mman.h>

#include <sstream>

#include "blas/name_scheme.hpp"
#include "core/frames.hpp"
#include "lapack/sample.hpp"
#include "tests/unit/allocations.hpp"
#include "workload/lapack_text.hpp"

namespace liftblas::testing {
namespace {

using lapack::Arguments;
using lapack::Element;
using lapack::Kind;
using lapack::Parameter;

bool is_in_netlib = false;

bool holds(const HostBlock& block, Index row, Index col) {
  return whole(block).contains({{row, row + 1}, {col, col + 1}}) && block.mask.holds(row, col);
}

// Of an operand's storage.
Extent extent_of(const Arguments& call, Name name) {
  const HostBlock input = call.input(name), output = call.output(name);
  return {std::max(input.rows, output.rows),
          std::max(input.rows > 0 ? input.cols : 0, output.rows > 0 ? output.cols : 0)};
}

Number number_at(const Arguments& call, const Parameter& operand, Index row, Index col) {
  if (operand.element == Element::integer) return static_cast<double>(call.stored_integer(operand.name, row));
  return with_type(operand.element == Element::real ? real_type(call.type) : call.type,
                   [&]<class T>(T) { return Number(*reinterpret_cast<T*>(call.input(operand.name).at(row, col))); });
}

Arguments valid_call(LapackRoutine routine, const LapackShape& shape) {
  std::array<Index, 3> sizes = shape.sizes;
  if (routine.name() == "orgqr") std::ranges::sort(sizes, std::greater());
  if (routine.name() == "ormqr" || routine.name() == "gemqrt")
    sizes[2] = std::min(sizes[2], sizes[shape.options[0] == 'L' ? 0 : 1]);
  Arguments call({routine.row, shape.type}, sizes, shape.options);
  if (call.has(lapack::NB)) call.values[lapack::NB] = call.values[lapack::T] = std::ranges::min(sizes);
  call.values[lapack::ABSTOL] = 0;
  return call;
}

}  // namespace

bool LapackRoutine::is_spectral() const {
  const Arguments call({row, Type::d}, std::array<Index, 1>{1});
  return call.has(lapack::W) || call.has(lapack::S) || call.has(lapack::ALPHA);
}

std::vector<Type> LapackRoutine::types() const {
  std::vector all{Type::s, Type::d, Type::c, Type::z};
  std::erase_if(all, [&](Type type) { return !lapack::Symbol{row, type}.exists(); });
  return all;
}

std::vector<std::string> LapackRoutine::all_options(Type type) const {
  std::vector<std::string> combinations{""};
  for (const Parameter& parameter : lapack::table[row].parameters) {
    if (!parameter.is_option()) continue;
    for (const std::string& start : std::exchange(combinations, {})) {
      for (const char letter : std::string_view(parameter.letters))
        combinations.push_back(start + lapack::for_type(letter, type));
    }
  }
  return combinations;
}

std::ostream& operator<<(std::ostream& stream, const LapackRoutine& routine) { return stream << routine.name(); }

std::vector<LapackRoutine> lapack_routines(FunctionRef<bool(const LapackRoutine&)> is_wanted) {
  std::vector<LapackRoutine> routines;
  for (std::size_t row = 0; row < lapack::offloaded_rows; ++row) {
    if (is_wanted({row})) routines.push_back({row});
  }
  return routines;
}

LapackRoutine lapack_routine(std::string_view name) {
  return lapack_routines([&](const LapackRoutine& routine) { return routine.name() == name; }).at(0);
}

bool call_in_netlib(std::string_view name, std::span<void* const> addresses) {
  static void* const library = [] {
    // Loaded first, it is the libblas.so.3 that LAPACK gets.
    netlib();
    // Its xerbla_ ends the process as a success.
    std::atexit([] { is_in_netlib ? std::_Exit(1) : void(); });
    void* const opened = dlopen("/usr/lib/x86_64-linux-gnu/lapack/liblapack.so.3", RTLD_NOW | RTLD_LOCAL);
    if (opened == nullptr) throw std::runtime_error(std::string("the tests need the package liblapack3: ") + dlerror());
    return opened;
  }();
  void* const home = name == "dqrdc2" ? dlopen("/usr/lib/R/lib/libR.so", RTLD_LAZY | RTLD_LOCAL) : library;
  if (home == nullptr) throw std::runtime_error(std::string("the tests need the package r-base-core: ") + dlerror());
  is_in_netlib = true;
  Words(addresses).call(dlsym(home, NameScheme{"", "_"}.decorated(name).data()));
  is_in_netlib = false;
  return true;
}

// The arguments in memory.
class LapackProblem::Image {
 public:
  Image(const LapackProblem& problem, bool is_ilp64) : call_(lay_out(problem, is_ilp64)) {
    call_.for_each([&](const Parameter& operand) {
      if (!operand.is_operand()) return;
      const HostBlock input = call_.input(operand.name);
      for (Index i = 0; i < whole(input).area(); ++i) {
        if (!holds(input, i % input.rows, i / input.rows)) continue;
        std::byte* const place = input.at(i % input.rows, i / input.rows);
        const Number value = problem.inputs_.at(operand.name)[i];
        const auto integer = static_cast<std::int64_t>(operand.element == Element::integer ? value.real() : 0);
        with_type(call_.type, [&]<class T>(T) {
          const T number = from_scalar<T>(to_scalar(value));
          std::memcpy(place, operand.element == Element::integer ? static_cast<const void*>(&integer) : &number,
                      static_cast<std::size_t>(input.element_size));
        });
      }
    });
  }

  // Not for Netlib's turn: its ormqr writes to A and puts the old values back.
  void protect_inputs(int protection) const {
    for (const auto& [name, memory] : memory_) {
      const std::size_t lead = reinterpret_cast<std::uintptr_t>(memory.data()) % 4096;
      if (call_.output(name).rows == 0) mprotect(memory.data() - lead, lead + memory.size(), protection);
    }
  }

  [[nodiscard]] const Arguments& call() const { return call_; }
  [[nodiscard]] std::span<std::byte> bytes(Name operand) const {
    return {memory_.at(operand).data(), memory_.at(operand).size()};
  }

  // With the signs and order that the GPU's result has.
  void run_on_cpu() const {
    with_routine(call_, [&](const lapack::Routine& routine) { routine.stand_in_for_gpu([&] { call_netlib(call_); }); });
  }

 private:
  Arguments lay_out(const LapackProblem& problem, bool is_ilp64) {
    const Arguments& shape = problem.shape_;
    std::array<void*, lapack::most_arguments> addresses{};
    std::ranges::transform(scalars_, addresses.begin(), [](Index& scalar) { return &scalar; });
    const std::size_t info = shape.symbol().for_each_parameter([&](const Parameter& parameter, std::size_t place) {
      const Index value = shape[parameter.name] + (parameter.kind == Kind::matrix ? problem.padding_ : 0);
      scalars_[place + parameter.words() - 1] = value;
      if (parameter.kind == Kind::scratch || parameter.kind == Kind::workspace)
        addresses[place] = scratch_.emplace_back(16 * std::max<Index>(shape[lapack::WORK], 1 << 15)).data();
      if (parameter.kind == Kind::function) addresses[place] = lapack::sample_select(shape.type);
      if (!parameter.is_operand()) return;
      const auto [rows, cols] = extent_of(shape, parameter.name);
      const Index size = shape.size_of(parameter.element) * (parameter.element == Element::integer && is_ilp64 ? 2 : 1);
      addresses[place] =
          memory_.try_emplace(parameter.name, cols == 0 ? 0 : (value * (cols - 1) + rows) * size).first->second.data();
    });
    scalars_[info] = -99;
    return {shape.symbol(), is_ilp64, addresses};
  }

  std::array<Index, lapack::most_arguments> scalars_{};
  std::vector<HostBuffer> scratch_;
  std::map<Name, GuardedMemory> memory_;
  Arguments call_;
};

LapackProblem::LapackProblem(LapackRoutine routine, const LapackShape& shape, std::uint64_t seed, const Change& change)
    : shape_(valid_call(routine, shape)), is_ilp64_(shape.is_ilp64), padding_(static_cast<Index>(seed % 3)) {
  const lapack::Sample sample(shape_, lapack::Contents::scrambled, seed);
  shape_.for_each([&](const Parameter& operand) {
    const Extent extent = operand.is_operand() ? shape_.input(operand.name) : Extent{};
    for (Index i = 0; i < whole(extent).area(); ++i) {
      const Index row = i % extent.rows, col = i / extent.rows;
      const Number value = number_at(sample.arguments(), operand, row, col);
      inputs_[operand.name].push_back(change ? change(operand.name, row, col, value) : value);
    }
  });
  first_ = std::make_unique<Image>(*this, is_ilp64_);
  expected_ = std::make_unique<Image>(*this, false);
  expected_->run_on_cpu();
}

LapackProblem::~LapackProblem() = default;

Reason LapackProblem::run(Rig& gpu, long failing_allocation, lapack::Limits limits) {
  actual_ = std::make_shared<Image>(*this, is_ilp64_);
  const Arguments& call = actual_->call();
  if (!is_valid(call)) throw std::logic_error("a valid call is taken for a bad one: " + text());
  const Host host = describe_host({.threads = 2}, netlib(), 2);
  Decision decision;
  const auto run_own = [&](std::string_view name, std::span<void* const> own) {
    return !is_ilp64_ && call_in_netlib(name, own);
  };
  actual_->protect_inputs(PROT_READ);
  allocations_left_to_all = failing_allocation;
  is_from_gpu_ = offload(gpu, lapack::LapackCall(call, {is_ilp64_ ? nullptr : &netlib(), run_own}, limits), host,
                         {.mode = LIFTBLAS_GPU_ALWAYS}, decision);
  has_met_failing_allocation_ = allocations_left_to_all.exchange(-1) <= 0;
  if (is_from_gpu_) with_routine(call, [&](const lapack::Routine& routine) { routine.finish(run_own); });
  const bool is_own = call.has(lapack::SORT) || call.has(lapack::SENSE) || call.has(lapack::ALPHA);
  if (is_from_gpu_ && is_own && !first_from_gpu_) first_from_gpu_ = actual_;
  actual_->protect_inputs(PROT_READ | PROT_WRITE);
  if (!is_from_gpu_ && !is_ilp64_) actual_->run_on_cpu();
  return decision.reason;
}

std::string LapackProblem::mistake_in(const Parameter& operand, bool ignores_signs) const {
  const Name name = operand.name;
  const Arguments& call = actual_->call();
  const HostBlock input = call.input(name), output = call.output(name);
  // Each block of geqrt's T is a triangle.
  const auto is_written = [&](Index row, Index col) {
    return holds(output, row, col) && (name != lapack::T || row <= col % output.rows);
  };
  // Any bounds on the vectors' rows will do, and gelsd leaves the residual in a basis of its choice.
  const auto is_unique = [&](Index row) {
    return name != lapack::ISUPPZ && !(name == lapack::B && call.has(lapack::S) && row >= call[lapack::N]);
  };
  const auto [rows, cols] = extent_of(call, name);
  const Arguments& reference = is_from_gpu_ && first_from_gpu_ ? first_from_gpu_->call() : expected_->call();
  double largest = 0;
  for (Index i = 0; i < rows * cols; ++i) {
    if (is_written(i % rows, i / rows))
      largest = std::max(largest, std::abs(number_at(reference, operand, i % rows, i / rows)));
  }
  const double limit = 2000 * (is_single(call.type) ? 0x1p-24 : 0x1p-53) * largest;
  // This Netlib is LP64. With ILP64, a call that is left to the CPU must have its inputs still.
  const bool has_run = is_from_gpu_ || !is_ilp64_;
  for (Index col = 0; col < cols; ++col) {
    for (Index row = 0; row < (col + 1 < cols ? output.ld : rows); ++row) {
      const auto is_as_in = [&](const Image& other) {
        return std::memcmp(input.at(row, col), other.call().input(name).at(row, col), input.element_size) == 0;
      };
      const auto actual = [&] { return number_at(call, operand, row, col); };
      const auto expected = [&] { return number_at(reference, operand, row, col); };
      const auto error = [&] {
        return std::abs(ignores_signs ? std::abs(actual()) - std::abs(expected()) : actual() - expected());
      };
      const bool is_destroyed = operand.is_destroyed && has_run && !is_from_gpu_;
      const bool is_right = !is_written(row, col) ? is_as_in(is_destroyed ? *expected_ : *first_)
                            : is_from_gpu_        ? !is_unique(row) || error() <= limit
                            : has_run             ? is_as_in(*expected_)
                                                  : !holds(input, row, col) || is_as_in(*first_);
      if (is_right) continue;
      std::ostringstream words;
      words << text() << ": argument "
            << 1 + std::ranges::find(call.addresses(), call.address(name)) - call.addresses().begin() << " has "
            << actual() << " at " << row << ", " << col << " where Netlib has " << expected();
      return words.str();
    }
  }
  return "";
}

std::string LapackProblem::mistake(bool ignores_signs) const {
  if ((is_from_gpu_ || !is_ilp64_) && info() != expected_->call().stored_integer(lapack::INFO))
    return text() + ": INFO is " + std::to_string(info());
  std::string found;
  shape_.for_each([&](const Parameter& operand) {
    if (found.empty() && operand.is_operand())
      found = mistake_in(operand, ignores_signs && operand.kind == Kind::matrix);
  });
  return found;
}

std::string LapackProblem::text() const {
  Line line;
  lapack::LapackCall(shape_).describe(line << shape_.symbol().name());
  return std::string(line.text());
}

std::vector<Name> LapackProblem::inputs() const {
  std::vector<Name> names;
  for (const auto& [name, values] : inputs_) {
    if (name != lapack::IPIV && name != lapack::JPVT) names.push_back(name);
  }
  return names;
}

Number LapackProblem::result(Name operand, Index row, Index col) const {
  const auto parameters = shape_.symbol().description().parameters;
  return number_at(actual_->call(), *std::ranges::find(parameters, operand, &Parameter::name), row, col);
}

Index LapackProblem::info() const { return actual_->call().stored_integer(lapack::INFO); }

std::vector<std::byte> LapackProblem::result_bytes() const {
  std::vector<std::byte> bytes;
  shape_.for_each([&](const Parameter& operand) {
    if (operand.is_operand()) std::ranges::copy(actual_->bytes(operand.name), std::back_inserter(bytes));
  });
  return bytes;
}

}  // namespace liftblas::testing
