// Device times for the phases of a run, and their names for a profiler.
#pragma once

#include <nvtx3/nvToolsExt.h>

#include <cstddef>
#include <vector>

#include "cuda/runtime/owners.hpp"

namespace swarmfit::gpu {

// Times queued work with events in its own stream, without making the host wait for it.
class EventTimer {
 public:
  explicit EventTimer(const Queue& queue) : queue_(queue.get()) {}

  // Runs `enqueue` inside an NVTX range. `total_ms` grows by its device time at the next `collect`.
  template <class Enqueue>
  void time(const char* name, double& total_ms, const Enqueue& enqueue) {
    if (pending_ == spans_.size()) spans_.push_back({make_event(), make_event(), nullptr});
    Span& span = spans_[pending_++];
    span.total_ms = &total_ms;
    const NvtxRange range(name);
    SWARMFIT_CUDA(cudaEventRecord(span.start.get(), queue_));
    enqueue();
    SWARMFIT_CUDA(cudaEventRecord(span.stop.get(), queue_));
  }

  // Waits for everything that was timed.
  void collect() {
    if (pending_ == 0) return;
    SWARMFIT_CUDA(cudaStreamSynchronize(queue_));
    for (std::size_t i = 0; i < pending_; ++i) {
      float elapsed = 0;
      SWARMFIT_CUDA(cudaEventElapsedTime(&elapsed, spans_[i].start.get(), spans_[i].stop.get()));
      *spans_[i].total_ms += elapsed;
    }
    pending_ = 0;
  }

 private:
  struct Span {
    Event start;
    Event stop;
    double* total_ms;
  };

  struct NvtxRange {
    explicit NvtxRange(const char* name) { nvtxRangePushA(name); }
    NvtxRange(const NvtxRange&) = delete;
    NvtxRange& operator=(const NvtxRange&) = delete;
    ~NvtxRange() { nvtxRangePop(); }
  };

  cudaStream_t queue_;
  std::vector<Span> spans_;
  std::size_t pending_ = 0;
};

}  // namespace swarmfit::gpu
