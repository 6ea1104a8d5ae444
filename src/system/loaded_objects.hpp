#pragma once

#include <string>
#include <vector>

namespace liftblas {

// The loader's names of the shared libraries in this process, in the order of loading.
std::vector<std::string> loaded_objects();

// The loader's name of the shared library that holds `address`; empty for the program itself, or for none.
std::string object_holding(const void* address);
std::string soname_of(const void* address);

// Whether anything loaded before the library that holds `address` names it as a dependency.
bool is_needed_by_earlier_object(const void* address);

// What `name` means to the loaded library `object` and its dependencies alone; null if nothing.
void* symbol_seen_by(const std::string& object, const char* name);

// Likewise, but null unless `object` itself defines it.
void* symbol_defined_by(const std::string& object, const char* name);

}  // namespace liftblas
