// Finds the card's copies of a call's inputs, and proves them: a copy serves only if the card's hash of it is the
// host's hash of the input. So whatever has been left in the store, no stale number is ever used.
#pragma once

#include "engine/host_hash.hpp"
#include "gpu/keeping/witness.hpp"

namespace liftblas {

class Script;

// A copy that has been taken out of the store.
class Candidate {
 public:
  enum class Verdict : std::uint8_t { pending, same, different };

  // Reads a batch of the input, if the verdict is pending.
  Verdict compare_more(Run& run);
  bool proves_same(Run& run);

  // It has the input's sizes.
  Store::Entry entry;

 private:
  friend class Keeper;

  Verdict verdict_ = Verdict::pending;
  std::shared_ptr<const Contents> on_card_;
  std::unique_ptr<HostHash> on_host_;
};

// The worker's. It works on the first card.
class Keeper {
 public:
  // For each job, which `report` outlives.
  void begin(const KeepingRequest& request, KeepingReport& report);

  [[nodiscard]] Index least_bytes() const { return request_.least_bytes; }
  [[nodiscard]] bool is_worth_keeping(const HostBlock& matrix) const {
    return bytes_of(matrix) >= request_.least_bytes;
  }
  // Before a call takes memory: spares the copies that it may want. False if find() would have nothing to do.
  bool expect(Run& run, const HostBlock& input) const;
  // `scan` may be null. It has been shown the input by the time that the verdict is `same`.
  std::optional<Candidate> find(Script& script, const HostBlock& input, Scan* scan);
  void note_use(const HostBlock& input) const;
  // `entry` has a buffer that most likely holds what `matrix` holds now.
  void keep(Run& run, const HostBlock& matrix, Store::Entry entry, bool is_result = false) const;

  void stop_tracking() { witness_.stop_tracking(); }

 private:
  [[nodiscard]] bool is_counted_on(const HostBlock& input) const;
  static std::optional<Store::Entry> take_copy(Script& script, const HostBlock& input);
  std::shared_ptr<const Contents> hash_on_card(Script& script, Store::Entry& entry, Mask mask) const;

  std::unique_ptr<HashKey> key_;
  Witness witness_;
  KeepingRequest request_;
  KeepingReport* report_ = nullptr;
  // Of the request's input, once this job has asked.
  std::shared_ptr<const Contents> witnessed_;
};

}  // namespace liftblas
