// The polish of a batch of curves. A short curve has one thread, which keeps everything in
// registers. A long one has a warp, whose lanes share out its points and otherwise all do the same.
//
// `Fit` has a constant `form()`, `kSize` parameters of which `kSearched`, `kLanes`, and `Lines`:
// `Lines(constants, row, x, arrays).at(point, shared, observed, out)` writes `kOutputs` numbers,
// which are the point's rows of [J r], and its cost.
#pragma once

#include "cuda/kernels/curve_batch.hpp"
#include "cuda/kernels/whole_curve.cuh"

namespace swarmfit::gpu {

template <class Fit>
struct CurveModel {
  static constexpr int kColumns = Fit::kSize + 1;
  static constexpr bool kInThread = Fit::kSize <= kMostParametersInThread;
  static constexpr int kUnroll = kInThread ? kColumns : 1;

  const double* constants;
  const double* row;
  double* arrays;

  __device__ static constexpr int size() { return Fit::kSize; }
  __device__ static constexpr int searched() { return Fit::kSearched; }

  __device__ __forceinline__ double normal(const double* x, double* matrix) const {
    constexpr Form kForm = Fit::form();
    Array<double, kInThread ? kColumns * kColumns : 1> own;
    double* sums = kInThread ? own.items : matrix;
    for_entries([&](int i, int j) { sums[i * kColumns + j] = 0; });
    double cost = 0;

    const typename Fit::Lines lines(constants, row, x, arrays);
#pragma unroll 1
    for (auto point = static_cast<int>(threadIdx.x % Fit::kLanes); point < kForm.terms;
         point += Fit::kLanes) {
      Array<double, Fit::kOutputs> line;
      lines.at(point, {constants + point, kForm.stride}, {row + kForm.header + point, kForm.stride},
               line.items);
#pragma unroll
      for (int first = 0; first < Fit::kOutputs - 1; first += kColumns) {
        for_entries(
            [&](int i, int j) { sums[i * kColumns + j] += line[first + i] * line[first + j]; });
      }
      cost += line[Fit::kOutputs - 1];
    }
    for_entries([&](int i, int j) { matrix[i * kColumns + j] = total(sums[i * kColumns + j]); });
    return total(cost);
  }

 private:
  template <class F>
  __device__ __forceinline__ static void for_entries(const F& f) {
#pragma unroll kUnroll
    for (int i = 0; i < kColumns; ++i) {
#pragma unroll kUnroll
      for (int j = 0; j <= i; ++j) f(i, j);
    }
  }

  __device__ __forceinline__ static double total(double mine) {
    return agree(add_lanes(Sum<double>{mine}, Fit::kLanes).value, Fit::kLanes);
  }
};

template <class Fit, class Model>
__device__ __forceinline__ void polish_curves(const CurveBatch& batch) {
  constexpr int kScratch = fit::scratch_size(Fit::kSize);
  constexpr int kRecord = fit::record_size(Fit::kSize);
  const Index thread = Index{blockIdx.x} * kCurveThreads + threadIdx.x;
  Array<double, Model::kInThread ? kScratch : 1> own;
  double* scratch = Model::kInThread ? own.items : batch.spill + thread * kScratch;

  for (Index curve = thread / Fit::kLanes; curve < batch.swarms;
       curve += Index{gridDim.x} * (kCurveThreads / Fit::kLanes)) {
    if (batch.limits[curve] < 0) continue;
    Model model{batch.constants, batch.rows + curve * Fit::form().row_size(),
                batch.arrays + thread / kWarp * Fit::kArraySize};
    if constexpr (requires { model.allow(0.0); }) model.allow(batch.most_ms);
    Array<double, kRecord> record;
    fit::Polisher<Model>(model, scratch)
        .run(batch.bounds, model.row, batch.leaders + curve * batch.pitch, batch.evaluations,
             record.items);
    if (threadIdx.x % Fit::kLanes != 0) continue;
    for (int i = 0; i < kRecord; ++i) batch.records[curve * kRecord + i] = record[i];
  }
}

}  // namespace swarmfit::gpu
