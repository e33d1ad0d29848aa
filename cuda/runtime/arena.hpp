// One allocation for all the arrays of a back end. Allocating and freeing stall every stream, and
// pinning is slow, so a block that is given up is kept for the next job of the same size.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

namespace swarmfit::gpu {

enum class Memory : std::uint8_t { device, pinned };

// Call `take` for every array, then `allocate`, and then `take` again in the same order. No queued
// work may use it when it is destroyed.
class Arena {
 public:
  explicit Arena(Memory kind) : kind_(kind) {}

  // Null before `allocate`.
  template <class T>
  T* take(std::size_t count) {
    constexpr std::size_t kAlignment = 256;  // that of cudaMalloc
    char* const first = block_ && count > 0 ? block_.get() + used_ : nullptr;
    used_ += (count * sizeof(T) + kAlignment - 1) / kAlignment * kAlignment;
    return reinterpret_cast<T*>(first);
  }

  // The bytes are those that the last user left. Throws MachineError.
  void allocate();
  // The next `take` is at the start again.
  void rewind() { used_ = 0; }

  [[nodiscard]] void* data() const { return block_.get(); }
  [[nodiscard]] std::size_t used() const { return used_; }

 private:
  Memory kind_;
  std::shared_ptr<char> block_;
  std::size_t used_ = 0;
};

// Frees the blocks that are kept for the current GPU.
void release_kept_memory();

}  // namespace swarmfit::gpu
