#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace liftblas {

// Up to `limit` bytes of a file. On failure errno says why.
std::optional<std::string> read_file(const std::string& path, std::size_t limit = 1 << 16);

bool file_exists(const std::string& path);

// The names in a folder, but for hidden ones.
std::vector<std::string> files_in(const std::string& folder);

// A named pipe, a device or a socket, on which the loader would wait for ever.
bool is_special_file(const std::string& path);

// False at the limit of file descriptors.
bool can_open_files();

// The number that a file such as those in /sys starts with.
std::optional<double> read_number(const std::string& path);

// A variable of the environment; empty if it is unset or the program is setuid.
std::string environment(const char* name);

// The real path of the loaded file that holds `address`; empty if there is none.
std::string file_holding(const void* address);

std::string folder_of(const std::string& path);

}  // namespace liftblas
