#include "engine/store.hpp"

namespace liftblas {
namespace {

// Of each kind: those that are counted on, and the rest.
constexpr Index most_entries = 16;

bool covers(Mask held, Mask wanted) {
  return held.part == Uplo::full || (held.part == wanted.part && (wanted.skips_diagonal || !held.skips_diagonal));
}

}  // namespace

bool Store::Entry::is_like(const HostBlock& wanted, const Glimpse& seen) const {
  return block.element_size == wanted.element_size && whole(block) == whole(wanted) &&
         covers(block.mask, wanted.mask) && glimpse.agrees_with(seen);
}

// A blocked algorithm goes on with parts of its last result, after it has changed them.
std::optional<Rect> Store::Entry::place_of(const HostBlock& wanted) const {
  const Index bytes = reinterpret_cast<Index>(wanted.data) - reinterpret_cast<Index>(block.data);
  if (is_result || block.mask.part != Uplo::full || block.ld != wanted.ld ||
      block.element_size != wanted.element_size || bytes < 0 || bytes % block.element_size != 0)
    return {};
  const Index row = bytes / block.element_size % block.ld, col = bytes / block.element_size / block.ld;
  const Rect place{{row, row + wanted.rows}, {col, col + wanted.cols}};
  return whole(block).contains(place) && place != whole(block) ? std::optional(place) : std::nullopt;
}

void Store::put(Entry entry) {
  std::erase_if(entries_, [&](const Entry& old) { return is_same_view(old.block, entry.block); });
  if (std::ranges::count(entries_, entry.is_counted_on, &Entry::is_counted_on) == most_entries)
    entries_.erase(std::ranges::find(entries_, entry.is_counted_on, &Entry::is_counted_on));
  entries_.push_back(std::move(entry));
}

bool Store::want(const HostBlock& wanted, const Glimpse& seen) {
  bool has_any = false;
  for (Entry& entry : entries_) {
    if (entry.is_like(wanted, seen) || entry.place_of(wanted)) has_any = entry.is_wanted = true;
  }
  return has_any;
}

void Store::note_end_of_run() {
  for (Entry& entry : entries_) entry.is_wanted = false;
}

// All at once, so that calls whose operands never repeat find their memory as they would without a store.
bool Store::evict_unwanted() {
  return std::erase_if(entries_, [](const Entry& entry) { return !entry.is_counted_on && !entry.is_wanted; }) > 0;
}

bool Store::evict_oldest() {
  if (entries_.empty()) return false;
  entries_.erase(entries_.begin());
  return true;
}

}  // namespace liftblas
