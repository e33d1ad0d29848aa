// The team of a face's polish (see NormalEquations and pose::Residuals) as one thread with a
// landmark in each SIMD lane.
#pragma once

#include <cstddef>

#include "backends/simd/elementary.hpp"
#include "portable/numeric/solo_team.hpp"

namespace swarmfit::backends::simd::SWARMFIT_ISA {

// Tables are padded to whole vectors with landmarks of no weight.
class Team : public SoloTeam {
 public:
  using Number = Pack<double>;

  // Numbers of scratch that the Jacobian needs.
  SWARMFIT_MATH static int scratch_size(int stride, int columns) {
    return 2 * stride * whole_blocks(columns);
  }

  SWARMFIT_MATH explicit Team(double* scratch) : jacobian_(scratch) {}

  SWARMFIT_MATH static Number load(const double* source) { return Number::load(source); }
  SWARMFIT_MATH static void store(double* target, Number value) { value.store(target); }

  template <class F>
  SWARMFIT_MATH static void each_term(int terms, const F& f) {
    for (int i = 0; i < terms; i += kLanes) f(i);
  }
  SWARMFIT_MATH static double total(Number number) { return sum_lanes(number); }

  template <class F>
  SWARMFIT_MATH void add_up(int terms, int columns, double* sums, const F& f) const {
    auto* const lanes = reinterpret_cast<Number*>(jacobian_);
    for (int column = 0; column < pitch(columns); ++column) lanes[column] = 0.0;
    each_term(terms, [&](int i) {
      f(i, [&](int column, Number number) { lanes[column] = lanes[column] + number; });
    });
    for (int first = 0; first < columns; first += kLanes) {
      Number totals = sum_each(lanes + first);
      for (int k = 0; k < kLanes && first + k < columns; ++k) sums[first + k] = lane_of(totals, k);
    }
  }

  template <class F>
  SWARMFIT_MATH void gram(int terms, int columns, double* normal, const F& f) const {
    // A line of the Jacobian has a vector for each column: u for some landmarks, then their v.
    const std::ptrdiff_t line = whole_blocks(columns) * kLanes;
    double* end = jacobian_;
    for (int i = 0; i < terms; i += kLanes, end += 2 * line) {
      const auto put = [&](int column, Number du, Number dv) {
        du.store(end + column * kLanes);
        dv.store(end + line + column * kLanes);
      };
      f(i, put);
      for (int column = columns; column < whole_blocks(columns); ++column) put(column, 0.0, 0.0);
    }
    for (int i = 0; i < columns; i += kBlock) {
      for (int j = 0; j < i; j += kBlock) multiply_block<false>(end, line, i, j, columns, normal);
      multiply_block<true>(end, line, i, i, columns, normal);
    }
  }

  SWARMFIT_MATH static constexpr int pitch(int size) {
    return (size + kLanes - 1) / kLanes * kLanes;
  }

  // Cholesky, written out because Eigen takes several times as long at these sizes. The diagonal is
  // left holding reciprocals, and the upper triangle zeros.
  __attribute__((noinline)) static bool factor(double* matrix, int size) {
    const std::ptrdiff_t stride = pitch(size);
    for (int j = 0; j < size; ++j) {
      double* column = matrix + j * stride;
      const int first = j / kLanes * kLanes;
      for (int i = first; i < size; i += kLanes) {
        const Number row = Number::lane_numbers() + i;
        Number rest = select((Number(j - 1) < row) & (row < size), load(column + i), 0.0);
        for (const double* done = matrix; done < column; done += stride) {
          rest = rest - done[j] * load(done + i);
        }
        rest.store(column + i);
      }
      if (!(column[j] > 0)) return false;
      const double scale = 1 / swarmfit::square_root(column[j]);
      for (int i = first; i < size; i += kLanes) {
        const Number row = Number::lane_numbers() + i;
        select(Number(j) < row, load(column + i) * scale, select(row == j, Number(scale), 0.0))
            .store(column + i);
      }
    }
    return true;
  }

  __attribute__((noinline)) static void substitute(const double* factor, int size, double* vector) {
    const std::ptrdiff_t stride = pitch(size);
    for (int i = 0; i < size; ++i) {
      double rest = vector[i];
      for (int j = 0; j < i; ++j) rest -= factor[j * stride + i] * vector[j];
      vector[i] = rest * factor[i * stride + i];
    }
    for (int i = size - 1; i >= 0; --i) {
      double rest = vector[i];
      for (int j = size - 1; j > i; --j) rest -= factor[i * stride + j] * vector[j];
      vector[i] = rest * factor[i * stride + i];
    }
  }

 private:
  static constexpr int kLanes = Number::kLanes;
  // A block of products must fit in the registers: 32 with AVX-512, and else 16.
  static constexpr int kBlock = kVectorBytes == 64 ? 4 : 3;

  SWARMFIT_MATH static int whole_blocks(int columns) {
    return (columns + kBlock - 1) / kBlock * kBlock;
  }

  template <bool kOnDiagonal>
  __attribute__((noinline)) void multiply_block(const double* end, std::ptrdiff_t line, int first_i,
                                                int first_j, int columns, double* normal) const {
    constexpr int kProducts = kBlock * kBlock;
    Array<Number, pitch(kProducts)> sums{};
    for (const double* at = jacobian_; at < end; at += line) {
#pragma GCC unroll 16
      for (int k = 0; k < kProducts; ++k) {
        if (kOnDiagonal && k % kBlock > k / kBlock) continue;
        sums[k] = sums[k] + load(at + (first_i + k / kBlock) * kLanes) *
                                load(at + (first_j + k % kBlock) * kLanes);
      }
    }
    Array<double, pitch(kProducts)> totals;
#pragma GCC unroll 8
    for (int k = 0; k < kProducts; k += kLanes) sum_each(&sums[k]).store(&totals[k]);
#pragma GCC unroll 16
    for (int k = 0; k < kProducts; ++k) {
      if (kOnDiagonal && k % kBlock > k / kBlock) continue;
      const int i = first_i + k / kBlock;
      if (i < columns) normal[i * columns + first_j + k % kBlock] = totals[k];
    }
  }

  double* jacobian_;
};

}  // namespace swarmfit::backends::simd::SWARMFIT_ISA
