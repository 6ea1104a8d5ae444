// The C++ side of stubs.S.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <string_view>

namespace liftblas::front {

// Each ends in a null character.
inline constexpr auto symbol_names = std::to_array<std::string_view>({
#define SYMBOL(name) #name,
#include "symbols.inc"
#undef SYMBOL
});

}  // namespace liftblas::front

extern "C" {

[[gnu::visibility("hidden")]] extern std::array<std::atomic<void*>, liftblas::front::symbol_names.size()>
    liftblas_slots;

// Each front defines this: where a call goes whose slot is empty. `caller` is its return address.
[[gnu::visibility("hidden")]] void* liftblas_resolve(std::size_t symbol, const void* caller);
}
