// Which kernel runs a job, and how its threads are arranged.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>

#include "cuda/backend.hpp"
#include "cuda/kernels/shape.hpp"

namespace swarmfit::gpu {

// It depends on the whole job and never on a chunk, because it sets the order of sums.
Shape choose_shape(const Plan& plan, const Gpu& gpu);

// The best arrangement for one kernel, if that kernel can run the job at all.
std::optional<Shape> shape_for(Kernel kernel, const Plan& plan, const Gpu& gpu);

// How many blocks the compiler is to leave registers for.
int blocks_per_multiprocessor(const Plan& plan, const Shape& shape);

// The CUDA source of the kernel `advance_job` for a shape.
std::string kernel_source(const Shape& shape, const Plan& plan);

// With a shape of the caller's choice.
std::unique_ptr<Backend> make_backend(const Plan& plan, std::size_t rows, const Gpu& gpu,
                                      const Shape& shape);

}  // namespace swarmfit::gpu
