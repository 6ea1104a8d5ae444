#include "tool/lookup.hpp"

#include <algorithm>
#include <filesystem>

#include "blas/name_scheme.hpp"
#include "system/files.hpp"
#include "system/text.hpp"
#include "tool/commands.hpp"
#include "tool/elf_symbols.hpp"
#include "tool/installation.hpp"
#include "tool/subprocess.hpp"

namespace liftblas::tool {
namespace {

constexpr const char* loader = "/lib64/ld-linux-x86-64.so.2";
constexpr double seconds_to_answer = 15;

// The loader lists a program's libraries in the order of lookup, without running it.
std::vector<std::string> libraries_of(const std::string& file, std::vector<std::string> launcher = {}) {
  launcher.insert(launcher.end(), {loader, "--list", std::filesystem::absolute(file)});
  const std::string listing = capture(launcher, seconds_to_answer).output;
  std::vector<std::string> files{file};
  for (std::string_view line : split(listing, "\n")) {
    if (const std::size_t arrow = line.find(" => "); arrow != std::string_view::npos) line.remove_prefix(arrow + 4);
    if (const std::size_t end = line.rfind(" (0x"); end != std::string_view::npos)
      files.emplace_back(line.substr(0, end));
  }
  return files;
}

// The guest leaves alone a function that merely shares a BLAS name. It tells a BLAS by the same three routines.
bool guest_would_take(const Lookup& lookup, const std::vector<std::string>& libraries) {
  const auto decorated = [&](const char* name) {
    return std::string(NameScheme::of(lookup.symbol).decorated(name).data());
  };
  const auto has_dgemm = [&](const std::string& file) { return ElfSymbols(file).defines(decorated("dgemm_")); };
  std::string target = lookup.library;
  // A CBLAS that is a library of its own is reached where it calls the BLAS.
  if (ElfSymbols(target).needs(decorated("dgemm_"))) {
    const auto next = std::ranges::find_if(libraries, has_dgemm);
    if (next != libraries.end()) target = *next;
  }
  const ElfSymbols symbols(target);
  return has_dgemm(target) && symbols.defines(decorated("ddot_")) && symbols.defines(decorated("dtrsm_"));
}

// `libraries` are searched in turn. The first is what calls the BLAS.
void find_winner(Lookup& lookup, const std::vector<std::string>& libraries, const std::string& program) {
  bool loads_liftblas = false;
  for (const std::string& library : libraries) {
    if (!ElfSymbols(library).defines(lookup.symbol)) continue;
    if (lookup.library.empty()) lookup.library = real_path(library);
    loads_liftblas |= is_liftblas(library);
  }
  lookup.is_liftblas = is_liftblas(lookup.library);
  if (lookup.is_liftblas) return;
  const auto is_system_blas = [&](const std::string& file) {
    return file.ends_with("-gnu/libblas.so.3") && real_path(file) == lookup.library;
  };
  lookup.fix = "liftblas run " + program + " ...";
  if (lookup.library.empty()) {
    lookup.problem = lookup.subject + " loads no BLAS when it starts, though it may load one later";
    lookup.fix = "see whether calls arrive: liftblas run --summary " + program + " ...";
  } else if (lookup.library == real_path(libraries.front())) {
    lookup.problem = lookup.subject + " has a BLAS built into it";
    lookup.fix = "build it again with: pkg-config --libs liftblas";
  } else if (!guest_would_take(lookup, libraries)) {
    lookup.problem = lookup.subject + " gets " + lookup.symbol + " from " + lookup.library + ", which is not a BLAS";
    lookup.fix = "build it again with: pkg-config --libs liftblas";
  } else if (const auto guest = std::ranges::find_if(libraries, is_guest); guest != libraries.end()) {
    lookup = {lookup.subject, lookup.symbol, real_path(*guest), true};
  } else if (loads_liftblas) {
    lookup.problem = lookup.subject + " loads liftblas, but " + lookup.library + " comes before it";
  } else if (std::ranges::any_of(libraries, is_system_blas)) {
    lookup.problem = lookup.subject + " uses the system's BLAS, which is " + lookup.library;
    if (!is_python_package()) lookup.fix = "sudo liftblas enable, or " + lookup.fix;
  } else {
    lookup.problem = lookup.subject + " uses " + lookup.library + ", not the system's BLAS";
    lookup.needs_guest = true;
  }
}

std::string lapack_among(const std::vector<std::string>& libraries, const std::string& dgemm) {
  const NameScheme scheme = NameScheme::of(dgemm);
  const auto lapack = std::ranges::find_if(
      libraries, [&](const std::string& file) { return ElfSymbols(file).defines(scheme.decorated("dgetrf_").data()); });
  if (lapack == libraries.end()) return "";
  const auto guest = std::ranges::find_if(libraries, is_guest);
  return real_path(guest == libraries.end() || is_liftblas(*lapack) ? *lapack : *guest);
}

bool is_client(const std::string& name) {
  return name.starts_with("python") || name.starts_with("octave") || name == "Rscript";
}

// By a script's first line; empty unless that names Python, Octave or R.
std::string client_that_runs(const std::string& script) {
  const std::string start = read_file(script, 256).value_or("");
  if (!start.starts_with("#!")) return "";
  const std::string line = start.substr(2, start.find('\n') - 2);
  for (const std::string_view word : split(line, " \t")) {
    if (is_client(std::filesystem::path(word).filename())) return std::string(word);
  }
  return "";
}

Lookup look_up_numpy(const std::string& python) {
  const Captured probe = capture(
      {python, "-c",
       "import sys; sys.path[:] = filter(None, sys.path); import numpy\n"
       "print('', numpy.linalg._umath_linalg.__file__, numpy.__version__, [m.__file__ for n, m in sys.modules.items()\n"
       "  if n.endswith('._multiarray_umath') and m.__file__.endswith('.so')][0], sep='\\n')"},
      seconds_to_answer);
  const std::vector<std::string_view> lines = split(probe.output, "\n");
  if (!probe.has_succeeded || lines.size() < 3)
    return {python, "", "", false, python + " cannot import NumPy", "install NumPy for it"};
  const std::string module(lines.back());
  Lookup lookup{"NumPy " + std::string(lines[lines.size() - 2]) + " of " + python, "cblas_dgemm"};
  const ElfSymbols symbols(module);
  for (const char* symbol : {"scipy_cblas_dgemm64_", "cblas_dgemm64_", "scipy_cblas_dgemm"}) {
    if (symbols.needs(symbol)) lookup.symbol = symbol;
  }
  find_winner(lookup, libraries_of(module), python);
  // As every wheel and conda's NumPy do.
  if (lookup.needs_guest) {
    lookup.problem.clear();
    lookup.fix = "import liftblas, " + python + " -m liftblas --enable, or " + lookup.fix;
  }
  lookup.lapack = lapack_among(libraries_of(std::string(lines[lines.size() - 3])), lookup.symbol);
  return lookup;
}

}  // namespace

bool is_liftblas(const std::string& library) { return ElfSymbols(library).defines("liftblas_version"); }

bool is_guest(std::string_view path) { return std::filesystem::path(path).filename() == guest_file; }

Lookup look_up_blas(const std::string& program) {
  std::string path = find_program(program);
  if (path.empty()) throw Failure(bad_usage, "there is no program " + program);
  if (!std::filesystem::is_regular_file(path))
    throw Failure(bad_usage, program + " is not a program, nor even a plain file");
  const std::string name = std::filesystem::path(path).filename();
  if (name.starts_with("python")) return look_up_numpy(program);
  if (const std::string client = client_that_runs(path); !client.empty() && !is_client(name))
    return look_up_blas(client);
  std::vector<std::string> launcher;
  // These only start the real program.
  if (name == "octave" && file_exists(path + "-cli")) path += "-cli";
  if (name == "R" || name == "Rscript") {
    launcher = {folder_of(path) + "/R", "CMD"};
    path = std::string(trim(capture({launcher[0], "RHOME"}, seconds_to_answer).output)) + "/bin/exec/R";
  }
  Lookup lookup{program, "dgemm_"};
  const std::vector<std::string> libraries = libraries_of(path, launcher);
  find_winner(lookup, libraries, program);
  lookup.lapack = lapack_among(libraries, lookup.symbol);
  return lookup;
}

std::string file_for_soname(const std::string& soname) {
  for (const std::string& file : libraries_of("/bin/sh", {"env", "LD_PRELOAD=" + soname})) {
    if (file.ends_with(soname)) return real_path(file);
  }
  return "";
}

}  // namespace liftblas::tool
