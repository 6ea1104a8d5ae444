#include "bench/nvblas.hpp"

#include <cublas_v2.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "system/files.hpp"
#include "workload/linked_blas.hpp"

namespace liftblas::bench {

std::vector<CpuBlas> load_nvblas(const std::string& cpu_blas_path) {
  namespace fs = std::filesystem;
  const fs::path toolkit = folder_of(file_holding(dlsym(RTLD_DEFAULT, "cublasCreate_v2")));
  const fs::path original = toolkit / ("libnvblas.so." + std::to_string(CUBLAS_VER_MAJOR));
  if (!fs::exists(original)) return {};
  const fs::path folder = fs::temp_directory_path() / ("liftblas-nvblas-" + std::to_string(getpid()));
  fs::create_directory(folder);
  std::vector<CpuBlas> variants;
  for (const std::string tile : {"2048", "4096", "8192"}) {
    // It reads its settings once, so each takes a copy of the library.
    const fs::path copy = folder / (tile + ".so");
    const fs::path settings = folder / (tile + ".conf");
    fs::copy_file(original, copy);
    std::ofstream(settings) << "NVBLAS_LOGFILE /dev/null\nNVBLAS_CPU_BLAS_LIB " << cpu_blas_path
                            << "\nNVBLAS_GPU_LIST 0\nNVBLAS_AUTOPIN_MEM_ENABLED\nNVBLAS_TILE_DIM " << tile << "\n";
    setenv("NVBLAS_CONFIG_FILE", settings.c_str(), 1);
    void* const library = dlopen(copy.c_str(), RTLD_NOW | RTLD_LOCAL | RTLD_DEEPBIND);
    if (library == nullptr) throw std::runtime_error(dlerror());
    variants.push_back(level3_of(library));
    const double input = 1;
    double output = 0;
    run_on_cpu(variants.back(), {.m = 1, .n = 1, .k = 1, .a = &input, .b = &input, .c = &output});
  }
  fs::remove_all(folder);
  return variants;
}

}  // namespace liftblas::bench
