// A GPU's side of backends/executor.hpp. This header needs no CUDA toolkit.
//
// All its work goes to the calling thread's own stream, which follows the default stream.
#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "problem/elements.hpp"

namespace swarmfit::pose {
struct PackFaces;
struct SelectInliers;
struct DescribeFaces;
}  // namespace swarmfit::pose

namespace swarmfit::fit {
struct PackCurves;
struct DescribeCurves;
}  // namespace swarmfit::fit

namespace swarmfit::gpu {

class StageMemory {
 public:
  virtual ~StageMemory() = default;

  virtual void clear() = 0;
  virtual void* allocate(std::size_t bytes) = 0;
  virtual const void* upload(std::span<const std::byte> bytes) = 0;
  virtual const double* widen(const Elements& elements) = 0;
  virtual void download(const void* from, std::span<std::byte> into) = 0;
  virtual void wait() = 0;
};

// It makes that GPU the thread's current one.
std::unique_ptr<StageMemory> make_stage_memory(int index);

void launch_stage(const pose::PackFaces& stage, std::size_t rows);
void launch_stage(const pose::SelectInliers& stage, std::size_t rows);
void launch_stage(const pose::DescribeFaces& stage, std::size_t rows);
void launch_stage(const fit::PackCurves& stage, std::size_t rows);
void launch_stage(const fit::DescribeCurves& stage, std::size_t rows);

// From bytes on the GPU that have the elements' type.
void launch_widening(const Elements& elements, const void* bytes, double* into);

}  // namespace swarmfit::gpu
