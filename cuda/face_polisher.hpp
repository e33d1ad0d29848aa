// The memory that the polish kernel works in.
#pragma once

#include <cstddef>
#include <span>

#include "cuda/backend.hpp"
#include "cuda/kernels/polish.hpp"
#include "cuda/runtime/owners.hpp"
#include "swarmfit/math/pose_polish.hpp"

namespace swarmfit::gpu {

class FacePolisher {
 public:
  FacePolisher(const Problem& problem, const pose::Polish& settings, const Gpu& gpu,
               std::size_t capacity, const Queue& queue)
      : form_(problem.form),
        settings_(settings),
        record_size_(pose::record_size(settings.modes)),
        constants_(device_copy<double>(problem.constants, queue)),
        records_(device_array<double>(capacity * record_size_)),
        host_records_(pinned_array<double>(capacity * record_size_)) {
    const std::size_t scratch = polish_scratch_bytes(form_, settings_);
    if (scratch <= gpu.shared_memory) {
      prepare_polish(gpu.shared_memory);
    } else {
      spill_ = device_array<double>(kSpillingBlocks * scratch / sizeof(double));
    }
  }

  void run(int faces, int evaluations, const double* rows, const double* leaders, int pitch,
           const int* limits, const Queue& queue) {
    polish_faces({.form = form_,
                  .settings = settings_,
                  .faces = faces,
                  .evaluations = evaluations,
                  .constants = constants_.get(),
                  .rows = rows,
                  .leaders = leaders,
                  .pitch = pitch,
                  .limits = limits,
                  .records = records_.get(),
                  .spill = spill_.get()},
                 queue.get());
  }

  // The records are there once the queue has drained.
  std::span<const double> download(std::size_t faces, const Queue& queue) {
    copy(host_records_.get(), records_.get(), faces * record_size_, queue);
    return {host_records_.get(), faces * record_size_};
  }

 private:
  Form form_;
  pose::Polish settings_;
  std::size_t record_size_;
  DeviceArray<double> constants_;
  DeviceArray<double> records_;
  PinnedArray<double> host_records_;
  DeviceArray<double> spill_;
};

}  // namespace swarmfit::gpu
