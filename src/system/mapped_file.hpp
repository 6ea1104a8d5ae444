#pragma once

namespace liftblas {

// Writes the real path of the loaded file that holds `address` to `path`, which has PATH_MAX bytes.
// Fronts use this too, so it needs no C++ runtime.
bool find_mapped_file(const void* address, char* path);

}  // namespace liftblas
