// The digests of one of the caller's matrices, found a batch at a time on the copy threads.
#pragma once

#include <vector>

#include "engine/run.hpp"
#include "engine/scan.hpp"
#include "matrix/digest.hpp"

namespace liftblas {

class HostHash {
 public:
  // `scan` is shown the elements too, and may be null.
  HostHash(const HostBlock& matrix, const HashKey& key, Scan* scan);

  [[nodiscard]] bool is_done() const { return std::ssize(digests_) == tiles_.count; }
  // The first batch is short, so that a comparison can fail early.
  void advance(Run& run);
  // False if the batch differs from its part of `expected`.
  bool advance_along(Run& run, const std::vector<Digest>& expected);
  // Of the first tiles.
  [[nodiscard]] std::vector<Digest>& digests() { return digests_; }

 private:
  [[nodiscard]] Digest digest_of(Index tile, Scan::Part& seen) const;

  HostBlock matrix_;
  HashTiles tiles_;
  const HashKey& key_;
  Scan* scan_;
  std::vector<Digest> digests_;
};

}  // namespace liftblas
