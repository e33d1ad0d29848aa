// The ways in which a GPU can run a plan.
#pragma once

#include <vector>

#include "cuda/jit/layout.hpp"

namespace swarmfit::test {

// Every kernel that can run the plan, and the block kernel also as arranged for a large batch.
inline std::vector<gpu::Shape> shapes_for(const Plan& plan, const gpu::Gpu& device) {
  using gpu::Kernel;
  Plan large = plan;
  large.problem.rows = 1000000;
  std::vector<gpu::Shape> shapes;
  for (const auto& shape :
       {gpu::shape_for(Kernel::general, plan, device), gpu::shape_for(Kernel::block, plan, device),
        gpu::shape_for(Kernel::block, large, device), gpu::shape_for(Kernel::grid, plan, device),
        gpu::shape_for(Kernel::stream, plan, device)}) {
    if (shape) shapes.push_back(*shape);
  }
  return shapes;
}

}  // namespace swarmfit::test
