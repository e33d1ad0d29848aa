// The team that packs or polishes a face (see pose::FacePacker, NormalEquations and
// pose::Residuals) as a warp, with a landmark in each lane.
#pragma once

#include "cuda/kernels/reduce.cuh"
#include "portable/models/objective.hpp"

namespace swarmfit::gpu {

class WarpTeam {
 public:
  using Number = double;

  // For a warp's worth of the Jacobian.
  SWARMFIT_MATH static constexpr int scratch_size(int columns) {
    return 2 * kColumnPitch * kTile * tiles_in(columns);
  }

  __device__ explicit WarpTeam(double* scratch) : jacobian_(reinterpret_cast<double2*>(scratch)) {}

  __device__ static double load(const double* source) { return *source; }
  __device__ static void store(double* target, double value) { *target = value; }

  template <class F>
  __device__ __forceinline__ static void each(int count, const F& f) {
    __syncwarp();
    for (int i = lane(); i < count; i += kWarp) f(i);
    __syncwarp();
  }

  template <class F>
  __device__ __forceinline__ static double sum(int count, const F& f) {
    double mine = 0;
    each(count, [&](int i) { mine += f(i); });
    return total(mine);
  }

  template <class F>
  __device__ __forceinline__ static void each_term(int terms, const F& f) {
    each(terms, f);
  }
  __device__ __forceinline__ static double total(double mine) {
    return agree(add_lanes(Sum<double>{mine}, kWarp).value, kWarp);
  }

  __device__ __forceinline__ static double greatest(double mine) {
    for (int distance = kWarp / 2; distance > 0; distance /= 2) {
      mine = greater(mine, from_partner(mine, distance));
    }
    return mine;
  }

  // It settles the median's bits from the highest down, until only one value has those bits.
  template <class F>
  __device__ static double median(int count, int finite, const F& f) {
    __syncwarp();
    const int wanted = finite / 2;
    unsigned long long bits = 0;
    int below = 0;
    int not_above = count;
    for (auto bit = 1ULL << 63U; bit != 0 && not_above - below > 1; bit >>= 1U) {
      int under = 0;
      for (int i = lane(); i < count + lane(); i += kWarp) {
        under += __popc(__ballot_sync(kWholeWarp, i < count && ordered_bits(f(i)) < (bits | bit)));
      }
      (under <= wanted ? below : not_above) = under;
      if (under <= wanted) bits |= bit;
    }
    auto least = infinity<double>();
    each(count, [&](int i) { least = ordered_bits(f(i)) < bits ? least : lesser(least, f(i)); });
    return -greatest(-least);
  }

  template <class F>
  __device__ __forceinline__ void add_up(int terms, int columns, double* sums, const F& f) const {
    auto* const lanes = reinterpret_cast<double*>(jacobian_);
    for (int column = 0; column < columns; ++column) lanes[column * kColumnPitch + lane()] = 0;
    each(terms, [&](int i) {
      f(i, [&](int column, double number) { lanes[column * kColumnPitch + lane()] += number; });
    });
    each(columns, [&](int column) {
      double2 halves{0, 0};
      for (int k = column * kColumnPitch; k < column * kColumnPitch + kWarp; k += 2) {
        halves = {halves.x + lanes[k], halves.y + lanes[k + 1]};
      }
      sums[column] = halves.x + halves.y;
    });
  }

  template <class F>
  __device__ __forceinline__ void gram(int terms, int columns, double* normal, const F& f) const {
    const int tiles = tiles_in(columns);
    each(columns * columns, [&](int i) { normal[i] = 0; });
    for (int first = 0; first < terms; first += kWarp) {
      const int count = min(kWarp, terms - first);
      each(count, [&](int i) {
        const auto put = [&](int column, double du, double dv) {
          jacobian_[column * kColumnPitch + i] = {du, dv};
        };
        f(first + i, put);
        for (int column = columns; column < tiles * kTile; ++column) put(column, 0, 0);
      });
      each(tiles * (tiles + 1) / 2, [&](int tile) { add_tile(tile, count, columns, normal); });
    }
  }

  SWARMFIT_MATH static constexpr int pitch(int size) { return size | 1; }

  // Cholesky, with a lane for each row. The diagonal is left holding reciprocals.
  __device__ static bool factor(double* matrix, int size) {
    const int stride = pitch(size);
    for (int j = 0; j < size; ++j) {
      double scale = 0;
      for (int first = j; first < size; first += kWarp) {
        const int i = min(first + lane(), size - 1);
        double rest = matrix[j * stride + i];
#pragma unroll 4
        for (int k = 0; k < j; ++k) rest -= matrix[k * stride + i] * matrix[k * stride + j];
        if (first == j) {
          const double pivot = from_lane(rest, 0);
          if (!(pivot > 0)) return false;
          scale = rsqrt(pivot);
        }
        __syncwarp();
        if (first + lane() < size) matrix[j * stride + i] = i == j ? scale : rest * scale;
      }
      __syncwarp();
    }
    return true;
  }

  __device__ static void substitute(const double* factor, int size, double* vector) {
    const int stride = pitch(size);
    if (size <= kWarp) {
      substitute_in_registers(factor, size, vector);
      return;
    }
    for (int j = 0; j < size; ++j) {
      const double solved = vector[j] * factor[j * stride + j];
      each(size - j, [&](int below) {
        const int i = j + below;
        vector[i] = below == 0 ? solved : vector[i] - factor[j * stride + i] * solved;
      });
    }
    for (int j = size - 1; j >= 0; --j) {
      const double solved = vector[j] * factor[j * stride + j];
      each(j + 1, [&](int i) {
        vector[i] = i == j ? solved : vector[i] - factor[i * stride + j] * solved;
      });
    }
  }

 private:
  static constexpr int kTile = 4;
  static constexpr int kColumnPitch = kWarp + 1;  // odd, so that columns fall in different banks

  SWARMFIT_MATH static constexpr int tiles_in(int columns) { return (columns + kTile - 1) / kTile; }
  __device__ static int lane() { return static_cast<int>(threadIdx.x % kWarp); }

  // An integer of the same order as the number.
  __device__ static unsigned long long ordered_bits(double x) {
    const auto bits = static_cast<unsigned long long>(__double_as_longlong(x));
    return bits >> 63U != 0 ? ~bits : bits | 1ULL << 63U;
  }

  __device__ static void substitute_in_registers(const double* factor, int size, double* vector) {
    const int stride = pitch(size);
    const int i = min(lane(), size - 1);
    const double scale = factor[i * stride + i];
    double rest = vector[i];
#pragma unroll 4
    for (int j = 0; j < size; ++j)
      rest -= (j < i ? factor[j * stride + i] : 0) * from_lane(rest * scale, j);
    rest *= scale;
#pragma unroll 4
    for (int j = size - 1; j > 0; --j)
      rest -= (j > i ? factor[i * stride + j] : 0) * from_lane(rest * scale, j);
    each(size, [&](int mine) { vector[mine] = rest * scale; });
  }

  // A tile's columns are `tiles` apart, so that neighbouring lanes read neighbouring columns.
  __device__ __forceinline__ void add_tile(int tile, int count, int columns, double* normal) const {
    const int tiles = tiles_in(columns);
    int first_i = 0;
    int first_j = tile;
    while (first_j > first_i) first_j -= ++first_i;

    Array<double, kTile * kTile> sums{};
#pragma unroll 2
    for (int term = 0; term < count; ++term) {
      SWARMFIT_UNROLL
      for (int k = 0; k < kTile * kTile; ++k) {
        const double2 a = jacobian_[(first_i + k / kTile * tiles) * kColumnPitch + term];
        const double2 b = jacobian_[(first_j + k % kTile * tiles) * kColumnPitch + term];
        sums[k] = fma(a.x, b.x, fma(a.y, b.y, sums[k]));
      }
    }
    SWARMFIT_UNROLL
    for (int k = 0; k < kTile * kTile; ++k) {
      const int i = first_i + k / kTile * tiles;
      const int j = first_j + k % kTile * tiles;
      const bool repeated = first_i == first_j && j > i;
      if (max(i, j) < columns && !repeated) normal[max(i, j) * columns + min(i, j)] += sums[k];
    }
  }

  double2* jacobian_;
};

}  // namespace swarmfit::gpu
