// The program's first call comes at a bad moment.
#include <fcntl.h>
#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <cmath>
#include <cstdio>
#include <thread>

#include "tests/scenarios/scenario.hpp"

extern "C" double ddot_(const int*, const double*, const int*, const double*, const int*);

namespace liftblas::testing {
namespace {

// Its last bits depend on the order of summation, so they tell one BLAS from another.
double telltale_dot() {
  constexpr int length = 2000;
  alignas(64) static std::array<double, length + 8> x;
  for (std::size_t i = 0; i < x.size(); ++i) x[i] = std::sin(static_cast<double>(i * i));
  const int stride = 1;
  return ddot_(&length, x.data(), &stride, x.data() + 8, &stride);
}

void first_calls() {
  require(multiplies_rightly(8));
  require(std::isfinite(telltale_dot()));
}

// Once the bad moment is over, the program must get what it would have had without it.
void carry_on() {
  for (int call = 0; call < 10; ++call, usleep(10'000)) require(multiplies_rightly(96));
  std::printf("bits=%a\n", telltale_dot());
}

class Limit {
 public:
  Limit(int resource, rlim_t value) : resource_(resource) {
    getrlimit(resource, &old_);
    const rlimit lowered{value, old_.rlim_max};
    require(setrlimit(resource, &lowered) == 0);
  }
  ~Limit() { setrlimit(resource_, &old_); }

 private:
  int resource_;
  rlimit old_{};
};

}  // namespace

SCENARIO(first_call_at_a_good_moment) { carry_on(); }

SCENARIO(first_call_awaited_by_constructor) {
  run_in_constructor([] { std::thread(first_calls).join(); });
  carry_on();
}

SCENARIO(first_call_made_by_constructor) {
  run_in_constructor(first_calls);
  carry_on();
}

// With the argument `dot` there is no product, for which OpenBLAS's kernels may need more stack than this.
SCENARIO(first_call_on_small_stack) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  require(pthread_attr_setstacksize(&attributes, 16 << 10) == 0);
  const auto body = [](void*) -> void* {
    *argument() == '\0' ? first_calls() : require(std::isfinite(telltale_dot()));
    return nullptr;
  };
  pthread_t thread;
  require(pthread_create(&thread, &attributes, body, nullptr) == 0);
  pthread_join(thread, nullptr);
  carry_on();
}

SCENARIO(first_call_without_descriptors) {
  {
    const Limit limit(RLIMIT_NOFILE, 0);
    require(open("/dev/null", O_RDONLY) < 0);
    first_calls();
  }
  carry_on();
}

SCENARIO(never_any_descriptors) {
  const rlimit none{};
  require(setrlimit(RLIMIT_NOFILE, &none) == 0);
  first_calls();
  carry_on();
}

// The argument is how many MiB of address space are left.
SCENARIO(first_call_short_of_address_space) {
  Product product(200);
  {
    const Limit limit(RLIMIT_AS, static_cast<rlim_t>(mapped_megabytes() + std::atoi(argument())) << 20);
    product.run(dgemm_);
  }
  require(product.is_right());
  carry_on();
}

SCENARIO(first_call_without_threads) {
  refuse_threads(true);
  first_calls();
  refuse_threads(false);
  carry_on();
}

}  // namespace liftblas::testing
