// All that the rest of the program sees of the GPU. unavailable.cpp stands in for it in a build
// without the CUDA toolkit.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "backends/backend.hpp"
#include "backends/limits.hpp"
#include "backends/minima_backend.hpp"

namespace swarmfit::gpu {

struct Gpu {
  int index = 0;
  std::string name;
  int architecture = 0;  // 90 for compute capability 9.0
  int multiprocessors = 0;
  std::size_t memory = 0;
  std::size_t shared_memory = 0;  // the most for one block
  int float64_ratio = 2;          // how many times as fast float32 is
  bool launches_cooperatively = true;
  bool has_watchdog = false;  // it drives a display, and ends a launch that takes seconds
};

struct Survey {
  std::vector<Gpu> gpus;
  std::string obstacle;  // why there are none
};

// It loads the driver the first time.
const Survey& survey();

// Starts the GPU. Returns why it cannot take a job that needs so many bytes, or nothing.
std::string start_obstacle(const Gpu& gpu, double bytes = 0);

// Starts it and loads the compiler, while the caller reads its input. Errors show at its first use.
[[nodiscard]] std::jthread start_early(int index);

// Using a GPU makes it the calling thread's current one. This puts the caller's own back.
class CallersGpu {
 public:
  CallersGpu();
  CallersGpu(const CallersGpu&) = delete;
  CallersGpu& operator=(const CallersGpu&) = delete;
  ~CallersGpu();  // NOLINT(performance-trivially-destructible): only without CUDA

  // Call it before the thread's GPU changes.
  static void remember();

 private:
  [[maybe_unused]] CallersGpu* outer_ = nullptr;
  std::optional<void*> context_;
};

// Why no kernel can be compiled for a job, so that only the general ones are left. Empty if one
// can. With an architecture, the compiler must also know that.
std::string compiler_obstacle(int architecture = 0);

// For batches of at most `rows`. Throws MachineError if there is no such GPU or it is too small.
std::unique_ptr<backends::Backend> make_backend(const Plan& plan, std::size_t rows, int index);

// Throws MachineError if there is no such GPU or no compiler.
std::unique_ptr<backends::MinimaBackend> make_minima_backend(const MeritProblem& problem,
                                                             Precision precision, int index);

// A function for the host that evaluates its points with the kernel. Throws MachineError if there
// is no such GPU.
BatchFunction through_gpu(KernelFunction kernel, std::size_t dimensions, int index);

// Throws MachineError if there is no such GPU or a result is wrong.
backends::Limits measure_limits(int index, Precision precision);

}  // namespace swarmfit::gpu
