// The stages before and after a chunk's searches, with a thread or a warp for each row.

#include <cuda_fp16.h>

#include <cstdint>

#include "cuda/kernels/warp_team.cuh"
#include "cuda/runtime/check.hpp"
#include "cuda/stages.hpp"
#include "portable/models/fit_results.hpp"
#include "portable/models/pose_consensus.hpp"
#include "portable/models/pose_results.hpp"

namespace swarmfit::gpu {
namespace {

constexpr int kStageThreads = 128;

template <class Stage>
constexpr int kLanesOfARow = Stage::kHasTeams ? kWarp : 1;

template <class Stage>
__global__ void __launch_bounds__(kStageThreads)
    stage_kernel(const __grid_constant__ Stage stage, Index rows) {
  const Index row = (Index{blockIdx.x} * kStageThreads + threadIdx.x) / kLanesOfARow<Stage>;
  if (row >= rows) return;
  if constexpr (Stage::kHasTeams) {
    stage.template run<WarpTeam>(static_cast<int>(row));
  } else {
    stage.run(static_cast<int>(row));
  }
}

template <class Stage>
void launch(const Stage& stage, std::size_t rows) {
  if (rows == 0) return;
  const auto blocks = static_cast<unsigned>((rows * kLanesOfARow<Stage> - 1) / kStageThreads + 1);
  stage_kernel<<<blocks, kStageThreads, 0, cudaStreamPerThread>>>(stage, static_cast<Index>(rows));
  SWARMFIT_CUDA(cudaGetLastError());
}

template <class Number>
struct Widen {
  static constexpr bool kHasTeams = false;

  const Number* numbers;
  double* into;

  __device__ void run(int i) const {
    if constexpr (std::is_same_v<Number, __half>) {
      into[i] = __half2float(numbers[i]);
    } else {
      into[i] = static_cast<double>(numbers[i]);
    }
  }
};

// With the one of these types that has the elements' size.
template <class... Numbers>
// NOLINTNEXTLINE(readability-non-const-parameter): the kernel writes through it
void widen_as(const Elements& elements, const void* bytes, double* into) {
  const auto attempt = [&]<class Number>(const Number* numbers) {
    if (sizeof(Number) == elements.size) launch(Widen<Number>{numbers, into}, elements.count);
  };
  (attempt(static_cast<const Numbers*>(bytes)), ...);
}

}  // namespace

void launch_stage(const pose::PackFaces& stage, std::size_t rows) { launch(stage, rows); }
void launch_stage(const pose::SelectInliers& stage, std::size_t rows) { launch(stage, rows); }
void launch_stage(const pose::DescribeFaces& stage, std::size_t rows) { launch(stage, rows); }
void launch_stage(const fit::PackCurves& stage, std::size_t rows) { launch(stage, rows); }
void launch_stage(const fit::DescribeCurves& stage, std::size_t rows) { launch(stage, rows); }

void launch_widening(const Elements& elements, const void* bytes, double* into) {
  if (elements.kind == 'f') {
    widen_as<__half, float>(elements, bytes, into);
  } else if (elements.kind == 'i') {
    widen_as<std::int8_t, std::int16_t, std::int32_t, std::int64_t>(elements, bytes, into);
  } else {
    widen_as<std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t>(elements, bytes, into);
  }
}

}  // namespace swarmfit::gpu
