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
  // Workers queue up for the driver, so a phase starts at the event that ended the one before.
  template <class Enqueue>
  void time(const char* name, double& total_ms, const Enqueue& enqueue) {
    const NvtxRange range(name);
    if (totals_.empty()) record(0);
    enqueue();
    record(totals_.size() + 1);
    totals_.push_back(&total_ms);
  }

  // Waits for everything that was timed.
  void collect() {
    if (totals_.empty()) return;
    SWARMFIT_CUDA(cudaStreamSynchronize(queue_));
    for (std::size_t first = 0, end = 1; first < totals_.size(); first = end++) {
      while (end < totals_.size() && totals_[end] == totals_[first]) ++end;
      float elapsed = 0;
      SWARMFIT_CUDA(cudaEventElapsedTime(&elapsed, events_[first].get(), events_[end].get()));
      *totals_[first] += elapsed;
    }
    totals_.clear();
  }

 private:
  struct NvtxRange {
    explicit NvtxRange(const char* name) { nvtxRangePushA(name); }
    NvtxRange(const NvtxRange&) = delete;
    NvtxRange& operator=(const NvtxRange&) = delete;
    ~NvtxRange() { nvtxRangePop(); }
  };

  void record(std::size_t event) {
    if (event == events_.size()) events_.push_back(make_event());
    SWARMFIT_CUDA(cudaEventRecord(events_[event].get(), queue_));
  }

  cudaStream_t queue_;
  // Phase i lies between events i and i + 1.
  std::vector<Event> events_;
  std::vector<double*> totals_;
};

}  // namespace swarmfit::gpu
