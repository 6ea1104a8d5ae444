// A plan that is written as plain code on the worker: any number of buffers on one card, steps on them in order, and
// one commit once the outcome is known.
#pragma once

#include <deque>
#include <vector>

#include "engine/scan.hpp"
#include "gpu/operation.hpp"
#include "gpu/rollback.hpp"

namespace liftblas {

struct DeviceMatrix : DeviceView, Extent {
  Index element_size = 1;
  Type type = Type::d;  // unless it holds indices

  [[nodiscard]] DeviceMatrix block(const Rect& rect) const {
    return {{address + (rect.rows.begin + rect.cols.begin * ld) * element_size, ld},
            {rect.rows.size(), rect.cols.size()},
            element_size,
            type};
  }
  [[nodiscard]] DeviceMatrix top_left(Index height, Index width) const { return block({{0, height}, {0, width}}); }
  operator steps::Matrix() const { return {data(), rows, cols, ld}; }
  // As a row.
  [[nodiscard]] DeviceMatrix diagonal() const {
    return {{address, ld + 1}, {1, std::min(rows, cols)}, element_size, type};
  }
};

// Steps run in order, and only reading a value waits for them. Whatever keeps the call from the GPU is thrown as
// Declined.
class Script {
 public:
  // `budget` caps the card's memory.
  Script(Run& run, Rollback& rollback, Type type, Index budget, Volume volume);
  ~Script();
  Script(const Script&) = delete;
  Script& operator=(const Script&) = delete;

  [[nodiscard]] Type type() const { return type_; }
  [[nodiscard]] Run& run() const { return run_; }
  [[nodiscard]] Device& device() const { return pipeline_.device(); }

  // LAPACK's results are relied on to its own precision, so this is never TF32.
  [[nodiscard]] liftblas_math math() const {
    return run_.options().math == LIFTBLAS_MATH_TF32 ? LIFTBLAS_MATH_STRICT : run_.options().math;
  }

  // Buffers on the card. Like steps, they are of the script's type unless another is given.
  DeviceMatrix scratch(Index rows, Index cols) { return scratch(rows, cols, type_); }
  DeviceMatrix scratch(Index rows, Index cols, Type type);
  DeviceMatrix scratch_indices(Index count) { return allocate({count, 1}, sizeof(Index)); }
  // The most elements that a buffer of numbers has had.
  [[nodiscard]] Index most_elements() const { return most_elements_; }
  // Buffers that are made while it lives are used again afterwards.
  class Temporaries;
  // The latest buffer stays to the end all the same, or is the caller's from now on.
  void make_last_buffer_lasting() { lasting_buffers_.push_back(take_last_buffer()); }
  DeviceBuffer take_last_buffer();

  // The caller's numbers. No step runs if one of them is not finite, or if a matrix is near overflow or underflow.
  DeviceMatrix upload(const HostBlock& input);
  void upload(const HostBlock& input, const DeviceMatrix& into);
  // For part of a matrix whose scale is set elsewhere, as that of reflectors is by their leading 1.
  void upload_however_small(const HostBlock& input, const DeviceMatrix& into);
  // Any numbers, which no step may write. A copy that the card has kept serves as it lies.
  DeviceMatrix borrow(const HostBlock& input);
  // Before any buffer is made, so that none takes the place of a copy that will be wanted.
  void expect_input(const HostBlock& input);
  // The largest magnitude of a real or imaginary part in what was uploaded into `matrix`.
  [[nodiscard]] double largest_in(const DeviceMatrix& matrix);
  // The smallest magnitude among them but for zeros, or 0.
  [[nodiscard]] double smallest_input();
  // Beyond these a matrix counts as near overflow or underflow: squares of its elements may.
  [[nodiscard]] static double huge(Type type) { return is_single(type) ? 0x1p45 : 0x1p400; }
  [[nodiscard]] double huge() const { return huge(type_); }
  [[nodiscard]] double tiny() const { return 1 / huge(); }

  // Every input that commit() overwrites must be kept. The copy can be read from the first commit() on.
  HostBlock keep(const HostBlock& input) { return rollback_.keep(run_, input); }
  // A little of the caller's memory.
  void read(void* to, const void* from, std::size_t bytes);

  // Between the card and packed memory of our own. A fetch waits, once for all its parts.
  void put(const void* from, const DeviceMatrix& into);
  void fetch(std::span<const std::pair<DeviceMatrix, void*>> parts);
  void fetch(const DeviceMatrix& from, void* into) { fetch(std::array{std::pair(from, into)}); }

  void compute(Compute step);
  // Queues one of steps::All, and waits for it only if it can end with an INFO. One with nothing to do is skipped, and
  // one that the module cannot do declines the call.
  template <class Step>
  liftblas_step_outcome step(const Step& step, std::optional<Type> type = {}) {
    return add_step(AnyStep::of(step, type.value_or(type_), math()));
  }
  void wait();
  // See RunOptions::on_callers_thread. `step` must not throw.
  void on_host(FunctionRef<void()> step);
  // Has idle copy threads fault in an output that is not read.
  void expect_output(const HostBlock& output);

  // Writes results, once nothing but a failure can keep the call from the GPU. Results that are not finite are one.
  void commit(const HostBlock& output, const DeviceMatrix& from);
  // The last result of all, which is finite, for an input that was not kept; see Rollback::begin_columns().
  void commit_by_columns(const HostBlock& output, const DeviceMatrix& from);
  // Small results, and any on the caller's stack. They are written last of all.
  void deliver(void* place, const void* value, std::size_t bytes) { rollback_.defer(place, value, bytes); }
  // Waits for all commits. What they wrote can then be read inside Run::for_each().
  void finish_commits();
  // Last of all: the inputs and results that are still on the card stay there for later calls.
  void leave_copies_in_store();

 private:
  struct Input {
    Input(Type type, Index address, double least) : scan(type), address(address), least(least) {}

    Scan scan;
    Index address;
    // For its largest element, unless that is zero.
    double least;
  };

  struct Copy {
    HostBlock matrix;
    Index address;
    bool is_result;
  };

  std::optional<Store::Entry> find_kept(const HostBlock& input, Scan* scan);
  void note_copy(const HostBlock& matrix, const DeviceView& on_card, bool is_result);
  DeviceMatrix allocate(Extent extent, Index element_size);
  void upload_scanned(const HostBlock& input, const DeviceMatrix& into, double least);
  void check_inputs();
  liftblas_step_outcome add_step(AnyStep step);

  Run& run_;
  Rollback& rollback_;
  Type type_;
  Index budget_;
  std::deque<Input> inputs_;
  std::size_t checked_inputs_ = 0;
  Scan outputs_;
  // Copies of what was put, until the next wait.
  std::vector<std::vector<std::byte>> in_transit_;
  Pipeline& pipeline_;
  std::vector<DeviceBuffer> buffers_;
  std::vector<DeviceBuffer> lasting_buffers_;
  std::vector<Copy> copies_;
  std::vector<std::pair<HostBlock, Store::Entry>> borrowed_;
  Index most_elements_ = 0;
};

class Script::Temporaries {
 public:
  explicit Temporaries(Script& script) : script_(script), count_(script.buffers_.size()) {}
  ~Temporaries() { script_.buffers_.resize(count_); }
  Temporaries(const Temporaries&) = delete;
  Temporaries& operator=(const Temporaries&) = delete;

 private:
  Script& script_;
  std::size_t count_;
};

}  // namespace liftblas
