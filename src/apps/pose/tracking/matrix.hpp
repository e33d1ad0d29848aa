// The sweep operator, for small symmetric matrices.
#pragma once

#include <Eigen/Core>

namespace swarmfit::pose::tracking {

using Matrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

// Takes a parameter out of the problem, as if it were known.
inline void drop(Matrix& matrix, int k) {
  matrix.row(k).setZero();
  matrix.col(k).setZero();
}

// Sweeping the lines of A turns  | A   B |  into  | -inv(A)      inv(A) B        |
//                                | B'  C |        | B' inv(A)    C - B' inv(A) B |
// which for normal equations is a covariance, a sensitivity and a Schur complement all at once.
// A parameter that the equations leave open is dropped.
inline void sweep(Matrix& matrix, int k) {
  const double pivot = matrix(k, k);
  if (!(pivot > 0)) {
    drop(matrix, k);
    return;
  }
  for (int i = 0; i < matrix.rows(); ++i) {
    if (i == k) continue;
    const double factor = matrix(i, k) / pivot;
    matrix.row(i) -= factor * matrix.row(k);
    matrix(i, k) = factor;
  }
  matrix.row(k) /= pivot;
  matrix(k, k) = -1 / pivot;
}

}  // namespace swarmfit::pose::tracking
