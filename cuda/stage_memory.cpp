// The device memory of a chunk's stages, and the copies to and from it.
#include <algorithm>
#include <cstring>
#include <vector>

#include "cuda/runtime/arena.hpp"
#include "cuda/runtime/devices.hpp"
#include "cuda/runtime/owners.hpp"
#include "cuda/stages.hpp"

namespace swarmfit::gpu {
namespace {

// Allocating stalls every stream, so one slab is enough for the usual chunk.
constexpr std::size_t kSlabBytes = 32 << 20;
// The driver copies unpinned memory for one thread at a time. So copies pass through a pinned
// buffer, which is small because pinning is slow.
constexpr std::size_t kPinnedBytes = 2 << 20;

class Slab {
 public:
  Slab(Memory kind, std::size_t bytes) : arena_(kind) {
    arena_.take<char>(bytes);
    bytes_ = arena_.used();
    arena_.allocate();
  }

  [[nodiscard]] std::size_t room() const { return bytes_ - arena_.used(); }
  char* take(std::size_t bytes) { return arena_.take<char>(bytes); }
  void clear() { arena_.rewind(); }

 private:
  Arena arena_;
  std::size_t bytes_ = 0;
};

class CudaStageMemory final : public StageMemory {
 public:
  CudaStageMemory() = default;
  CudaStageMemory(const CudaStageMemory&) = delete;
  CudaStageMemory& operator=(const CudaStageMemory&) = delete;
  // The next user of the memory must not meet our kernels in it.
  ~CudaStageMemory() override { static_cast<void>(cudaStreamSynchronize(cudaStreamPerThread)); }

  void clear() override { std::ranges::for_each(slabs_, &Slab::clear); }

  void* allocate(std::size_t bytes) override {
    for (Slab& slab : slabs_) {
      if (bytes <= slab.room()) return slab.take(bytes);
    }
    return slabs_.emplace_back(Memory::device, std::max(bytes, kSlabBytes)).take(bytes);
  }

  const void* upload(std::span<const std::byte> bytes) override {
    return upload(bytes.size(), [&](std::size_t first, std::span<char> into) {
      std::memcpy(into.data(), &bytes[first], into.size());
    });
  }

  const double* widen(const Elements& elements) override {
    const std::size_t bytes = elements.count * elements.size;
    void* const own = elements.on_gpu == nullptr ? upload(bytes, elements.read) : allocate(bytes);
    // The array may be on another GPU, where our kernel cannot read it.
    if (elements.on_gpu != nullptr) queue_copy(own, elements.on_gpu, bytes);
    if (elements.kind == 'f' && elements.size == sizeof(double)) return static_cast<double*>(own);
    auto* const wide = static_cast<double*>(allocate(elements.count * sizeof(double)));
    launch_widening(elements, own, wide);
    return wide;
  }

  void download(const void* from, std::span<std::byte> into) override {
    in_pieces(into.size(), [&](std::size_t first, std::span<char> pinned) {
      queue_copy(pinned.data(), static_cast<const char*>(from) + first, pinned.size());
      arriving_.emplace_back(pinned, &into[first]);
    });
  }

  void wait() override {
    SWARMFIT_CUDA(cudaStreamSynchronize(cudaStreamPerThread));
    for (const auto& [pinned, target] : arriving_)
      std::memcpy(target, pinned.data(), pinned.size());
    arriving_.clear();
    pinned_.clear();
  }

 private:
  static void queue_copy(void* to, const void* from, std::size_t bytes) {
    SWARMFIT_CUDA(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, cudaStreamPerThread));
  }

  void in_pieces(std::size_t bytes, const auto& pass) {
    for (std::size_t first = 0; first < bytes; first += kPinnedBytes) {
      const std::size_t piece = std::min(bytes - first, kPinnedBytes);
      if (piece > pinned_.room()) wait();
      pass(first, std::span(pinned_.take(piece), piece));
    }
  }

  void* upload(std::size_t bytes, const auto& read) {
    auto* const target = static_cast<char*>(allocate(bytes));
    in_pieces(bytes, [&](std::size_t first, std::span<char> pinned) {
      read(first, pinned);
      queue_copy(target + first, pinned.data(), pinned.size());
    });
    return target;
  }

  Slab pinned_{Memory::pinned, kPinnedBytes};
  std::vector<Slab> slabs_;
  std::vector<std::pair<std::span<char>, std::byte*>> arriving_;
};

}  // namespace

std::unique_ptr<StageMemory> make_stage_memory(int index) {
  open_gpu(index);
  return std::make_unique<CudaStageMemory>();
}

}  // namespace swarmfit::gpu
