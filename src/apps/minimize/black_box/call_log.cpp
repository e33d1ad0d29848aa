#include "apps/minimize/black_box/call_log.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace swarmfit::black_box {
namespace {

constexpr std::size_t kMostLoggedBytes = std::size_t{128} << 20U;
constexpr std::size_t kValuesInABlock = 8192;

}  // namespace

// Adding 0 makes -0 the same as 0.
std::uint64_t HashIndex::hash_of(std::span<const double> values) {
  constexpr std::uint64_t kGolden = 0x9E3779B97F4A7C15U;
  std::uint64_t hash = 0;
  for (const double value : values) {
    hash = std::rotl((hash ^ std::bit_cast<std::uint64_t>(value + 0.0)) * kGolden, 29);
  }
  return hash * kGolden;
}

void HashIndex::add(std::uint64_t hash, std::int64_t number) {
  if (2 * ++size_ > slots_.size()) {
    size_ = 1;
    for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(2 * slots_.size()))) {
      if (slot.number >= 0) add(slot.hash, slot.number);
    }
  }
  std::size_t at = first_slot(hash);
  while (slots_[at].number >= 0) at = (at + 1) % slots_.size();
  slots_[at] = {hash, number};
}

void HashIndex::clear() {
  slots_.assign(std::max(kFewestSlots, std::bit_ceil(2 * size_)), {});
  size_ = 0;
}

bool CallLog::is_full() const { return bytes_ >= kMostLoggedBytes; }

std::size_t CallLog::rows_in_a_block() const { return kValuesInABlock / width_ + 1; }

void CallLog::add(const Record& record, std::span<const double> values) {
  if (is_full()) return;
  bytes_ +=
      2 * sizeof(Row) + record.message.size() + sizeof(double) * (width_ + record.outputs.size());
  if (size() % rows_in_a_block() == 0) blocks_.emplace_back().reserve(rows_in_a_block() * width_);
  blocks_.back().insert(blocks_.back().end(), values.begin(), values.end());
  if (!record.message.empty()) messages_[size()] = record.message;
  if (!record.outputs.empty()) {
    outputs_.resize(size());
    outputs_.push_back(record.outputs);
  }
  rows_.push_back({record.call, record.cost, record.seconds, record.status});
}

std::span<const double> CallLog::values_at(std::size_t place) const {
  return std::span(blocks_[place / rows_in_a_block()])
      .subspan(place % rows_in_a_block() * width_, width_);
}

Record CallLog::at(std::size_t place) const {
  const Row& row = rows_[place];
  const std::span<const double> values = values_at(place);
  Record record{row.call, row.status,  row.cost, {values.begin(), values.end()},
                {},       row.seconds, {}};
  if (place < outputs_.size()) record.outputs = outputs_[place];
  if (const auto found = messages_.find(place); found != messages_.end())
    record.message = found->second;
  return record;
}

std::vector<Record> CallLog::records() const {
  std::vector<Record> all(size());
  for (std::size_t place = 0; place < all.size(); ++place) all[place] = at(place);
  return all;
}

std::vector<std::size_t> CallLog::find(std::span<const double> values, std::uint64_t hash) {
  for (; indexed_ < size(); ++indexed_) {
    index_.add(HashIndex::hash_of(values_at(indexed_)), static_cast<std::int64_t>(indexed_));
  }
  std::vector<std::size_t> found;
  index_.visit(hash, [&](std::size_t place) {
    if (std::ranges::equal(values_at(place), values)) found.push_back(place);
  });
  std::ranges::sort(found);
  return found;
}

}  // namespace swarmfit::black_box
