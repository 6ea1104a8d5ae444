// What only the Python package calls. Its report covers the time since its import.
#include "core/ledger_file.hpp"
#include "front/common/core_link.hpp"
#include "front/guest/adoption.hpp"

// Returns the path of the ledger, which it makes unless one is inherited; null if there can be none.
extern "C" [[gnu::visibility("default")]] const char* liftblas_keep_ledger() {
  using namespace liftblas;
  if (const int inherited = open_ledger(); inherited >= 0) {
    close(inherited);
  } else if (create_ledger(false) < 0) {
    return nullptr;
  }
  const CoreApi* const api = front::core();
  if (api == nullptr || api->map_ledger() == nullptr) return nullptr;
  api->attach_ledger();
  front::take_watched_slots();
  return getenv(ledger_variable);
}

// Once that has succeeded: where the ledger lies, its size, and its place for the mark of a source line.
extern "C" [[gnu::visibility("default")]] const void* liftblas_ledger(std::size_t* bytes, std::uint64_t** source_line) {
  liftblas::LedgerHead* const head = liftblas::front::core()->map_ledger();
  *bytes = liftblas::ledger_bytes;
  *source_line = &head->source_line;
  return head;
}

// Returns the value of LIFTBLAS_FAMILY, which it sets unless that is inherited; null if there is none.
extern "C" [[gnu::visibility("default")]] const char* liftblas_start_server_ahead() {
  if (const liftblas::CoreApi* const api = liftblas::front::core()) api->start_server_ahead();
  return getenv("LIFTBLAS_FAMILY");
}
