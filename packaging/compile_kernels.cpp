// Compiles the kernels with NVRTC, which unlike nvcc comes as a wheel for every CUDA, and writes what
// src/cuda/module/kernel_images.hpp declares. Usage: compile-kernels OUTPUT.cpp FOLDER-OF-HEADERS KERNEL.cu...
#include <nvrtc.h>

#include <array>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <map>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

constexpr std::array types{"float", "double", "Complex<float>", "Complex<double>"};

void require(nvrtcResult result) {
  if (result != NVRTC_SUCCESS) throw std::runtime_error(nvrtcGetErrorString(result));
}

// Machine code also runs on the later cards of its generation, so the first of each will do.
std::map<int, int> first_architectures() {
  int count = 0;
  require(nvrtcGetNumSupportedArchs(&count));
  std::vector<int> ascending(count);
  require(nvrtcGetSupportedArchs(ascending.data()));
  std::map<int, int> by_generation;
  for (const int architecture : ascending) by_generation.emplace(architecture / 10, architecture);
  // It has no PCIe cards.
  by_generation.erase(11);
  return by_generation;
}

class Program {
 public:
  Program(const std::string& headers, const std::vector<std::filesystem::path>& files, int architecture) {
    std::string source;
    for (const auto& file : files) source += "#include \"" + file.string() + "\"\n";
    require(nvrtcCreateProgram(&program_, source.c_str(), "kernels.cu", 0, nullptr, nullptr));
    for (const auto& file : files) {
      for (const char* const type : types) require(nvrtcAddNameExpression(program_, instance(file, type).c_str()));
    }
    const std::string target = "-arch=sm_" + std::to_string(architecture), include = "-I" + headers;
    const std::array options{"-std=c++17", target.c_str(), include.c_str()};
    if (nvrtcCompileProgram(program_, options.size(), options.data()) != NVRTC_SUCCESS)
      throw std::runtime_error(output(nvrtcGetProgramLogSize, nvrtcGetProgramLog));
  }
  ~Program() { nvrtcDestroyProgram(&program_); }
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;

  [[nodiscard]] std::string machine_code() const { return output(nvrtcGetCUBINSize, nvrtcGetCUBIN); }
  [[nodiscard]] std::string ptx() const { return output(nvrtcGetPTXSize, nvrtcGetPTX); }

  [[nodiscard]] std::string symbol(const std::filesystem::path& file, const char* type) const {
    const char* lowered = nullptr;
    require(nvrtcGetLoweredName(program_, instance(file, type).c_str(), &lowered));
    return lowered;
  }

 private:
  static std::string instance(const std::filesystem::path& file, const char* type) {
    return file.stem().string() + "<" + type + ">";
  }

  [[nodiscard]] std::string output(decltype(&nvrtcGetPTXSize) measure, decltype(&nvrtcGetPTX) get) const {
    std::size_t size = 0;
    require(measure(program_, &size));
    std::string bytes(size, '\0');
    require(get(program_, bytes.data()));
    return bytes;
  }

  nvrtcProgram program_ = nullptr;
};

std::string definitions(const std::string& headers, const std::vector<std::filesystem::path>& files) {
  std::ostringstream text, images, symbols;
  text << "#include \"cuda/module/kernel_images.hpp\"\nnamespace liftblas::cuda {\nnamespace {\n";
  const auto add_image = [&](int generation, const std::string& name, const std::string& bytes) {
    text << "alignas(16) constexpr char " << name << "[] = \"" << std::oct;
    for (const unsigned char byte : bytes) text << '\\' << int{byte};
    text << "\";\n";
    images << "{" << generation << ", {" << name << ", " << bytes.size() << "}},\n";
  };
  const std::map<int, int> architectures = first_architectures();
  for (const auto& [generation, architecture] : architectures) {
    const Program program(headers, files, architecture);
    add_image(generation, "sm_" + std::to_string(architecture), program.machine_code());
    if (generation != architectures.rbegin()->first) continue;
    add_image(generation, "ptx", program.ptx());
    for (const auto& file : files) {
      symbols << "{" << file.stem() << ", {";
      for (const char* const type : types) symbols << '"' << program.symbol(file, type) << "\", ";
      symbols << "}},\n";
    }
  }
  text << "constexpr KernelImage images[] = {\n" << images.str() << "};\n";
  text << "constexpr KernelSymbols symbols[] = {\n" << symbols.str() << "};\n}\n";
  text << "const std::span<const KernelImage> kernel_images = images;\n";
  text << "const std::span<const KernelSymbols> kernel_symbols = symbols;\n}\n";
  return text.str();
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 4) throw std::invalid_argument("usage: compile-kernels OUTPUT.cpp FOLDER-OF-HEADERS KERNEL.cu...");
  const std::string text = definitions(argv[2], {argv + 3, argv + argc});
  if (!(std::ofstream(argv[1]) << text << std::flush)) throw std::runtime_error(std::string("cannot write ") + argv[1]);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
