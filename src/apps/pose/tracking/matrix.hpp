// A small symmetric matrix with the sweep operator.
#pragma once

#include <cstddef>
#include <vector>

namespace swarmfit::pose::tracking {

// Sweeping the lines of A turns  | A   B |  into  | -inv(A)      inv(A) B        |
//                                | B'  C |        | B' inv(A)    C - B' inv(A) B |
// which for normal equations is a covariance, a sensitivity and a Schur complement all at once.
class SweptMatrix {
 public:
  explicit SweptMatrix(int order) : order_(order), cells_(std::size_t{1} * order * order) {}

  double* data() { return cells_.data(); }
  double& operator()(int i, int j) { return cells_[i * order_ + j]; }
  double operator()(int i, int j) const { return cells_[i * order_ + j]; }

  // Takes a parameter out of the problem, as if it were known.
  void drop(int k) {
    for (int i = 0; i < order_; ++i) (*this)(i, k) = (*this)(k, i) = 0;
  }

  // A parameter that the equations leave open is dropped.
  void sweep(int k) {
    double* const pivot_line = &(*this)(k, 0);
    const double pivot = pivot_line[k];
    if (!(pivot > 0)) {
      drop(k);
      return;
    }
    for (int i = 0; i < order_; ++i) {
      if (i == k) continue;
      double* const line = &(*this)(i, 0);
      const double factor = line[k] / pivot;
      for (int j = 0; j < order_; ++j) line[j] -= factor * pivot_line[j];
      line[k] = factor;
    }
    for (int j = 0; j < order_; ++j) pivot_line[j] /= pivot;
    pivot_line[k] = -1 / pivot;
  }

 private:
  int order_;
  std::vector<double> cells_;
};

}  // namespace swarmfit::pose::tracking
