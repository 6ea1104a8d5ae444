// A libcuda.so.1 that answers as the variables FAKE_* say.
#include <dlfcn.h>
#include <unistd.h>

#include <cstdlib>

namespace {

int variable(const char* name, int otherwise) {
  const char* text = std::getenv(name);
  return text == nullptr ? otherwise : std::atoi(text);
}

int answer(int* place, int value) {
  *place = value;
  return 0;
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {
int cuInit(unsigned /*flags*/) {
  if (const char* const awaited = std::getenv("FAKE_INIT_AWAITS")) {
    for (int tries = 0; dlopen(awaited, RTLD_NOW | RTLD_NOLOAD) == nullptr; usleep(10'000)) {
      if (++tries == 2000) return 999;
    }
  }
  return variable("FAKE_INIT_ERROR", 0);
}
// NVRTC asks for its cache by this, and does without if that is not supported.
int cuGetExportTable(const void** /*table*/, const void* /*id*/) { return 801; }
int cuDriverGetVersion(int* version) { return answer(version, variable("FAKE_CUDA", 13000)); }
int cuDeviceGetCount(int* count) { return answer(count, variable("FAKE_DEVICES", 1)); }
int cuDeviceGetAttribute(int* value, int attribute, int device) {
  const int first = variable("FAKE_CAPABILITY", 90);
  const int capability = device == 0 ? first : variable("FAKE_OTHER_CAPABILITY", first);
  return answer(value, attribute == 75 ? capability / 10 : capability % 10);
}
}
#pragma GCC visibility pop
