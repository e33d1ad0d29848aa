#include "swarmfit/core/cholesky.hpp"

#include <Eigen/Cholesky>

namespace swarmfit {

// The lower triangle by rows is the upper triangle by columns.
bool cholesky_factor(double* matrix, int size) {
  Eigen::Map<Eigen::MatrixXd> view(matrix, size, size);
  const Eigen::LLT<Eigen::Ref<Eigen::MatrixXd>, Eigen::Upper> decomposition(view);
  return decomposition.info() == Eigen::Success;
}

void cholesky_substitute(const double* factor, int size, double* vector) {
  const Eigen::Map<const Eigen::MatrixXd> matrix(factor, size, size);
  Eigen::Map<Eigen::VectorXd> solution(vector, size);
  matrix.transpose().triangularView<Eigen::Lower>().solveInPlace(solution);
  matrix.triangularView<Eigen::Upper>().solveInPlace(solution);
}

}  // namespace swarmfit
