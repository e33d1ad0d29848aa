// Which kernel runs a job, and how its threads are arranged.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>

#include "cuda/backend.hpp"
#include "cuda/kernels/shape.hpp"
#include "cuda/polisher.hpp"

namespace swarmfit::gpu {

struct ModuleData;

// It depends on the whole job and never on a chunk, because it sets the order of sums.
Shape choose_shape(const Plan& plan, const Gpu& gpu);

// The best arrangement for one kernel, if that kernel can run the job at all.
std::optional<Shape> shape_for(Kernel kernel, const Plan& plan, const Gpu& gpu);

// How many blocks the compiler is to leave registers for.
int blocks_per_multiprocessor(const Plan& plan, const Shape& shape);

// The threads that share a curve's points in its polish: one, or a warp.
int polish_lanes(const Problem& problem, const FitProgram& program);
// The numbers in device memory that each warp of it works in.
int polish_array_size(const Problem& problem, const FitProgram& program);

// The blocks of a kernel whose warps take the `tasks` in turn, and keep so many numbers of arrays.
unsigned blocks_with_arrays(const Gpu& gpu, std::size_t tasks, std::size_t warps_in_block,
                            std::size_t numbers_of_block);

// The CUDA source of the kernels that must be compiled for a search: `advance_job` and, for a
// formula, `evaluate_job`. Empty if the precompiled ones are enough.
std::string kernel_source(const Shape& shape, const Plan& plan);

// What that source leaves out: a formula's data and bounds.
ModuleData kernel_data(const Shape& shape, const Plan& plan);

// Whether the bounds stay out of the source. A fit's are part of its program anyway.
bool uploads_intervals(const Problem& problem);

// The source of a fit's `polish_job`.
std::string polish_source(const Problem& problem, const FitProgram& program);

// With a shape of the caller's choice.
std::unique_ptr<backends::Backend> make_backend(const Plan& plan, std::size_t rows, const Gpu& gpu,
                                                const Shape& shape);

}  // namespace swarmfit::gpu
