#include "checkpoint/checkpoint.hpp"

#include <cereal/types/deque.hpp>
#include <utility>

#include "base/bytes.hpp"

namespace swarmfit::checkpoint {

Checkpoint::Checkpoint(CheckpointStore& store, const std::atomic<bool>* signal)
    : store_(store), signal_(signal) {
  if (std::string bytes = store.work_in_flight(); !bytes.empty())
    from_bytes(std::move(bytes), saved_);
}

void Checkpoint::offer() {
  const bool is_last = signal_ != nullptr && *signal_;
  if (is_last || store_.is_due(!layers_.empty())) save();
  if (is_last) interrupt_ = true;
}

void Checkpoint::save() {
  // Until every saved layer is back, this run knows less than the file.
  if (interrupt_ || !saved_.empty()) return;
  store_.save([&] {
    std::deque<std::string> parts;
    for (const Layer& layer : layers_) {
      parts.push_back(layer.key);
      parts.push_back(layer.save());
    }
    return parts.empty() ? std::string() : to_bytes(parts);
  });
}

void Checkpoint::add_piece(std::string bytes) {
  if (interrupt_) return;
  saved_.clear();
  store_.add_piece(std::move(bytes));
  offer();
}

std::optional<std::string> Checkpoint::push(Layer layer) {
  std::optional<std::string> bytes;
  if (!saved_.empty() && saved_[0] == layer.key) {
    bytes = std::move(saved_[1]);
    saved_.erase(saved_.begin(), saved_.begin() + 2);
  } else {
    saved_.clear();  // other threads or ranks have cut the work up differently
  }
  layers_.push_back(std::move(layer));
  return bytes;
}

}  // namespace swarmfit::checkpoint
