// The kernel that runs pose::Polisher with a warp as its team.
#include "cuda/kernels/polish.hpp"

#include <algorithm>

#include "cuda/kernels/warp_team.cuh"
#include "cuda/runtime/check.hpp"
#include "portable/models/pose_polish.hpp"

namespace swarmfit::gpu {
namespace {

using Polisher = pose::Polisher<WarpTeam>;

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
             batch.evaluations, batch.records + face * pose::record_size(batch.settings.modes));
  }
}

}  // namespace

std::size_t polish_scratch_bytes(const Form& form, const pose::Polish& settings) {
  return scratch_size(form, settings) * sizeof(double);
}

void prepare_polish(std::size_t shared_bytes) {
  SWARMFIT_CUDA(cudaFuncSetAttribute(polish_kernel<false>,
                                     cudaFuncAttributeMaxDynamicSharedMemorySize,
                                     static_cast<int>(shared_bytes)));
}

void polish_faces(const FaceBatch& batch, cudaStream_t stream) {
  if (batch.spill != nullptr) {
    polish_kernel<true><<<std::min(batch.swarms, kSpillingBlocks), kWarp, 0, stream>>>(batch);
  } else {
    const std::size_t shared = polish_scratch_bytes(batch.form, batch.settings);
    polish_kernel<false><<<batch.swarms, kWarp, shared, stream>>>(batch);
  }
  SWARMFIT_CUDA(cudaGetLastError());
}

}  // namespace swarmfit::gpu
