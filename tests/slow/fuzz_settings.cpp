#include <cstdint>
#include <cstdlib>

#include "router/profile.hpp"
#include "settings/loader.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  liftblas::SettingsLoader loader;
  loader.add_file_text("a.conf", text);
  for (const std::string& warning : loader.warnings) {
    if (!warning.starts_with("a.conf:") || warning.find_first_of("\n\r\x1B") != std::string::npos) std::abort();
  }
  liftblas::parse_profile(text, "A CPU");
  return 0;
}
