// The functions that some CPU BLAS lacks, so that we supply them.
#pragma once

#include <atomic>
#include <cstdint>
#include <string_view>

#include "blas/call.hpp"
#include "blas/cblas_enums.hpp"
#include "fallback/binding/backend.hpp"

namespace liftblas {

// What serves a provider's export `name`: the CPU BLAS's own function, or ours, or the last resort's.
void* serving_function(const char* name, bool is_ilp64);

namespace supplied {

// Picks, from the functions that it is offered, the one with the name that is asked for.
class SymbolSearch {
 public:
  SymbolSearch(std::string_view name, bool is_ilp64) : name_(name), is_ilp64_(is_ilp64) {}

  // In `pattern`, '?' stands for the type's letter and '#' for its letters as in scnrm2 and dznrm2.
  template <class T, class Function>
  void offer(std::string_view pattern, Function* function) {
    if (matches(pattern, type_of<T>)) found_ = reinterpret_cast<void*>(function);
  }

  // Calls `offer_all` with a zero of each number type and one of the integer type.
  template <class OfferAll>
  void for_each_type(const OfferAll& offer_all) {
    for (const Type type : {Type::s, Type::d, Type::c, Type::z}) {
      with_type(type, [&](auto number) {
        is_ilp64_ ? offer_all(number, std::int64_t{}) : offer_all(number, std::int32_t{});
      });
    }
  }

  [[nodiscard]] void* found() const { return found_; }

 private:
  [[nodiscard]] bool matches(std::string_view pattern, Type type) const;

  std::string_view name_;
  bool is_ilp64_;
  void* found_ = nullptr;
};

void offer_adapters(SymbolSearch& search);
void offer_vector_extensions(SymbolSearch& search);
void offer_matrix_extensions(SymbolSearch& search);
void offer_symmetric_extensions(SymbolSearch& search);
void offer_batch_extensions(SymbolSearch& search);
void offer_thread_controls(SymbolSearch& search);
void offer_error_handlers(SymbolSearch& search);

// The function that serves `pattern`, as in SymbolSearch::offer(), remembered in `cache`.
void* function_for(std::atomic<void*>& cache, std::string_view pattern, Type type, bool is_ilp64);

// Tells the program's xerbla_, which may not return.
void report_bad_argument(std::string_view pattern, Type type, int position, bool is_ilp64);

// A vector of `length` elements as BLAS addresses it: backwards from its far end if the stride is negative.
template <class T>
class Strided {
 public:
  Strided(T* data, Index length, Index stride)
      : first_(stride < 0 ? data - (length - 1) * stride : data), stride_(stride) {}
  T& operator[](Index i) const { return first_[i * stride_]; }

 private:
  T* first_;
  Index stride_;
};

// alpha x + beta y, where a zero factor means that its operand is not read.
template <class T>
T combination(T alpha, const T& x, T beta, const T& y) {
  if (beta == T{}) return alpha == T{} ? T{} : alpha * x;
  return alpha == T{} ? beta * y : alpha * x + beta * y;
}

}  // namespace supplied
}  // namespace liftblas
