#include "cuda/runtime/arena.hpp"

#include <algorithm>
#include <list>
#include <map>
#include <mutex>
#include <utility>

#include "cuda/runtime/context.hpp"
#include "cuda/runtime/owners.hpp"

namespace swarmfit::gpu {
namespace {

// Enough for the workers of one large job.
constexpr std::size_t kMostKeptBytes = std::size_t{1} << 30U;

struct KeptBlock {
  Memory kind;
  std::size_t bytes;
  std::shared_ptr<char> memory;
};

// The blocks of one context, with the newest first.
class KeptBlocks {
 public:
  // These are never destroyed, since the runtime may be gone before them when the program ends.
  static KeptBlocks& of_current_context() {
    static std::mutex mutex;
    static auto& all = *new std::map<unsigned long long, KeptBlocks>;
    const std::scoped_lock lock(mutex);
    return all[current_context_id()];
  }

  std::shared_ptr<char> take(Memory kind, std::size_t bytes) {
    const std::scoped_lock lock(mutex_);
    const auto found = std::ranges::find_if(blocks_, [&](const KeptBlock& block) {
      return block.kind == kind && block.bytes == bytes;
    });
    if (found == blocks_.end()) return nullptr;
    std::shared_ptr<char> memory = std::move(found->memory);
    blocks_.erase(found);
    bytes_ -= bytes;
    return memory;
  }

  void keep(KeptBlock block) {
    if (block.bytes > kMostKeptBytes) return;
    {
      const std::scoped_lock lock(mutex_);
      bytes_ += blocks_.emplace_front(std::move(block)).bytes;
    }
    shrink_to(kMostKeptBytes);
  }

  void shrink_to(std::size_t bytes) {
    const std::scoped_lock lock(mutex_);
    for (; bytes_ > bytes; blocks_.pop_back()) bytes_ -= blocks_.back().bytes;
  }

 private:
  std::mutex mutex_;
  std::list<KeptBlock> blocks_;
  std::size_t bytes_ = 0;
};

}  // namespace

void Arena::allocate() {
  const std::size_t bytes = std::exchange(used_, 0);
  KeptBlocks& kept = KeptBlocks::of_current_context();
  KeptBlock block{kind_, bytes, kept.take(kind_, bytes)};
  if (!block.memory && kind_ == Memory::device) block.memory = device_array<char>(bytes);
  if (!block.memory && kind_ == Memory::pinned) block.memory = pinned_array<char>(bytes);
  block_ = {block.memory.get(), [&kept, block](char* /*memory*/) { kept.keep(block); }};
}

void release_kept_memory() { KeptBlocks::of_current_context().shrink_to(0); }

}  // namespace swarmfit::gpu
