// Sums that any thread or process may add to, and hash tables of them. Nothing here locks or allocates.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <functional>
#include <string_view>

#include "system/line.hpp"

namespace liftblas {

template <class Number>
void add_atomically(Number& sum, std::type_identity_t<Number> term) {
  std::atomic_ref(sum).fetch_add(term, std::memory_order_release);
}

struct Tally {
  std::int64_t calls;
  double seconds;
  double flops;

  void add_call(double its_seconds, double its_flops) {
    add_atomically(calls, 1);
    add_atomically(seconds, its_seconds);
    add_atomically(flops, its_flops);
  }
};

struct RoutineTally {
  std::uint64_t key;  // 0 while it is free
  std::array<char, 8> routine;
  Tally gpu;
  Tally cpu;

  [[nodiscard]] std::int64_t calls() const { return gpu.calls + cpu.calls; }
  [[nodiscard]] double seconds() const { return gpu.seconds + cpu.seconds; }
};

// The row with that hash; null if it is new and there is no room, or `may_add` is false. Only the thread that adds it
// calls `fill`.
template <class Row, std::size_t size, class Fill>
Row* row_in(std::array<Row, size>& table, std::uint64_t hash, const Fill& fill, bool may_add = true) {
  constexpr std::size_t most_probes = 256;
  const std::uint64_t key = hash | 1;
  for (std::size_t probe = 0; probe < most_probes; ++probe) {
    Row& row = table[(key / 2 + probe) % size];
    std::uint64_t found = std::atomic_ref(row.key).load(std::memory_order_relaxed);
    if (found == 0 && !may_add) return nullptr;
    if (found == 0 && std::atomic_ref(row.key).compare_exchange_strong(found, key)) {
      fill(row);
      return &row;
    }
    if (found == key) return &row;
  }
  return nullptr;
}

// The same for `routine` and `variant`.
template <class Row, std::size_t size, class Fill>
Row* row_in(std::array<Row, size>& table, std::string_view routine, std::string_view variant, const Fill& fill,
            bool may_add = true) {
  const auto name_and_fill = [&](Row& row) {
    routine.copy(row.routine.data(), row.routine.size() - 1);
    fill(row);
  };
  const std::uint64_t hash = std::hash<std::string_view>()((Line() << routine << ' ' << variant).text());
  return row_in(table, hash, name_and_fill, may_add);
}

}  // namespace liftblas
