// All that the rest of the program sees of the GPU. unavailable.cpp stands in for it in a build
// without the CUDA toolkit.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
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
};

struct Survey {
  std::vector<Gpu> gpus;
  std::string obstacle;  // why there are none
};

Survey survey();

// Why no kernel can be compiled for a job, so that only the general ones are left. Empty if one
// can.
std::string compiler_obstacle();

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
