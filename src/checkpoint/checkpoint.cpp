#include "checkpoint/checkpoint.hpp"

#include <utility>

#include "base/bytes.hpp"

namespace swarmfit::checkpoint {

void Checkpoint::import_version1(const Version1Job& job) {
  store_.upgrade([&](std::string bytes) { return to_bytes(import_piece(std::move(bytes), job)); },
                 [&](std::string bytes) { return to_bytes(import_work(std::move(bytes), job)); });
}

std::optional<Piece> Checkpoint::next_piece() {
  std::optional<Piece> piece;
  if (auto bytes = store_.next_piece()) from_bytes(*std::move(bytes), piece.emplace());
  return piece;
}

std::optional<Snapshot>& Checkpoint::resumed() {
  if (!std::exchange(has_read_snapshot_, true)) {
    std::string bytes = store_.snapshot();
    if (!bytes.empty()) from_bytes(std::move(bytes), resumed_.emplace());
  }
  return resumed_;
}

void Checkpoint::add_piece(const Piece& piece) {
  if (interrupt_) return;
  store_.add_piece(to_bytes(piece));
  offer();
}

void Checkpoint::offer(const TakeSnapshot& take) {
  const bool is_last = signal_ != nullptr && *signal_;
  if (is_last || store_.is_due(take != nullptr)) save(take);
  if (is_last) interrupt_ = true;
}

void Checkpoint::save(const TakeSnapshot& take) {
  if (interrupt_ || resumed()) return;
  store_.save([&] { return take ? to_bytes(take()) : std::string(); });
}

}  // namespace swarmfit::checkpoint
