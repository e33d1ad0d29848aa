// The search of a fit whose model is differential equations. A warp takes a search, with a lane for
// each parameter's slopes, and appends the solution to its own copy of the curve's row.
//
// Beyond what curve_polish.cuh asks, `Fit` has `System`, `kIsLikelihood`,
// and where the row has its constants, its length, its variables and its order.
#pragma once

#include "cuda/kernels/curve_polish.cuh"
#include "cuda/kernels/equations.cuh"

namespace swarmfit::gpu {

__device__ __forceinline__ double clock_ms() {
  unsigned long long nanoseconds = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(nanoseconds));
  return 1e-6 * static_cast<double>(nanoseconds);
}

template <class Fit>
struct EquationsModel {
  using System = typename Fit::System;
  static constexpr bool kInThread = Fit::kSize <= kMostParametersInThreadWithEquations;
  static constexpr int kLines = System::frame().states * (1 + System::kDirections);
  // The formula's own arrays follow the completed row.
  static constexpr int kCompleted = Fit::form().row_size() + kLines * Fit::form().stride;

  const double* constants;
  const double* row;
  double* completed;
  double deadline_ms = 0;

  // Hidden from the compiler, which would spend many seconds on unrolling the linear algebra.
  __device__ static int size() {
    int size = Fit::kSize;
    asm("" : "+r"(size));
    return size;
  }
  __device__ static int searched() { return size(); }
  __device__ static constexpr bool is_likelihood() { return Fit::kIsLikelihood; }

  __device__ void allow(double ms) { deadline_ms = clock_ms() + ms; }
  __device__ bool is_late() const { return __any_sync(~0U, clock_ms() > deadline_ms); }

  __device__ __noinline__ void solve(const double* x, ode::Grade grade) const {
    constexpr int kStride = Fit::form().stride;
    constexpr int kRowSize = Fit::form().row_size();
    const int lane = own_lane();
    const auto rows = static_cast<int>(row[Fit::kLength]);
    const ode::Schedule schedule{row + Fit::kVariables, kStride, rows, row + Fit::kOrder,
                                 System::start()};
    double* const lines = completed + kRowSize;
    __syncwarp();
    for (int i = lane; i < kRowSize; i += kWarp) completed[i] = row[i];
    bool is_solved = true;
#pragma unroll 1
    for (int first = 0; is_solved && (first == 0 || first < System::kDirections); first += kWarp) {
      ThreadMachine<System> machine(x, row + Fit::kConstants, first + lane, lines, kStride);
      is_solved = ode::integrate(machine, schedule, System::accuracy().of(grade));
    }
    if (lane == 0) count_solution(is_solved);
    __syncwarp();
    // Padding repeats a real point.
    for (int line = lane; line < kLines; line += kWarp) {
      double* const own = lines + line * kStride;
      const double filling = is_solved ? own[rows - 1] : not_a_number();
      for (int i = is_solved ? rows : 0; i < kStride; ++i) own[i] = filling;
    }
    __syncwarp();
  }

  __device__ __noinline__ double misfit(const double* x, double* matrix) const {
    return CurveModel<Fit>{constants, completed, completed + kCompleted}.normal(x, matrix);
  }
};

}  // namespace swarmfit::gpu
