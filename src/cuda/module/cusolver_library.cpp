#include "cuda/module/cusolver_library.hpp"

#include <dlfcn.h>

#include <array>
#include <cstdio>
#include <string>
#include <vector>

#include "cuda/library_search.hpp"
#include "system/files.hpp"

namespace liftblas::cuda {
namespace {

constexpr int cuda_major = CUDART_VERSION / 1000;
constexpr const char* soname = cuda_major >= 13 ? "libcusolver.so.12" : "libcusolver.so.11";

std::array<char, 200> missing;

// Beside cuBLAS lie the versions that belong with it.
void* load_for_cublas(const char* wheel, const std::string& file) {
  const NvidiaLibrary library{cuda_major, wheel, file};
  const std::string of_cublas = folder_of(file_holding(reinterpret_cast<void*>(cublasGetProperty)));
  std::vector<std::string> folders = own_folders(folder_of(file_holding(soname)), library);
  folders.insert(folders.begin(), {of_cublas, folder_of(folder_of(of_cublas)) + "/" + wheel + "/lib"});
  return load_nvidia_library(library, folders);
}

void* load() {
  // Not every build of cuSOLVER knows where these lie.
  load_for_cublas("nvjitlink", "libnvJitLink.so." + std::to_string(cuda_major));
  load_for_cublas("cusparse", cuda_major >= 12 ? "libcusparse.so.12" : "libcusparse.so.11");
  if (void* const library = load_for_cublas("cusolver", soname)) return library;
  void* const library = dlopen(soname, RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr)
    std::snprintf(missing.data(), missing.size(), "cuSOLVER (%s) cannot be loaded: %s", soname, dlerror());
  return library;
}

}  // namespace

void* find_in_cusolver(const char* name, Result& result) {
  static void* library = nullptr;
  static bool has_tried = false;
  try {
    // A failure for want of descriptors says nothing about the library.
    if (!has_tried) library = load();
    has_tried = has_tried || library != nullptr || can_open_files();
  } catch (const std::bad_alloc&) {
    result = failure(true, "the host is out of memory");
    return nullptr;
  }
  // CUDA 11 and 12 give it the same name.
  if (library != nullptr && dlsym(library, "cublasGetProperty") != reinterpret_cast<void*>(cublasGetProperty)) {
    std::snprintf(missing.data(), missing.size(), "the %s that was found is for another version of CUDA", soname);
  } else if (library != nullptr) {
    if (void* const function = dlsym(library, name)) return function;
    std::snprintf(missing.data(), missing.size(), "this cuSOLVER has no %s", name);
  }
  result = unsupported(missing.data());
  return nullptr;
}

}  // namespace liftblas::cuda
