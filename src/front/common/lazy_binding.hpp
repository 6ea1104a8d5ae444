// What the BLAS and LAPACK providers share. Each is built with a symbols.inc of its own.
#pragma once

#include <array>
#include <string_view>

#include "core/api.hpp"

namespace liftblas::front {

// Each ends in a null character.
inline constexpr auto symbol_names = std::to_array<std::string_view>({
#define SYMBOL(name) #name,
#include "symbols.inc"
#undef SYMBOL
});

// Each provider defines these two. The function runs before a call goes to the program's error handler.
extern const Provider provider;
void prepare_for_handler();

// A stub that finds the program's error handler of this name at each call; null for any other name.
void* way_to_handler(const char* name);

// As in Provider.
void* next_symbol(const char* name);

}  // namespace liftblas::front
