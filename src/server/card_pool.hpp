// What all the server's clients share: the module, the cards and their memory. Failures are thrown as DeviceError.
#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "device/error.hpp"
#include "matrix/types.hpp"

namespace liftblas::server {

class CardPool {
 public:
  // `module` is empty for the CUDA modules in `folder`.
  CardPool(std::string folder, std::string module) : folder_(std::move(folder)), module_path_(std::move(module)) {}

  // Loads it at the first use.
  const liftblas_device_table& module();
  int count();
  // Among those that have been counted.
  [[nodiscard]] bool has_card(Index ordinal) {
    return ordinal >= 0 && ordinal < (count_ < 0 ? count() : count_.load());
  }
  liftblas_card describe(int ordinal);
  // False once it is known that a server without clients would be of no use, or in the way.
  [[nodiscard]] bool is_worth_keeping() const { return is_worth_keeping_; }

  liftblas_device* open(int ordinal);
  // It must be idle, and hold no memory. With `keeps`, one stays open for the next client, and with it the context.
  void close(int ordinal, liftblas_device* device, bool keeps);
  void close_spares();

  void note_held(int ordinal, Index more_bytes);
  // The most that a client may hold who holds `own` and wants `wanted`, where `free` is left on the card.
  Index allowance(int ordinal, Index own, Index wanted, Index free);
  // Whether it holds more than its share while another goes short.
  bool should_yield(int ordinal, Index own);

 private:
  struct Use {
    liftblas_device* spare = nullptr;
    int clients = 0;
    Index held = 0;
    Index budget = 0;
    double contended_until = 0;
  };

  std::string folder_;
  std::string module_path_;
  std::mutex loading_;
  std::atomic<const liftblas_device_table*> module_ = nullptr;
  std::atomic<int> count_ = -1;
  std::atomic<bool> is_worth_keeping_ = true;
  std::mutex mutex_;
  std::map<int, Use> uses_;
};

}  // namespace liftblas::server
