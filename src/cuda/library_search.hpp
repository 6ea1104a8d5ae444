// Finding NVIDIA's libraries.
#pragma once

#include <string>
#include <vector>

namespace liftblas {

struct NvidiaLibrary {
  int cuda;           // the major version
  std::string wheel;  // its folder in NVIDIA's wheels before CUDA 13, such as cublas
  std::string soname;
};

// Null if none of the folders has it.
void* load_first(const std::vector<std::string>& folders, const std::string& soname);

// Where NVIDIA's wheels put a library, in a folder such as site-packages.
std::string folder_in_wheels(const std::string& site, const NvidiaLibrary& library);

// Where it lies if it came with the liftblas in `folder`, by `cmake --install` or by pip, or is in the same
// Python environment.
std::vector<std::string> own_folders(const std::string& folder, const NvidiaLibrary& library);

// Once loaded, it serves the module's need for that name, wherever it lies. `folder` is the module's.
bool load_cublas(int cuda, const std::string& folder);

}  // namespace liftblas
