// What only the Python package calls. Its report covers the time since its import.
#include "core/ledger_file.hpp"
#include "front/common/core_link.hpp"
#include "front/guest/adoption.hpp"
#include "system/loaded_objects.hpp"

// Returns the path of the ledger, which it makes unless one is inherited; null if there can be none.
extern "C" [[gnu::visibility("default")]] const char* liftblas_keep_ledger() {
  using namespace liftblas;
  if (const int inherited = open_ledger(); inherited >= 0) {
    close(inherited);
  } else if (create_ledger() < 0) {
    return nullptr;
  }
  front::take_watched_slots();
  // A core that is loaded later finds it by itself.
  const bool has_core =
      find_object([](const LoadedObject& object) { return object.soname() == LIFTBLAS_CORE_FILE; }).has_value();
  if (const CoreApi* const api = has_core ? front::core() : nullptr) api->attach_ledger();
  return getenv(ledger_variable);
}

// Returns the value of LIFTBLAS_FAMILY, which it sets unless that is inherited; null if there is none.
extern "C" [[gnu::visibility("default")]] const char* liftblas_start_server_ahead() {
  if (const liftblas::CoreApi* const api = liftblas::front::core()) api->start_server_ahead();
  return getenv("LIFTBLAS_FAMILY");
}
