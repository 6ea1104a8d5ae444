#include "gpu/keeping/keeper.hpp"

#include <sys/random.h>

#include "gpu/script.hpp"

namespace liftblas {
namespace {

Store& store_of(Run& run) { return run.engine().device(0).store(); }

Glimpse glimpse_of(Run& run, const HostBlock& matrix) {
  run.enter_access();
  const Glimpse glimpse(matrix);
  run.access().leave();
  return glimpse;
}

DeviceMatrix on_card(const Store::Entry& entry, Type type) {
  return {entry.view(), entry.block, entry.block.element_size, type};
}

}  // namespace

Candidate::Verdict Candidate::compare_more(Run& run) {
  if (verdict_ != Verdict::pending) return verdict_;
  if (!on_host_->advance_along(run, on_card_->digests)) return verdict_ = Verdict::different;
  return verdict_ = on_host_->is_done() ? Verdict::same : Verdict::pending;
}

bool Candidate::proves_same(Run& run) {
  while (compare_more(run) == Verdict::pending) continue;
  return verdict_ == Verdict::same;
}

void Keeper::begin(const KeepingRequest& request, KeepingReport& report) {
  request_ = {};
  report_ = &report;
  witnessed_.reset();
  if (!key_ && request.least_bytes < INT64_MAX) {
    auto key = std::make_unique<HashKey>();
    if (getrandom(key->data(), sizeof *key, GRND_NONBLOCK) == sizeof *key) key_ = std::move(key);
  }
  if (key_) request_ = request;
}

bool Keeper::is_counted_on(const HostBlock& input) const {
  return request_.proof != Proof::none && is_same_view(request_.input, input);
}

bool Keeper::expect(Run& run, const HostBlock& input) const {
  if (!is_worth_keeping(input)) return false;
  const bool has_copy = !store_of(run).is_empty() && store_of(run).want(input, glimpse_of(run, input));
  return has_copy || is_counted_on(input);
}

std::optional<Store::Entry> Keeper::take_copy(Script& script, const HostBlock& input) {
  Store& store = store_of(script.run());
  if (store.is_empty()) return {};
  const Glimpse glimpse = glimpse_of(script.run(), input);
  const auto is_like = [&](const Store::Entry& entry) { return entry.is_like(input, glimpse); };
  std::optional<Store::Entry> entry =
      store.take([&](const Store::Entry& each) { return each.block.data == input.data && is_like(each); });
  if (entry || (entry = store.take(is_like))) return entry;

  // A part is copied out, so that it lies as it would after an upload, and gives the same bits.
  std::optional<Store::Entry> parent =
      store.take([&](const Store::Entry& each) { return each.place_of(input).has_value(); });
  if (!parent) return {};
  const DeviceMatrix part = script.scratch(input.rows, input.cols);
  script.step(steps::Copy{Op::none, on_card(*parent, script.type()).block(*parent->place_of(input)), part});
  store.put(std::move(*parent));
  return Store::Entry{input, glimpse, script.take_last_buffer()};
}

std::shared_ptr<const Contents> Keeper::hash_on_card(Script& script, Store::Entry& entry, Mask mask) const {
  for (const std::shared_ptr<const Contents>& known : entry.contents) {
    if (known->mask == mask) return known;
  }
  const Script::Temporaries temporaries(script);
  const auto contents = std::make_shared<Contents>(Contents{mask});
  contents->digests.resize(static_cast<std::size_t>(HashTiles(entry.block, entry.block.element_size).count));
  const DeviceMatrix key = script.scratch_indices(sizeof *key_ / sizeof(Index)),
                     digests = script.scratch_indices(4 * std::ssize(contents->digests));
  script.put(key_->data(), key);
  script.step(steps::Hash{mask.part, mask.skips_diagonal ? Diag::unit : Diag::non_unit, on_card(entry, script.type()),
                          key.data(), digests.data()});
  script.fetch(digests, contents->digests.data());
  return entry.contents.emplace_back(contents);
}

std::optional<Candidate> Keeper::find(Script& script, const HostBlock& input, Scan* scan) {
  if (!is_worth_keeping(input)) return {};
  const bool is_witnessed = is_counted_on(input);
  if (is_witnessed && !witnessed_)
    witnessed_ = witness_.contents_of(script.run(), *key_, script.type(), request_, *report_);
  std::optional<Store::Entry> entry = take_copy(script, input);
  if (!entry) return {};
  Candidate candidate;
  candidate.on_card_ = hash_on_card(script, *entry, input.mask);
  if (!is_witnessed) {
    candidate.on_host_ = std::make_unique<HostHash>(input, *key_, scan);
  } else if (candidate.on_card_ == witnessed_ || candidate.on_card_->digests == witnessed_->digests) {
    std::ranges::replace(entry->contents, candidate.on_card_, witnessed_);
    if (scan != nullptr) scan->add(witnessed_->extremes);
    candidate.verdict_ = Candidate::Verdict::same;
  } else {
    return {};
  }
  candidate.entry = std::move(*entry);
  return candidate;
}

void Keeper::note_use(const HostBlock& input) const {
  report_->kept_bytes += referenced_bytes_of(input);
  report_->proof = std::max(report_->proof, Proof::hash);
}

void Keeper::keep(Run& run, const HostBlock& matrix, Store::Entry entry, bool is_result) const {
  const bool has_moved = entry.block.data != matrix.data || entry.block.ld != matrix.ld;
  if (has_moved) entry.read_after = {};
  // A copy that has served a triangle may hold more.
  if (has_moved || entry.contents.empty()) {
    entry.block = matrix;
    entry.glimpse = glimpse_of(run, matrix);
  }
  entry.is_result = is_result;
  entry.is_counted_on |= is_counted_on(matrix);
  store_of(run).put(std::move(entry));
}

}  // namespace liftblas
