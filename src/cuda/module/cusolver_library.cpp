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

thread_local std::array<char, 200> missing;

// Beside cuBLAS lie the versions that belong with it.
void* load_for_cublas(const char* wheel, const std::string& file) {
  const NvidiaLibrary library{cuda_major, wheel, file};
  const std::string of_cublas = folder_of(file_holding(reinterpret_cast<void*>(cublasGetProperty)));
  std::vector<std::string> folders = own_folders(folder_of(file_holding(soname)), library);
  folders.insert(folders.begin(), {of_cublas, folder_of(folder_of(of_cublas)) + "/" + wheel + "/lib"});
  return load_first(folders, file);
}

void* load() {
  // Not every build of cuSOLVER knows where these lie.
  load_for_cublas("nvjitlink", "libnvJitLink.so." + std::to_string(cuda_major));
  load_for_cublas("cusparse", cuda_major >= 12 ? "libcusparse.so.12" : "libcusparse.so.11");
  void* const library = load_for_cublas("cusolver", soname);
  return library != nullptr ? library : dlopen(soname, RTLD_NOW | RTLD_LOCAL);
}

struct Cusolver {
  Cusolver() {
    if (library == nullptr) {
      lack = std::string("cuSOLVER (") + soname + ") cannot be loaded: " + dlerror();
    } else if (dlsym(library, "cublasGetProperty") != reinterpret_cast<void*>(cublasGetProperty)) {
      // CUDA 11 and 12 give it the same name.
      lack = std::string("the ") + soname + " that was found is for another version of CUDA";
    }
  }

  void* library = load();
  std::string lack;
};

}  // namespace

void* find_in_cusolver(const char* name, Result& result) try {
  static const Cusolver cusolver;
  if (void* const function = cusolver.lack.empty() ? dlsym(cusolver.library, name) : nullptr) return function;
  std::snprintf(missing.data(), missing.size(), "this cuSOLVER has no %s", name);
  result = unsupported(cusolver.lack.empty() ? missing.data() : cusolver.lack.c_str());
  return nullptr;
} catch (const std::bad_alloc&) {
  result = failure(true, "the host is out of memory");
  return nullptr;
}

Result result_of_cusolver(const char* name, cusolverStatus_t status) {
  if (status == CUSOLVER_STATUS_SUCCESS) return {};
  thread_local std::array<char, 128> text;
  std::snprintf(text.data(), text.size(), "%s ended with status %d", name, static_cast<int>(status));
  return failure(status == CUSOLVER_STATUS_ALLOC_FAILED, text.data());
}

}  // namespace liftblas::cuda
