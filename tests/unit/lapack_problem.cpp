#include "tests/unit/lapack_problem.hpp"

#include <sys/mman.h>

#include <bit>
#include <cmath>
#include <numeric>
#include <sstream>

#include "core/frames.hpp"
#include "lapack/operation.hpp"
#include "tests/unit/allocations.hpp"

namespace liftblas::testing {
namespace {

using lapack::Symbol;

bool is_in_netlib = false;

void call_netlib(Symbol symbol, std::span<void* const> addresses) {
  static void* const library = [] {
    // Loaded first, it is the libblas.so.3 that LAPACK gets.
    netlib();
    // Its xerbla_ ends the process as a success.
    std::atexit([] { is_in_netlib ? std::_Exit(1) : void(); });
    void* const opened = dlopen("/usr/lib/x86_64-linux-gnu/lapack/liblapack.so.3", RTLD_NOW | RTLD_LOCAL);
    if (opened == nullptr) throw std::runtime_error(std::string("the tests need the package liblapack3: ") + dlerror());
    return opened;
  }();
  Words words;
  for (std::size_t index = 0; index < addresses.size(); ++index) words.set_address(index, addresses[index]);
  is_in_netlib = true;
  words.call(dlsym(library, (std::string(symbol.name().data()) + "_").c_str()));
  is_in_netlib = false;
}

Symbol symbol_of(std::string_view stem, Type type) {
  return {static_cast<std::size_t>(std::ranges::find(lapack::stems, stem, &lapack::Stem::real_name) -
                                   lapack::stems.begin()),
          type};
}

bool holds(const Region& region, const Array& array, Index row, Index col) {
  return region && row < array.extent.rows && region(row, col);
}

// Noise of norm about 1, and in each column one large element: on the diagonal, or where only pivoting finds it.
std::vector<Number> make_matrix(Extent extent, bool is_definite, bool are_complex, Random& random) {
  const auto [rows, cols] = extent;
  std::uniform_real_distribution<double> draw(-1, 1);
  const double scale = 0.5 / std::sqrt(static_cast<double>(std::max(rows, cols)));
  std::vector<Number> matrix(rows * cols);
  for (Number& value : matrix) value = scale * Number{draw(random), are_complex ? draw(random) : 0};
  std::vector<Index> places(rows);
  std::iota(places.begin(), places.end(), 0);
  if (!is_definite) std::ranges::shuffle(places, random);
  for (Index col = 0; col < std::min(rows, cols); ++col) {
    matrix[places[col] + col * rows] = 4 + draw(random);
    for (Index row = 0; is_definite && row < col; ++row) matrix[row + col * rows] = std::conj(matrix[col + row * rows]);
  }
  return matrix;
}

}  // namespace

// The arguments in memory.
class LapackProblem::Image {
 public:
  Image(const LapackProblem& problem, bool wide_integers)
      : problem_(problem), arguments_{problem.symbol_, wide_integers} {
    const lapack::Signature signature = problem.symbol_.signature();
    const std::string_view letters = signature.text();
    count_ = letters.size();
    const Index longest = std::ranges::max(problem.shape_.sizes);
    const Index workspace = 8 * longest * longest + 100 * longest + 5000;
    std::size_t options = 0, sizes = 0;
    for (std::size_t index = 0; index < count_; ++index) {
      const char letter = letters[index];
      arguments_.addresses[index] = &scalars_[index];
      scalars_[index] = lapack::is_option(letter)          ? problem.shape_.options[options++]
                        : lapack::is_one_of(letter, "nmb") ? problem.shape_.sizes[sizes++]
                        : letter == 'q'                    ? workspace
                        : letter == 'x'                    ? -99
                                                           : 1;
      if (letter == 'r')
        scalars_[index] =
            is_single(type()) ? std::bit_cast<std::int32_t>(0x1p-10F) : std::bit_cast<std::int64_t>(0x1p-10);
      if (lapack::is_one_of(letter, "avw")) arguments_.addresses[index] = scratch_.emplace_back(workspace * 16).data();
    }
    for (std::size_t index = 0; index < problem.arrays_.size(); ++index) {
      const Array& array = problem.arrays_[index];
      if (letters[array.position - 1] == 'a') scalars_[array.position] = ld(index);
      const auto [rows, cols] = array.extent;
      memory_.push_back(std::make_unique<GuardedMemory>(cols == 0 ? 0 : (ld(index) * (cols - 1) + rows) * size(index)));
      arguments_.addresses[array.position - 1] = memory_.back()->data();
      for (Index col = 0; col < cols; ++col) {
        for (Index row = 0; row < rows; ++row) {
          if (holds(array.read, array, row, col)) set(index, row, col, problem.inputs_[index][row + col * rows]);
        }
      }
    }
  }

  // Not for Netlib's turn: its ormqr writes to A and puts the old values back.
  void protect_inputs(int protection) const {
    for (std::size_t index = 0; index < memory_.size(); ++index) {
      const GuardedMemory& memory = *memory_[index];
      const std::size_t lead = reinterpret_cast<std::uintptr_t>(memory.data()) % 4096;
      if (!problem_.arrays_[index].written) mprotect(memory.data() - lead, lead + memory.size(), protection);
    }
  }

  [[nodiscard]] const lapack::Arguments& arguments() const { return arguments_; }
  [[nodiscard]] Index info() const { return arguments_.integer(static_cast<int>(count_)); }
  [[nodiscard]] Index ld(std::size_t array) const { return problem_.arrays_[array].extent.rows + problem_.padding_; }
  void run_on_cpu() const { call_netlib(problem_.symbol_, std::span(arguments_.addresses).first(count_)); }

  [[nodiscard]] std::span<std::byte> bytes(std::size_t array, Index row, Index col) const {
    return {memory_[array]->data() + (row + col * ld(array)) * size(array), static_cast<std::size_t>(size(array))};
  }

  [[nodiscard]] Number get(std::size_t array, Index row, Index col) const {
    if (is_integer(array)) return static_cast<double>(arguments_.integer(problem_.arrays_[array].position, row));
    return with_type(type_in(array),
                     [&]<class T>(T) { return Number(*reinterpret_cast<T*>(bytes(array, row, col).data())); });
  }

 private:
  [[nodiscard]] Type type() const { return problem_.symbol_.type; }
  [[nodiscard]] bool is_integer(std::size_t array) const { return problem_.arrays_[array].element == Element::integer; }
  [[nodiscard]] Type type_in(std::size_t array) const {
    return problem_.arrays_[array].element == Element::real ? real_type(type()) : type();
  }
  [[nodiscard]] Index size(std::size_t array) const {
    return is_integer(array) ? arguments_.integer_size() : element_size(type_in(array));
  }

  void set(std::size_t array, Index row, Index col, Number value) {
    const std::span<std::byte> place = bytes(array, row, col);
    if (is_integer(array)) {
      const auto integer = static_cast<std::int64_t>(value.real());
      std::memcpy(place.data(), &integer, place.size());
      return;
    }
    with_type(type_in(array),
              [&]<class T>(T) { *reinterpret_cast<T*>(place.data()) = from_scalar<T>(to_scalar(value)); });
  }

  const LapackProblem& problem_;
  lapack::Arguments arguments_;
  std::size_t count_ = 0;
  std::array<std::int64_t, lapack::most_arguments> scalars_{};
  std::vector<HostBuffer> scratch_;
  std::vector<std::unique_ptr<GuardedMemory>> memory_;
};

LapackProblem::LapackProblem(const LapackRoutine& routine, LapackShape shape, std::uint64_t seed, const Change& change)
    : shape_(std::move(shape)),
      symbol_(symbol_of(routine.stem, shape_.type)),
      arrays_(routine.arrays(shape_)),
      padding_(static_cast<Index>(seed % 3)) {
  make_inputs(seed);
  for (std::size_t array = 0; change && array < arrays_.size(); ++array) {
    const Index rows = arrays_[array].extent.rows;
    for (Index i = 0; i < std::ssize(inputs_[array]); ++i)
      inputs_[array][i] = change(array, i % rows, i / rows, inputs_[array][i]);
  }
  first_ = std::make_unique<Image>(*this, shape_.wide_integers);
  expected_ = std::make_unique<Image>(*this, false);
  expected_->run_on_cpu();
}

LapackProblem::~LapackProblem() = default;

void LapackProblem::make_inputs(std::uint64_t seed) {
  Random random(seed);
  std::vector<int> pivots;
  std::vector<Number> tau;
  for (const Array& array : arrays_) {
    const Content content = array.content;
    std::vector<Number>& values = inputs_.emplace_back(make_matrix(
        array.extent, content == Content::definite || content == Content::cholesky, is_complex(shape_.type), random));
    int rows = static_cast<int>(array.extent.rows), cols = static_cast<int>(array.extent.cols), info = 0;
    if (content == Content::pivots) values.assign(pivots.begin(), pivots.end());
    if (content == Content::tau) values = tau;
    if (content == Content::lu) {
      pivots.resize(rows);
      call_netlib(symbol_of("getrf", Type::z),
                  std::array<void*, 6>{&rows, &cols, values.data(), &rows, pivots.data(), &info});
    } else if (content == Content::cholesky) {
      call_netlib(symbol_of("potrf", Type::z),
                  std::array<void*, 5>{shape_.options.data(), &rows, values.data(), &rows, &info});
    } else if (content == Content::reflectors && cols > 0) {
      tau.resize(cols);
      std::vector<Number> work(cols);
      call_netlib(symbol_of("geqrf", Type::z),
                  std::array<void*, 8>{&rows, &cols, values.data(), &rows, tau.data(), work.data(), &cols, &info});
    }
  }
}

Reason LapackProblem::run(Rig& gpu, long failing_allocation, Index most_trusted_elements) {
  actual_ = std::make_unique<Image>(*this, shape_.wide_integers);
  const std::unique_ptr<lapack::Routine> routine = lapack::maker_of(symbol_).on_heap(actual_->arguments());
  if (!routine->is_valid()) throw std::logic_error("a valid call is taken for a bad one: " + text());
  const Host host = describe_host({.threads = 2}, netlib(), 2);
  Decision decision;
  actual_->protect_inputs(PROT_READ);
  allocations_left_to_all = failing_allocation;
  is_from_gpu_ = offload(gpu, lapack::LapackCall(actual_->arguments(), *routine, most_trusted_elements), host,
                         {.mode = LIFTBLAS_GPU_ALWAYS}, decision);
  has_met_failing_allocation_ = allocations_left_to_all.exchange(-1) <= 0;
  actual_->protect_inputs(PROT_READ | PROT_WRITE);
  if (!is_from_gpu_ && !shape_.wide_integers) actual_->run_on_cpu();
  return decision.reason;
}

std::string LapackProblem::mistake() const {
  // This Netlib has narrow integers. With wide ones, a call that is left to the CPU must have its inputs still.
  const bool has_run = is_from_gpu_ || !shape_.wide_integers;
  if (has_run && info() != expected_->info()) return text() + ": INFO is " + std::to_string(info());
  const double epsilon = is_single(shape_.type) ? 0x1p-24 : 0x1p-53;
  for (std::size_t index = 0; index < arrays_.size(); ++index) {
    const Array& array = arrays_[index];
    const auto [rows, cols] = array.extent;
    double largest = 0;
    for (Index i = 0; i < rows * cols; ++i) {
      if (holds(array.written, array, i % rows, i / rows))
        largest = std::max(largest, std::abs(expected_->get(index, i % rows, i / rows)));
    }
    for (Index col = 0; col < cols; ++col) {
      for (Index row = 0; row < (col + 1 < cols ? actual_->ld(index) : rows); ++row) {
        const auto is_as_in = [&](const Image& other) {
          return std::ranges::equal(actual_->bytes(index, row, col), other.bytes(index, row, col));
        };
        const auto error = [&] { return std::abs(actual_->get(index, row, col) - expected_->get(index, row, col)); };
        const bool is_right = !holds(array.written, array, row, col) ? is_as_in(*first_)
                              : is_from_gpu_ ? !array.is_unique || error() <= 2000 * epsilon * largest
                              : has_run      ? is_as_in(*expected_)
                                             : !holds(array.read, array, row, col) || is_as_in(*first_);
        if (is_right) continue;
        std::ostringstream words;
        words << text() << ": argument " << array.position << " has " << actual_->get(index, row, col) << " at " << row
              << ", " << col << " where Netlib has " << expected_->get(index, row, col);
        return words.str();
      }
    }
  }
  return "";
}

std::string LapackProblem::text() const {
  std::string words = std::string(symbol_.name().data()) + " " + shape_.options;
  for (const Index size : shape_.sizes) words += " " + std::to_string(size);
  return words;
}

Number LapackProblem::result(std::size_t array, Index row, Index col) const { return actual_->get(array, row, col); }

Index LapackProblem::info() const { return actual_->info(); }

std::vector<std::byte> LapackProblem::result_bytes() const {
  std::vector<std::byte> bytes;
  for (std::size_t index = 0; index < arrays_.size(); ++index) {
    const auto [rows, cols] = arrays_[index].extent;
    for (Index i = 0; i < rows * cols; ++i)
      std::ranges::copy(actual_->bytes(index, i % rows, i / rows), std::back_inserter(bytes));
  }
  return bytes;
}

}  // namespace liftblas::testing
