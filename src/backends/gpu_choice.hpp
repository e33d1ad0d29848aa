// Whether `device: auto` takes the GPU, once a job is large enough to ask.
#pragma once

#include <functional>
#include <string>

#include "cuda/backend.hpp"
#include "problem/settings.hpp"

namespace swarmfit::backends {

struct GpuChoice {
  bool is_taken = false;
  std::string warning;  // if there is a GPU, but the job cannot use it
};

struct GpuNeeds {
  bool compiler = false;
  double bytes = 0;
};

inline constexpr int kMultiprocessorsOfH100 = 132;

// How many times as long as an H100 it takes for a large batch. Most GPUs for games and displays
// compute in float64 at 1/32 or 1/64 of their speed in float32, where an H100 does at 1/2.
double slowness(const gpu::Gpu& gpu, Precision precision);

// It loads the driver, and starts the first GPU if `is_faster` says so of it.
GpuChoice choose_gpu(const GpuNeeds& needs, const std::function<bool(const gpu::Gpu&)>& is_faster);

// The same for descents on a formula, which have no model of their time.
GpuChoice choose_gpu_for_descents(Precision precision);

}  // namespace swarmfit::backends
