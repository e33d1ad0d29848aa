// The polish of a batch of faces: pose::Polisher, with a warp as the team of each.

#include <algorithm>

#include "cuda/kernels/warp_team.cuh"
#include "cuda/polisher.hpp"
#include "cuda/runtime/owners.hpp"
#include "portable/models/pose_polish.hpp"

namespace swarmfit::gpu {
namespace {

using Polisher = pose::Polisher<WarpTeam>;

struct FaceBatch : PolishBatch {
  Form form;
  pose::Polish settings;
  double* spill;  // scratch for each block, if it does not fit in shared memory
};

// Blocks that run at a time when they spill.
constexpr int kSpillingBlocks = 512;

SWARMFIT_MATH int jacobian_size(const pose::Polish& settings) {
  return WarpTeam::scratch_size(pose::kShape + settings.modes + 1);
}

// Even, to keep the next block's Jacobian aligned.
SWARMFIT_MATH int scratch_size(const Form& form, const pose::Polish& settings) {
  return (jacobian_size(settings) + Polisher::scratch_size(form, settings) + 1) / 2 * 2;
}

// Faces take unequal numbers of steps, so each warp is a block, and leaves when it is done.
template <bool kSpills>
__global__ void __launch_bounds__(kWarp) polish_kernel(const __grid_constant__ FaceBatch batch) {
  extern __shared__ __align__(16) double shared[];  // NOLINT(modernize-avoid-c-arrays)
  const Form& form = batch.form;
  double* scratch =
      kSpills ? batch.spill + Index{blockIdx.x} * scratch_size(form, batch.settings) : shared;
  WarpTeam team(scratch);
  for (Index face = blockIdx.x; face < batch.swarms; face += gridDim.x) {
    if (batch.limits[face] < 0) continue;
    Polisher(team, form, batch.settings, batch.constants, scratch + jacobian_size(batch.settings))
        .run(batch.rows + face * form.row_size(), batch.leaders + face * batch.pitch,
             batch.evaluations, batch.records + face * pose::polished_size(batch.settings));
  }
}

}  // namespace

GpuPolisher make_face_polisher(const Form& form, const pose::Polish& settings, const Gpu& gpu) {
  const std::size_t bytes = scratch_size(form, settings) * sizeof(double);
  std::shared_ptr<double> spill;
  if (bytes <= gpu.shared_memory) {
    SWARMFIT_CUDA(cudaFuncSetAttribute(polish_kernel<false>,
                                       cudaFuncAttributeMaxDynamicSharedMemorySize,
                                       static_cast<int>(gpu.shared_memory)));
  } else {
    spill = device_array<double>(kSpillingBlocks * bytes / sizeof(double));
  }
  return [form, settings, bytes, spill](const PolishBatch& rows, void* queue) {
    const FaceBatch batch{rows, form, settings, spill.get()};
    auto* const stream = static_cast<cudaStream_t>(queue);
    if (spill) {
      polish_kernel<true>
          <<<std::min(batch.swarms, int{kSpillingBlocks}), kWarp, 0, stream>>>(batch);
    } else {
      polish_kernel<false><<<batch.swarms, kWarp, bytes, stream>>>(batch);
    }
    SWARMFIT_CUDA(cudaGetLastError());
  };
}

}  // namespace swarmfit::gpu
