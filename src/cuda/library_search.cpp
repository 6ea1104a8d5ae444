#include "cuda/library_search.hpp"

#include <dlfcn.h>

#include "system/files.hpp"

namespace liftblas {
namespace {

void* load(const std::string& path) { return dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL); }

}  // namespace

void* load_first(const std::vector<std::string>& folders, const std::string& soname) {
  const std::string file = "/" + soname;
  for (const std::string& folder : folders) {
    if (void* const library = folder.starts_with('/') ? load(folder + file) : nullptr) return library;
  }
  return nullptr;
}

std::string folder_in_wheels(const std::string& site, const NvidiaLibrary& library) {
  return site + "/nvidia/" + (library.cuda >= 13 ? "cu" + std::to_string(library.cuda) : library.wheel) + "/lib";
}

std::vector<std::string> own_folders(const std::string& folder, const NvidiaLibrary& library) {
  const std::string site = folder_of(folder_of(folder)), conda_libraries = folder_of(folder_of(site));
  std::vector folders{folder + "/nvidia", folder_in_wheels(site, library), site + "/torch/lib"};
  if (file_exists(folder_of(conda_libraries) + "/conda-meta")) folders.push_back(conda_libraries);
  return folders;
}

bool load_cublas(int cuda, const std::string& folder) {
  const std::string major = std::to_string(cuda);
  const NvidiaLibrary cublas{cuda, "cublas", "libcublas.so." + major};
  if (load_first(own_folders(folder, cublas), cublas.soname) != nullptr || load(cublas.soname) != nullptr) return true;
  for (const std::string& toolkit : {environment("CUDA_HOME"), environment("CUDA_PATH"), "/usr/local/cuda-" + major,
                                     std::string("/usr/local/cuda"), std::string("/opt/cuda")}) {
    if (!toolkit.empty() && load_first({toolkit + "/lib64", toolkit + "/lib"}, cublas.soname) != nullptr) return true;
  }
  return false;
}

}  // namespace liftblas
