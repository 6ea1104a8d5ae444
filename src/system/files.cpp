#include "system/files.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <cstdlib>
#include <memory>

#include "system/mapped_file.hpp"
#include "system/text.hpp"

namespace liftblas {

std::optional<std::string> read_file(const std::string& path, std::size_t limit) {
  struct File {
    int descriptor;
    ~File() {
      const int reason = errno;
      if (descriptor >= 0) close(descriptor);
      errno = reason;
    }
  };
  // O_NONBLOCK, so that a named pipe in a file's place cannot hang the program.
  const File file{open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY)};
  if (file.descriptor < 0) return {};
  std::string text;
  while (text.size() < limit) {
    const std::size_t size = text.size();
    text.resize(std::min(limit, size + 4096));
    const ssize_t count = read(file.descriptor, text.data() + size, text.size() - size);
    if (count < 0) return {};
    text.resize(size + static_cast<std::size_t>(count));
    if (count == 0) break;
  }
  return text;
}

bool file_exists(const std::string& path) { return access(path.c_str(), F_OK) == 0; }

std::vector<std::string> files_in(const std::string& folder) {
  std::vector<std::string> names;
  const std::unique_ptr<DIR, int (*)(DIR*)> listing(opendir(folder.c_str()), closedir);
  while (const dirent* entry = listing ? readdir(listing.get()) : nullptr) {
    if (entry->d_name[0] != '.') names.emplace_back(entry->d_name);
  }
  return names;
}

bool is_special_file(const std::string& path) {
  struct stat file {};
  return stat(path.c_str(), &file) == 0 && !S_ISREG(file.st_mode) && !S_ISDIR(file.st_mode);
}

bool can_open_files() {
  const int descriptor = open("/", O_PATH | O_CLOEXEC);
  return descriptor >= 0 ? close(descriptor) == 0 : errno != EMFILE && errno != ENFILE;
}

std::optional<double> read_number(const std::string& path) {
  const std::string text = read_file(path).value_or("");
  std::string_view rest = text;
  return take_number(rest);
}

std::string environment(const char* name) {
  const char* value = secure_getenv(name);
  return value == nullptr ? "" : value;
}

std::string file_holding(const void* address) {
  std::string path(PATH_MAX, '\0');
  return find_mapped_file(address, path.data()) ? path.c_str() : "";
}

std::string folder_of(const std::string& path) { return path.substr(0, path.rfind('/')); }

}  // namespace liftblas
