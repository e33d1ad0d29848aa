#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "base/bytes.hpp"
#include "checkpoint/checkpoint.hpp"

namespace swarmfit::checkpoint {

// While it lives, its variables are part of every save. If an earlier run saved the same work,
// which its name and its `place` identify, they get the values that they had then.
// Without a checkpoint it does nothing.
class Kept {
 public:
  template <class Place, class... Variables>
  Kept(Checkpoint* checkpoint, std::string_view name, const Place& place, Variables&... variables) {
    if (checkpoint == nullptr || checkpoint->is_blind()) return;
    std::optional<std::string> saved = checkpoint->push(
        {std::string(name) + to_bytes(place), [&] { return to_bytes(variables...); }});
    checkpoint_ = checkpoint;
    was_restored_ = saved.has_value();
    if (saved) from_bytes(*std::move(saved), variables...);
  }

  Kept(const Kept&) = delete;
  Kept& operator=(const Kept&) = delete;
  ~Kept() {
    if (checkpoint_ != nullptr) checkpoint_->pop();
  }

  [[nodiscard]] bool was_restored() const { return was_restored_; }

 private:
  Checkpoint* checkpoint_ = nullptr;
  bool was_restored_ = false;
};

}  // namespace swarmfit::checkpoint
